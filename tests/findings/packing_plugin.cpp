// A matmul that transposes its weights beforehand, with the mistake that FAULT names. It returns an
// error when it is not called as plugin.h promises.

#include <tensorcheck/plugin.h>

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

bool has(const char* fault) { return std::getenv("FAULT") == std::string(fault); }

struct Packed {
  float* columns = nullptr;
  const float* source = nullptr;
  const int64_t* shape = nullptr;
  const float* first_rows = nullptr;
  float first_factor = 0;
  int runs = 0;
};

int alive = 0;

const char* prepare(const TensorcheckCall* call, void** state) {
  if (alive++ != 0) return "the last state was not released";
  if (call->inputs[0].data != nullptr || call->outputs[0].data != nullptr)
    return "more than the weights have data";
  const int64_t k = call->inputs[1].shape[0];
  const int64_t n = call->inputs[1].shape[1];
  if (has("fails") && n > 2) return "cannot pack";
  if (has("crashes") && n > 2) std::raise(SIGSEGV);
  if (has("rounds upward")) std::fesetround(FE_UPWARD);
  auto* const b = static_cast<float*>(call->inputs[1].data);
  auto* const columns = static_cast<float*>(call->scratch(call, k * n * sizeof(float)));
  for (int64_t i = 0; i < k * n; ++i) columns[i % n * k + i / n] = b[i];
  if (has("overruns")) columns[k * n] = 0;
  if (has("packs in place")) std::copy_n(columns, k * n, b);
  *state = new Packed{columns, b, call->inputs[1].shape};
  return nullptr;
}

const char* run(const TensorcheckCall* call) {
  Packed& packed = *static_cast<Packed*>(call->state);
  const int64_t k = call->inputs[0].shape[1];
  const int64_t n = has("keeps the shape") ? packed.shape[1] : call->inputs[1].shape[1];
  const auto* a = static_cast<const float*>(call->inputs[0].data);
  const auto* const b = static_cast<const float*>(call->inputs[1].data);
  if (packed.runs++ == 0) {
    packed.first_rows = a;
    packed.first_factor = a[0];
  }
  if (has("keeps the rows")) a = packed.first_rows;
  for (int64_t i = 0; i < call->outputs[0].shape[0] * n; ++i) {
    float sum = 0;
    for (int64_t p = 0; p < k; ++p) {
      const int64_t at = i / n * k + p;
      const float factor = at == 0 && has("keeps a factor") ? packed.first_factor : a[at];
      sum += factor * (has("keeps the weights")  ? packed.source[p * n + i % n]
                       : has("reads them again") ? b[p * n + i % n]
                                                 : packed.columns[i % n * k + p]);
    }
    static_cast<float*>(call->outputs[0].data)[i] = sum;
  }
  if (has("wears out") && packed.runs == 3) packed.columns[0] = 77;
  return nullptr;
}

void release(void* state) {
  const Packed* const packed = static_cast<Packed*>(state);
  if (has("counts")) std::printf("%d runs\n", packed->runs);
  if (has("cannot let go")) std::abort();
  delete packed;
  --alive;
}

TensorcheckKernel declared() {
  TensorcheckKernel kernel{.op = "matmul", .run = run, .prepare = prepare, .release = release};
  if (has("is a formula")) {
    kernel.op = nullptr;
    kernel.formula = "rows @ table";
    kernel.inputs = "rows: f32[M, K], table: f32[K, N]";
    kernel.weights = "table";
  }
  if (has("names its weights")) kernel.weights = "b";
  if (has("misnames its weights")) kernel.weights = "b w";
  if (has("only releases")) kernel.prepare = nullptr;
  return kernel;
}

}  // namespace

const TensorcheckPlugin* tensorcheck_plugin() {
  static const TensorcheckKernel kernel = declared();
  static const TensorcheckPlugin plugin{TENSORCHECK_PLUGIN_HEADER, .name = "packing",
                                        .version = "1", .kernels = &kernel, .kernel_count = 1};
  return &plugin;
}
