#pragma once

#include <cmath>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "reference/tensor/tensor.h"

namespace tensorcheck {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// One element of a result: its value, and everything that a correct implementation may give.
struct Bound {
  double value = 0;  ///< Computed in f64.
  /// The numbers allowed, infinite ends included; none when low > high. The sign of a zero is not
  /// judged, but [-0, +0] records that a later division cannot rely on it.
  double low = 0;
  double high = 0;
  Int integer = 0;   ///< The low 64 bits of an integer value, which a double may not hold.
  bool nan = false;  ///< NaN is allowed.
  bool unpredictable = false;  ///< Nothing is promised, so nothing can be judged.

  static Bound exactly(double value) {
    if (std::isnan(value)) return {.value = value, .low = infinity, .high = -infinity, .nan = true};
    return {.value = value, .low = value, .high = value};
  }
  static Bound exactly_integer(WideInt value) {
    const auto real = static_cast<double>(value);
    return {.value = real, .low = real, .high = real, .integer = static_cast<Int>(value)};
  }
  static Bound anything(double value = 0) {
    return {.value = value, .low = -infinity, .high = infinity, .nan = true, .unpredictable = true};
  }

  bool has_numbers() const { return low <= high; }
  /// Exactly one number is allowed.
  bool definite() const { return low == high && !nan; }
  bool finite() const { return !nan && low > -infinity && high < infinity; }
  bool contains(double number) const { return low <= number && number <= high; }
  double magnitude() const { return std::fmax(std::abs(low), std::abs(high)); }
  /// The largest distance from `value` to an allowed number.
  double radius() const { return std::fmax(high - value, value - low); }
  WideInt integer_in(DType type) const { return wrap(integer, type); }

  /// Allows `number` too, be it NaN.
  void include(double number);
};

/// Allows what either allows, and the numbers between. The value is that of `a`.
Bound hull(Bound a, const Bound& b);
/// Allows a further absolute error. An infinite end stays as it is.
Bound widened(Bound bound, double error);
/// Whether some result of `type` would be refused.
bool informative(const Bound& bound, DType type);
bool accepts(const Bound& bound, const Tensor& actual, Int i);

/// The value, and what else is allowed, as text for a report.
std::string value_text(const Bound& bound, DType type);
std::string allowed_text(const Bound& bound, DType type);

/// What went into one floating-point sum.
struct SumScale {
  Int terms = 0;
  double magnitude = 0;  ///< The sum of |term|.
  double squares = 0;    ///< The sum of term^2.
};

struct Grouping;

struct BoundTensor {
  TensorType type;
  std::vector<Bound> elements;
  std::vector<SumScale> sums;  ///< One for each element of a linear operator's result, or none.
  /// For a polynomial, whose roundings the elements leave out; see reference/kernels/polynomial.h.
  std::shared_ptr<const Grouping> grouping;

  BoundTensor() = default;
  /// All zeros. Throws LimitError when too large.
  explicit BoundTensor(TensorType tensor_type);
  /// Exactly the elements of `tensor`.
  explicit BoundTensor(const Tensor& tensor);

  const Shape& shape() const { return type.shape; }
  Int size() const { return std::ssize(elements); }
  Bound& operator[](Int i) { return elements[i]; }
  const Bound& operator[](Int i) const { return elements[i]; }

  /// The values, rounded to the type.
  Tensor values() const;
};

}  // namespace tensorcheck
