/* The gated half of a SwiGLU layer. Both products of a strip of columns are summed in one pass. */

#include <math.h>
#include <tensorcheck/plugin.h>

enum { strip = 32 };

static const char* run(const TensorcheckCall* call) {
  const float* x = call->inputs[0].data;
  const float* g = call->inputs[1].data;
  const float* u = call->inputs[2].data;
  float* y = call->outputs[0].data;
  const int64_t rows = tensorcheck_size(call, "M");
  const int64_t depth = tensorcheck_size(call, "K");
  const int64_t columns = tensorcheck_size(call, "N");
  for (int64_t first = 0; first < columns; first += strip) {
    for (int64_t i = 0; i < rows; ++i) {
      float gate[strip] = {0};
      float up[strip] = {0};
      for (int64_t k = 0; k < depth; ++k) {
        for (int64_t j = 0; j < strip; ++j) {
          gate[j] += x[i * depth + k] * g[k * columns + first + j];
          up[j] += x[i * depth + k] * u[k * columns + first + j];
        }
      }
      for (int64_t j = 0; j < strip; ++j)
        y[i * columns + first + j] = gate[j] / (1 + expf(-gate[j])) * up[j];
    }
  }
  return NULL;
}

static const TensorcheckKernel kernel = {.formula = "silu(x @ g) * (x @ u)",
                                         .inputs = "x: f32[M,K], g: f32[K,N], u: f32[K,N]",
                                         .where = "N % 32 == 0",
                                         .run = run};

const TensorcheckPlugin* tensorcheck_plugin(void) {
  static const TensorcheckPlugin plugin = {TENSORCHECK_PLUGIN_HEADER, .name = "gated_mlp",
                                           .version = "1.0", .kernels = &kernel, .kernel_count = 1};
  return &plugin;
}
