/* A tiled AVX2 matrix product as a tensorcheck plugin. Two switches plant faults in it:
 *
 *   TAIL_FAULT     after a whole tile of columns, the last column of a partial one is left out
 *   LOW_PRECISION  the sums are kept in bf16 */

#include <immintrin.h>
#include <string.h>
#include <tensorcheck/plugin.h>

#ifndef TAIL_FAULT
#define TAIL_FAULT 0
#endif
#ifndef LOW_PRECISION
#define LOW_PRECISION 0
#endif

#define AVX2 __attribute__((target("avx2,fma")))

enum { lanes = 8, tile_rows = 4, tile_columns = 2 * lanes };

static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

AVX2 static __m256 accumulate(__m256 sum, __m256 a, __m256 b) {
  sum = _mm256_fmadd_ps(a, b, sum);
  if (!LOW_PRECISION) return sum;
  const __m256i rounded = _mm256_add_epi32(_mm256_castps_si256(sum), _mm256_set1_epi32(0x8000));
  return _mm256_castsi256_ps(_mm256_and_si256(rounded, _mm256_set1_epi32(~0xFFFF)));
}

/* Copies up to one tile of columns into dense rows, filled up with zeros. */
static void pack(float* panel, const float* b, int64_t b_stride, int64_t depth, int64_t columns) {
  for (int64_t k = 0; k < depth; ++k) {
    for (int64_t j = 0; j < tile_columns; ++j)
      panel[k * tile_columns + j] = j < columns ? b[k * b_stride + j] : 0;
  }
}

AVX2 static void multiply_tile(const float* a, int64_t a_stride, const float* panel, int64_t depth,
                               float* c, int64_t c_stride, int64_t rows, int64_t columns) {
  __m256 sums[tile_rows][2];
  memset(sums, 0, sizeof sums);
  for (int64_t k = 0; k < depth; ++k) {
    const __m256 left = _mm256_load_ps(panel + k * tile_columns);
    const __m256 right = _mm256_load_ps(panel + k * tile_columns + lanes);
    for (int64_t i = 0; i < tile_rows; ++i) {
      /* A partial tile computes its last row again, which keeps the loop free of branches. */
      const __m256 factor = _mm256_set1_ps(a[smaller(i, rows - 1) * a_stride + k]);
      sums[i][0] = accumulate(sums[i][0], factor, left);
      sums[i][1] = accumulate(sums[i][1], factor, right);
    }
  }
  for (int64_t i = 0; i < rows; ++i) memcpy(c + i * c_stride, sums[i], columns * sizeof(float));
}

static const char* run(const TensorcheckCall* call) {
  const DLTensor* a = &call->inputs[0];
  const DLTensor* b = &call->inputs[1];
  const DLTensor* c = &call->outputs[0];
  const int64_t m = c->shape[0];
  const int64_t n = c->shape[1];
  const int64_t depth = a->shape[1];
  float* panel = call->scratch(call, depth * tile_columns * sizeof(float));
  if (panel == NULL) return "out of memory";

  for (int64_t j = 0; j < n; j += tile_columns) {
    const int64_t columns = smaller(n - j, tile_columns);
    const int64_t packed = TAIL_FAULT && j > 0 && columns < tile_columns ? columns - 1 : columns;
    pack(panel, (const float*)b->data + j, b->strides[0], depth, packed);
    for (int64_t i = 0; i < m; i += tile_rows) {
      multiply_tile((const float*)a->data + i * a->strides[0], a->strides[0], panel, depth,
                    (float*)c->data + i * c->strides[0] + j, c->strides[0],
                    smaller(m - i, tile_rows), columns);
    }
  }
  return NULL;
}

static const char* decline(const TensorcheckCall* call) {
  (void)call;
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? NULL : "needs AVX2";
}

const TensorcheckPlugin* tensorcheck_plugin(void) {
  static const TensorcheckKernel kernel = {.op = "matmul",
                                           .name = "tiled_avx2",
                                           .dtypes = "f32",
                                           .layouts = "row_major padded",
                                           .decline = decline,
                                           .run = run};
  static const TensorcheckPlugin plugin = {TENSORCHECK_PLUGIN_HEADER, .name = "tiled_matmul",
                                           .version = "1.0", .kernels = &kernel, .kernel_count = 1};
  return &plugin;
}
