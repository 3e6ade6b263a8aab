/* A residual addition fused with the RMS normalization after it. It has two results. */

#include <math.h>
#include <tensorcheck/plugin.h>

static const char* run(const TensorcheckCall* call) {
  const float* x = call->inputs[0].data;
  const float* residual = call->inputs[1].data;
  const float* gain = call->inputs[2].data;
  float* y = call->outputs[0].data;
  float* h = call->outputs[1].data;
  const int64_t rows = tensorcheck_size(call, "M");
  const int64_t width = tensorcheck_size(call, "D");
  for (int64_t first = 0; first < rows * width; first += width) {
    float squares = 0;
    for (int64_t i = first; i < first + width; ++i) {
      h[i] = x[i] + residual[i];
      squares += h[i] * h[i];
    }
    const float scale = 1 / sqrtf(squares / (float)width + 1e-6F);
    for (int64_t d = 0; d < width; ++d) y[first + d] = h[first + d] * scale * gain[d];
  }
  return NULL;
}

static const TensorcheckKernel kernel = {
    .formula = "h = x + residual; y = h * rsqrt(mean(h * h, -1) + 1e-6) * gain; y, h",
    .inputs = "x: f32[M,D], residual: f32[M,D], gain: f32[D]",
    .features = "in_place",
    .run = run};

const TensorcheckPlugin* tensorcheck_plugin(void) {
  static const TensorcheckPlugin plugin = {TENSORCHECK_PLUGIN_HEADER, .name = "add_rms_norm",
                                           .version = "1.0", .kernels = &kernel, .kernel_count = 1};
  return &plugin;
}
