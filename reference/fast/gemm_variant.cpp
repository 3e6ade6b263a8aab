// Compiled once for each instruction set, which TENSORCHECK_GEMM names.

#include <Eigen/Core>

#include "reference/fast/gemm.h"
#include "reference/fast/panel_product.h"

#define TENSORCHECK_TEXT(word) #word
#define TENSORCHECK_NAME(word) TENSORCHECK_TEXT(word)

namespace tensorcheck::oracle {
namespace {

template <class Number>
void add_product(const GemmCall<Number>& call) {
  using Matrix = Eigen::Matrix<Number, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  Eigen::Map<Matrix>(call.c, call.rows, call.columns).noalias() +=
      Eigen::Map<const Matrix>(call.a, call.rows, call.depth) *
      Eigen::Map<const Matrix>(call.b, call.depth, call.columns);
}

double widened(float number) { return number; }

float clamped_square(float number) {
  const float magnitude = number < 0 ? -number : number;
  const float kept = magnitude < least_sampled_factor     ? 0
                     : magnitude < largest_sampled_factor ? magnitude
                                                          : largest_sampled_factor;
  return kept * kept;
}

}  // namespace

Gemm TENSORCHECK_GEMM() {
  return {TENSORCHECK_NAME(TENSORCHECK_GEMM), add_product<double>, add_product<float>,
          PanelProduct<double, widened>::add, PanelProduct<float, clamped_square>::add};
}

}  // namespace tensorcheck::oracle
