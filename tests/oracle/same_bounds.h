#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "reference/interpreter/kernel_bounds.h"

namespace tensorcheck::fast {

/// IEEE 754's promises, oneDNN's, and those of a backend that flushes.
inline const std::vector<Numerics> contracts{
    {},
    {.to_float = Rounding::faithful,
     .to_integer = Rounding::faithful,
     .non_finite = false,
     .integers_wrap = false},
    {.subnormals = Subnormals::may_flush},
    {.subnormals = Subnormals::unspecified, .accuracy = Accuracy::tosa}};

/// Magnitudes that are summed in f32 make a bound narrower by up to one part in 2^14.
inline bool is_close(const Bound& fast, const Bound& naive) {
  if (fast.unpredictable != naive.unpredictable) return false;
  if (naive.unpredictable) return true;
  const double slack =
      naive.finite() ? (naive.high - naive.low) * 0x1p-9 : 0x1p-18 * std::abs(naive.value) + 1e30;
  const auto close = [&](double a, double b) { return a == b || std::abs(a - b) <= slack; };
  return fast.nan == naive.nan && close(fast.low, naive.low) && close(fast.high, naive.high);
}

/// An end that lies ever so slightly further in may round to the next number of a 16-bit type.
inline bool is_one_step_narrower(const Bound& fast, const Bound& naive, DType dtype) {
  if (!is_float(dtype) || bit_width(dtype) > 16 || !fast.finite() || !naive.finite()) return false;
  const double step = ulp(naive.magnitude(), dtype);
  const double inward = (fast.low - naive.low) + (naive.high - fast.high);
  return naive.low <= fast.low && fast.high <= naive.high && inward <= step;
}

inline void expect_same_bounds(const std::vector<BoundTensor>& fast,
                               const std::vector<BoundTensor>& naive) {
  for (std::size_t k = 0; k < naive.size(); ++k) {
    ASSERT_EQ(fast[k].size(), naive[k].size());
    ASSERT_EQ(fast[k].sums.size(), naive[k].sums.size());
    for (Int i = 0; i < naive[k].size(); ++i) {
      // For the gradient of a bias, the naive kernel also sees when drawn terms happen to sum
      // exactly.
      const bool happens_to_be_exact = rank(naive[k].shape()) == 1 && naive[k][i].definite() &&
                                       fast[k][i].contains(naive[k][i].value);
      if (!happens_to_be_exact && !is_close(fast[k][i], naive[k][i]) &&
          !is_one_step_narrower(fast[k][i], naive[k][i], naive[k].type.dtype))
        FAIL() << "element " << i << " of argument " << k << ": " << fast[k][i].value << " in "
               << allowed_text(fast[k][i], DType::f64) << ", not " << naive[k][i].value << " in "
               << allowed_text(naive[k][i], DType::f64);
      if (naive[k].sums.empty() || !naive[k][i].finite()) continue;
      const SumScale& a = fast[k].sums[i];
      const SumScale& b = naive[k].sums[i];
      if (a.terms != b.terms || std::abs(a.squares - b.squares) > 0x1p-9 * b.squares)
        FAIL() << "element " << i << ": " << a.terms << " terms and squares of " << a.squares
               << ", not " << b.terms << " and " << b.squares;
    }
  }
}

inline std::vector<Tensor> values_of(const std::vector<BoundTensor>& bounds) {
  std::vector<Tensor> tensors;
  tensors.reserve(bounds.size());
  for (const BoundTensor& tensor : bounds)
    tensors.push_back(tensor.size() == 0 ? Tensor() : tensor.values());
  return tensors;
}

}  // namespace tensorcheck::fast
