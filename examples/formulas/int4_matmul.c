/* A product with 4-bit weights, which have a scale and a zero point for each group of 32, as in
 * GPTQ. Each group is summed as it is stored, and its zero point and scale come after. */

#include <tensorcheck/plugin.h>

enum { group = 32 };

static float nibble(const uint8_t* packed, int64_t i) {
  return (float)(packed[i / 2] >> (i % 2 * 4) & 15);
}

static const char* run(const TensorcheckCall* call) {
  const float* x = call->inputs[0].data;
  const uint8_t* w = call->inputs[1].data;
  const uint8_t* zeros = call->inputs[2].data;
  const float* scales = call->inputs[3].data;
  float* y = call->outputs[0].data;
  const int64_t rows = tensorcheck_size(call, "M");
  const int64_t columns = tensorcheck_size(call, "N");
  const int64_t groups = tensorcheck_size(call, "K") / group;
  for (int64_t i = 0; i < rows * columns; ++i) {
    y[i] = 0;
    for (int64_t g = 0; g < groups; ++g) {
      const float* activations = x + (i / columns * groups + g) * group;
      const int64_t at = i % columns * groups + g;
      float dot = 0;
      float sum = 0;
      for (int64_t k = 0; k < group; ++k) {
        dot += activations[k] * nibble(w, at * group + k);
        sum += activations[k];
      }
      y[i] += (dot - nibble(zeros, at) * sum) * scales[at];
    }
  }
  return NULL;
}

static const TensorcheckKernel kernel = {
    .formula = "x @ ((w - repeat(zeros, 32, -1)) * repeat(scales, 32, -1)).T",
    .inputs = "x: f32[M,K], w: u4[N,K], zeros: u4[N,K/32], scales: f32[N,K/32]",
    .run = run};

const TensorcheckPlugin* tensorcheck_plugin(void) {
  static const TensorcheckPlugin plugin = {TENSORCHECK_PLUGIN_HEADER, .name = "int4_matmul",
                                           .version = "1.0", .kernels = &kernel, .kernel_count = 1};
  return &plugin;
}
