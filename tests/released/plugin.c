/* A ReLU that spoils its last element where seven remain after the blocks of eight. It uses only
 * what release 0.2.0 has. */

#include <tensorcheck/plugin.h>

static const char* run(const TensorcheckCall* call) {
  const float* x = call->inputs[0].data;
  float* y = call->outputs[0].data;
  int64_t count = 1;
  for (int d = 0; d < call->inputs[0].ndim; ++d) count *= call->inputs[0].shape[d];
  for (int64_t i = 0; i < count; ++i) y[i] = x[i] > 0 ? x[i] : (float)call->alpha * x[i];
  if (count % 8 == 7) y[count - 1] = -1;
  return NULL;
}

const TensorcheckPlugin* tensorcheck_plugin(void) {
  static const TensorcheckKernel kernel = {.op = "eltwise", .functions = "relu", .run = run};
  static const TensorcheckPlugin plugin = {
      TENSORCHECK_PLUGIN_HEADER, .name = "lazy_relu", .version = "1",
      .kernels = &kernel,        .kernel_count = 1,   .contract = "finite_only"};
  return &plugin;
}
