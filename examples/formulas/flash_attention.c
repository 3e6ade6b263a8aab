/* Causal flash attention with grouped heads: blocks of keys, and an online softmax. */

#include <math.h>
#include <tensorcheck/plugin.h>

enum { block = 32, widest_head = 128 };

static void attend(const float* q, const float* k, const float* v, float* out, int64_t keys,
                   int64_t width) {
  const float scale = 1 / sqrtf((float)width);
  float largest = -INFINITY;
  float total = 0;
  float sums[widest_head] = {0};
  for (int64_t first = 0; first < keys; first += block) {
    const int64_t count = keys - first < block ? keys - first : block;
    const float largest_before = largest;
    float scores[block];
    for (int64_t j = 0; j < count; ++j) {
      float dot = 0;
      for (int64_t d = 0; d < width; ++d) dot += q[d] * k[(first + j) * width + d];
      scores[j] = dot * scale;
      largest = fmaxf(largest, scores[j]);
    }
    /* So far nothing has weight, and the difference of two infinities would be NaN. */
    const float origin = largest == -INFINITY ? 0 : largest;
    const float fade = expf(largest_before - origin);
    total *= fade;
    for (int64_t d = 0; d < width; ++d) sums[d] *= fade;
    for (int64_t j = 0; j < count; ++j) {
      const float weight = expf(scores[j] - origin);
      total += weight;
      for (int64_t d = 0; d < width; ++d) sums[d] += weight * v[(first + j) * width + d];
    }
  }
  for (int64_t d = 0; d < width; ++d) out[d] = sums[d] / total;
}

static const char* run(const TensorcheckCall* call) {
  const float* q = call->inputs[0].data;
  const float* k = call->inputs[1].data;
  const float* v = call->inputs[2].data;
  float* out = call->outputs[0].data;
  const int64_t heads = tensorcheck_size(call, "B") * tensorcheck_size(call, "H");
  const int64_t group = tensorcheck_size(call, "H") / tensorcheck_size(call, "G");
  const int64_t queries = tensorcheck_size(call, "T");
  const int64_t keys = tensorcheck_size(call, "S");
  const int64_t width = tensorcheck_size(call, "D");
  for (int64_t row = 0; row < heads * queries; ++row) {
    const int64_t shared = row / queries / group * keys * width;
    const int64_t visible = keys - queries + row % queries + 1;
    attend(q + row * width, k + shared, v + shared, out + row * width, visible, width);
  }
  return NULL;
}

static const TensorcheckKernel kernel = {
    .formula =
        "scores = q @ repeat_interleave(k, H // G, 1).mT / sqrt(D);"
        "visible = arange(S) <= arange(T)[:, None] + (S - T);"
        "softmax(where(visible, scores, -inf), -1) @ repeat_interleave(v, H // G, 1)",
    .inputs = "q: f32[B,H,T,D], k: f32[B,G,S,D], v: f32[B,G,S,D]",
    .where = "H % G == 0, T <= S, D <= 128",
    .run = run};

const TensorcheckPlugin* tensorcheck_plugin(void) {
  static const TensorcheckPlugin plugin = {TENSORCHECK_PLUGIN_HEADER, .name = "flash_attention",
                                           .version = "1.0", .kernels = &kernel, .kernel_count = 1};
  return &plugin;
}
