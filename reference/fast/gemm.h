#pragma once

// A matrix product that reads floats where they lie and converts them as it goes. A library's GEMM
// wants them converted first and then packs them, which takes half as long again as the sums do.

#include "reference/fast/matrix.h"

namespace tensorcheck::fast {

/// What is taken of each element of both factors.
enum class Form {
  value,
  magnitude,
  square,  ///< Of the element times its factor's `scale`.
};

/// In which the terms of one call are multiplied and summed, in any order.
enum class SummedIn {
  f32,  ///< An element that `is_outlier` counts as zero.
  f64,  ///< It holds the product of any two floats exactly.
};

inline constexpr Int most_gemm_depth = 256;

template <class Element>
struct FactorOf {
  MatrixOf<Element> matrix;
  float scale = 1;
};

using GemmFactor = FactorOf<float>;

/// sums += a b, for dense row-major `sums`. `a` has at most `most_gemm_depth` columns.
void add_product(Form form, SummedIn type, const GemmFactor& a, const GemmFactor& b, double* sums);
void add_product(const MatrixOf<double>& a, const MatrixOf<double>& b, double* sums);

}  // namespace tensorcheck::fast
