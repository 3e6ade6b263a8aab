#pragma once

// The functions of one argument that TOSA lacks, and that kernels take from a maths library.

#include "reference/operators/elementwise.h"

namespace tensorcheck {

struct SpecialFunction {
  double (*value)(double);
  /// Outside these it is NaN.
  double least;
  double greatest;
  double ulps;  ///< Its allowed error.
};

constexpr bool is_special(UnaryFunction function) {
  return function >= UnaryFunction::asin && function <= UnaryFunction::cosh;
}
/// For one that `is_special`. All but lgamma are monotonic, cosh from zero on.
const SpecialFunction& special_function(UnaryFunction function);

/// From the same table as the others.
inline constexpr double atan2_ulps = 6;

}  // namespace tensorcheck
