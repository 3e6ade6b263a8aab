// A matrix product with any number of faults, which the words of FAULTS name.

#include <tensorcheck/plugin.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

namespace {

bool has_fault(const char* word) {
  const char* const faults = std::getenv("FAULTS");
  return faults != nullptr && std::strstr(faults, word) != nullptr;
}

float& at(const DLTensor& matrix, int64_t row, int64_t column) {
  return static_cast<float*>(matrix.data)[row * matrix.strides[0] + column * matrix.strides[1]];
}

const char* run(const TensorcheckCall* call) {
  const DLTensor& a = call->inputs[0];
  const DLTensor& b = call->inputs[1];
  const DLTensor& c = call->outputs[0];
  const int64_t rows = c.shape[0];
  const int64_t columns = c.shape[1];
  if (rows == 0 || columns == 0) return nullptr;
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns; ++j) {
      float sum = 0;
      for (int64_t k = 0; k < a.shape[1]; ++k) sum += at(a, i, k) * at(b, k, j);
      at(c, i, j) = sum;
    }
  }
  const bool padded = a.strides[0] > a.shape[1];
  if (has_fault("tail") && columns % 4 == 3) at(c, rows - 1, columns - 1) = 12345;
  if (has_fault("tall") && rows > 2) at(c, 2, 0) = 54321;
  if (has_fault("padded") && padded) at(c, 0, 0) = 777;
  if (has_fault("always")) at(c, 0, 0) = -999;
  if (has_fault("flood") && columns % 4 == 3) {
    for (int64_t i = 1; i < rows; ++i) {
      for (int64_t j = 0; j < columns; ++j) at(c, i, j) = 555;
    }
  }
  if (has_fault("segv") && padded) std::raise(SIGSEGV);
  if (has_fault("fpe") && rows > 2) std::raise(SIGFPE);
  return nullptr;
}

}  // namespace

const TensorcheckPlugin* tensorcheck_plugin() {
  static const TensorcheckKernel kernel{
      .op = "matmul", .name = "loops", .dtypes = "f32", .layouts = "row_major padded", .run = run};
  static const TensorcheckPlugin plugin{TENSORCHECK_PLUGIN_HEADER, .name = "coinciding",
                                        .version = "1", .kernels = &kernel, .kernel_count = 1};
  return &plugin;
}
