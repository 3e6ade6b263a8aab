#pragma once

#include <span>
#include <vector>

#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// Whether a maximum, minimum or clamp gives NaN when it meets one, or passes over it.
enum class NanMode { propagate, ignore };
constexpr const char* spellings(NanMode) { return "propagate ignore"; }

/// The formulas stand in reference/kernels/function_definitions.h.
// clang-format off
enum class UnaryFunction {
  relu, tanh, elu, square, abs, sqrt, linear, soft_relu, sigmoid, exp, gelu_tanh, gelu_erf, swish,
  log, clip, clip_v2, pow, round, hard_swish, hard_sigmoid, mish,
  negate, reciprocal, rsqrt, erf, sin, cos, floor, ceil, sign,
  logical_not, bitwise_not, count_leading_zeros,
  asin, acos, atan, asinh, acosh, atanh, erfc, erfinv, lgamma,
  exp2, expm1, log2, log10, log1p, cbrt, sinh, cosh, trunc, round_away,
};
enum class BinaryFunction {
  add, sub, mul, div, max, min, ge, gt, le, lt, eq, ne, prelu, pow,
  logical_and, logical_or, logical_xor, bitwise_and, bitwise_or, bitwise_xor,
  shift_left, shift_right_logical, shift_right_arithmetic, shift_right_rounded,
  atan2,
};
// clang-format on
constexpr const char* spellings(UnaryFunction) {
  return "relu tanh elu square abs sqrt linear soft_relu sigmoid exp gelu_tanh gelu_erf swish "
         "log clip clip_v2 pow round hard_swish hard_sigmoid mish "
         "negate reciprocal rsqrt erf sin cos floor ceil sign "
         "logical_not bitwise_not count_leading_zeros "
         "asin acos atan asinh acosh atanh erfc erfinv lgamma "
         "exp2 expm1 log2 log10 log1p cbrt sinh cosh trunc round_away";
}
constexpr const char* spellings(BinaryFunction) {
  return "add sub mul div max min ge gt le lt eq ne prelu pow "
         "logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor "
         "shift_left shift_right_logical shift_right_arithmetic shift_right_rounded "
         "atan2";
}

/// A function of each element, with up to two parameters.
struct Unary {
  static constexpr const char* tag = "unary";
  static constexpr bool elementwise = true;
  UnaryFunction function = UnaryFunction::relu;
  double alpha = 0;
  double beta = 0;
  NanMode nan_mode = NanMode::propagate;
  /// The two zeros differ, as they do in a clamp before a division.
  bool operator==(const Unary& other) const;
};

template <class Io>
void fields(Io& io, Unary& op) {
  io("function", op.function);
  io.unless_zero("alpha", op.alpha);
  io.unless_zero("beta", op.beta);
  io.unless_zero("nan_mode", op.nan_mode);
}

/// A function of two operands, which broadcast as in NumPy. A comparison gives 0 or 1.
struct Binary {
  static constexpr const char* tag = "binary";
  static constexpr bool elementwise = true;
  BinaryFunction function = BinaryFunction::add;
  NanMode nan_mode = NanMode::propagate;
  bool operator==(const Binary&) const = default;
};

template <class Io>
void fields(Io& io, Binary& op) {
  io("function", op.function);
  io.unless_zero("nan_mode", op.nan_mode);
}

/// Operands (if_true, if_false, condition), which broadcast. Any condition but 0 is true.
struct Select {
  static constexpr const char* tag = "select";
  static constexpr bool elementwise = true;
  bool operator==(const Select&) const = default;
};

/// The same values in the result's type. Floats round to integers, ties to even, and saturate.
struct Cast {
  static constexpr const char* tag = "cast";
  static constexpr bool elementwise = true;
  bool operator==(const Cast&) const = default;
};

/// Its operand, which a kernel may round to the float type `dtype`, or keep as it is.
struct Narrow {
  static constexpr const char* tag = "narrow";
  static constexpr bool elementwise = true;
  DType dtype = DType::f32;
  bool operator==(const Narrow&) const = default;
};

template <class Io>
void fields(Io& io, Narrow& op) {
  io("dtype", op.dtype);
}

/// The sum of operands of one shape, each times its weight.
struct WeightedSum {
  static constexpr const char* tag = "weighted_sum";
  static constexpr bool elementwise = true;
  std::vector<double> weights;
  bool operator==(const WeightedSum&) const = default;
};

template <class Io>
void fields(Io& io, WeightedSum& op) {
  io("weights", op.weights);
}

std::vector<Shape> result_shapes(const Unary& unary, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Binary& binary, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Select& select, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Cast& cast, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Narrow& narrow, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const WeightedSum& sum, std::span<const Shape> operands);

}  // namespace tensorcheck
