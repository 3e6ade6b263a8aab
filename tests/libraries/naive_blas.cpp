// A CBLAS of two routines, with the fault that $FAULT names. With WIDE_INTEGERS it has those of 64
// bits, and the symbols of the OpenBLAS in NumPy.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <utility>

#ifdef WIDE_INTEGERS
using Integer = std::int64_t;
#define ROUTINE(name) extern "C" void scipy_cblas_##name##64_
#else
using Integer = std::int32_t;
#define ROUTINE(name) extern "C" void cblas_##name
#endif

namespace {

constexpr int row_major = 101;
constexpr int transposed = 112;

bool has_fault(std::string_view name) {
  const char* const fault = std::getenv("FAULT");
  return fault != nullptr && fault == name;
}

struct Strided {
  const float* data;
  Integer row_stride;
  Integer column_stride;

  Strided(const float* first, Integer leading, int order, int transposition)
      : data(first), row_stride(leading), column_stride(1) {
    if ((order == row_major) == (transposition == transposed)) std::swap(row_stride, column_stride);
  }
  float at(Integer i, Integer j) const { return data[i * row_stride + j * column_stride]; }
};

/// Adds the terms to c in blocks.
void multiply(Integer m, Integer n, Integer k, float alpha, Strided a, Strided b, float beta,
              Strided c) {
  constexpr Integer block = 256;
  const bool reads_c = beta != 0 || has_fault("reads_c");
  const bool reads_factors = alpha != 0 || has_fault("reads_factors");
  const bool repeats_beta = has_fault("beta_for_each_block") && reads_c;
  if (k == 0 && has_fault("returns_without_terms")) return;
  if (has_fault("alpha_without_sign")) alpha = std::abs(alpha);
  for (Integer i = 0; i < m * n; ++i) {
    float total = reads_c ? beta * c.at(i / n, i % n) : 0;
    for (Integer first = 0; first < k && reads_factors; first += block) {
      float sum = 0;
      for (Integer l = first; l < std::min(first + block, k); ++l)
        sum += a.at(i / n, l) * b.at(l, i % n);
      total = (repeats_beta && first > 0 ? beta * total : total) + alpha * sum;
    }
    const_cast<float*>(c.data)[i / n * c.row_stride + i % n * c.column_stride] = total;
  }
}

}  // namespace

ROUTINE(sgemm)
(int order, int a_form, int b_form, Integer m, Integer n, Integer k, float alpha, const float* a,
 Integer lda, const float* b, Integer ldb, float beta, float* c, Integer ldc) {
  // The reference BLAS refuses these.
  const auto least = [&](int form, Integer rows, Integer columns) {
    return std::max<Integer>((order == row_major) == (form == transposed) ? rows : columns, 1);
  };
  if (lda < least(a_form, m, k) || ldb < least(b_form, k, n) || ldc < least(0, m, n)) std::abort();
  if (has_fault("ignores_ldb")) ldb = least(b_form, k, n);
  if (has_fault("column_major_transposed") && order != row_major && m == k) a_form = transposed;
  multiply(m, n, k, alpha, {a, lda, order, a_form}, {b, ldb, order, b_form}, beta,
           {c, ldc, order, 0});
}

ROUTINE(sgemv)
(int order, int form, Integer m, Integer n, float alpha, const float* a, Integer lda,
 const float* x, Integer incx, float beta, float* y, Integer incy) {
  if (lda < std::max<Integer>(order == row_major ? n : m, 1) || incx == 0 || incy == 0)
    std::abort();
  if (m == 0 || n == 0) return;
  if (form == transposed) std::swap(m, n);
  multiply(m, 1, n, alpha, {a, lda, order, form},
           {x, has_fault("ignores_incx") ? 1 : incx, row_major, 0}, beta, {y, incy, row_major, 0});
}
