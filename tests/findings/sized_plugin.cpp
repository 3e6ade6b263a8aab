// Kernels that go wrong at the sizes, or on the values, that FAULT names.

#include <tensorcheck/plugin.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

bool has(const char* fault) { return std::getenv("FAULT") == std::string(fault); }

const float* input(const TensorcheckCall* call, int i) {
  return static_cast<const float*>(call->inputs[i].data);
}
float* output(const TensorcheckCall* call) { return static_cast<float*>(call->outputs[0].data); }

const char* multiply(const TensorcheckCall* call) {
  const int64_t m = call->inputs[0].shape[0];
  const int64_t k = call->inputs[0].shape[1];
  const int64_t n = call->inputs[1].shape[1];
  int64_t depth = k;
  if (has("short sums")) depth = std::min<int64_t>(k, 256);
  if (has("whole steps")) depth = k / 64 * 64;
  int64_t columns = n;
  if (has("no tail") || has("renamed") || has("no tails")) columns = n / 16 * 16;
  if (has("late tail") && n > 16) columns = n / 16 * 16;
  if (has("corner") && m % 4 != 0) columns = n / 8 * 8;
  if (has("crashing tail") && n % 8 != 0) std::raise(SIGSEGV);
  if (has("stray tail")) columns = (n + 3) / 4 * 4;
  if (has("small buffer") && m * n > 1024) columns = n - 1;
  for (int64_t i = 0; i < (has("no tails") ? m / 4 * 4 : m); ++i) {
    for (int64_t j = 0; j < columns; ++j) {
      float sum = has("bias") ? 1 : 0;
      for (int64_t p = 0; p < depth; ++p)
        sum += input(call, 0)[i * k + p] * input(call, 1)[p * n + j];
      output(call)[i * n + j] = sum;
    }
  }
  return nullptr;
}

/// A product of two -128 comes out negative, as with a sign trick on vectors.
const char* linear(const TensorcheckCall* call) {
  const auto* x = static_cast<const int8_t*>(call->inputs[0].data);
  const auto* w = static_cast<const int8_t*>(call->inputs[1].data);
  const int64_t depth = call->inputs[0].shape[1];
  const int64_t width = call->outputs[0].shape[1];
  for (int64_t i = 0; i < call->outputs[0].shape[0] * width; ++i) {
    int32_t sum = 0;
    for (int64_t p = 0; p < depth; ++p) {
      const int product = x[i / width * depth + p] * w[i % width * depth + p];
      sum += product == 128 * 128 ? -product : product;
    }
    static_cast<int32_t*>(call->outputs[0].data)[i] = sum;
  }
  return nullptr;
}

const char* scale_heads(const TensorcheckCall* call) {
  const int64_t heads = call->inputs[0].shape[0];
  const int64_t width = call->inputs[0].shape[1];
  const int64_t groups = call->inputs[1].shape[0];
  for (int64_t i = 0; i < heads * width; ++i) {
    const int64_t head = i / width;
    const int64_t group = head / (heads / groups);
    output(call)[i] =
        head < groups ? input(call, 0)[i] * input(call, 1)[group * width + i % width] : 7;
  }
  return nullptr;
}

const char* attend(const TensorcheckCall* call) {
  const int64_t* const q = call->inputs[0].shape;
  const int64_t groups = call->inputs[1].shape[0];
  const int64_t keys = call->inputs[1].shape[1];
  const int64_t depth = q[2];
  const int64_t seen = has("short context") ? std::min<int64_t>(keys, 256) : keys;
  for (int64_t row = 0; row < q[0] * q[1]; ++row) {
    const int64_t head = row / q[1];
    const int64_t group = has("alternating groups") ? head % groups : head / (q[0] / groups);
    std::vector<double> scores(seen);
    for (int64_t i = 0; i < seen * depth; ++i) {
      scores[i / depth] += call->scale * input(call, 0)[row * depth + i % depth] *
                           input(call, 1)[group * keys * depth + i];
    }
    const double highest = std::ranges::max(scores);
    double total = 0;
    for (double& score : scores) total += score = std::exp(score - highest);
    for (int64_t d = 0; d < depth; ++d) {
      double sum = 0;
      for (int64_t key = 0; key < seen; ++key)
        sum += scores[key] * input(call, 2)[(group * keys + key) * depth + d];
      output(call)[row * depth + d] = static_cast<float>(sum / total);
    }
  }
  return nullptr;
}

const char* negate(const TensorcheckCall* call) {
  for (int64_t i = 0; i < call->inputs[0].shape[0]; ++i) {
    float y = -input(call, 0)[i];
    for (int step = 0; step < 3 && std::isfinite(y); ++step) y = std::nextafter(y, 0.F);
    output(call)[i] = y;
  }
  return nullptr;
}

std::vector<TensorcheckKernel> kernels() {
  if (has("sign trick")) return {{.op = "ip", .dtypes = "s8:s32", .run = linear}};
  if (has("three steps"))
    return {{.op = "eltwise", .functions = "negate", .ranks = "1", .run = negate}};
  if (has("short context") || has("alternating groups"))
    return {{.op = "attention", .ranks = "3", .features = "groups", .run = attend}};
  if (has("renamed")) {
    return {{.op = "matmul",
             .run = multiply,
             .inputs = "rows: f32[T, C], table: f32[C, V]",
             .where = "V % 4 == 0"}};
  }
  if (has("heads")) {
    return {{.run = scale_heads,
             .formula = "q * repeat_interleave(gain, H // G, 0)",
             .inputs = "q: f32[H, D], gain: f32[G, D]",
             .where = "H % G == 0"}};
  }
  if (has("whole steps")) {
    return {{.run = multiply,
             .formula = "rows @ table",
             .inputs = "rows: f32[T, C], table: f32[C, V]",
             .where = "C % 32 == 0"}};
  }
  if (has("choosy")) {
    return {{.op = "matmul",
             .name = "wide",
             .decline = [](auto*) { return "too narrow"; },
             .run = multiply},
            {.op = "matmul",
             .name = "tall",
             .decline = [](auto*) { return "too low"; },
             .run = multiply},
            {.op = "matmul", .name = "batched", .ranks = "3", .run = multiply},
            {.op = "matmul", .name = "general", .run = multiply}};
  }
  return {{.op = "matmul", .run = multiply}};
}

}  // namespace

const TensorcheckPlugin* tensorcheck_plugin() {
  static const std::vector<TensorcheckKernel> all = kernels();
  static const TensorcheckPlugin plugin{TENSORCHECK_PLUGIN_HEADER, .name = "mine", .version = "1",
                                        .kernels = all.data(), .kernel_count = all.size()};
  return &plugin;
}
