#pragma once

#include "reference/tensor/dtype.h"

namespace tensorcheck {

/// How a conversion to a narrower type may round.
enum class Rounding {
  nearest_even,
  nearest,      ///< Within half a unit in the last place; a tie may go either way.
  faithful,     ///< To either neighbour.
  toward_zero,  ///< Between float types only; an integer converts as with `nearest`.
};

enum class Subnormals {
  kept,
  may_flush,    ///< A subnormal operand or result may be taken as zero.
  unspecified,  ///< A subnormal result may be zero, and a subnormal operand makes any result right.
};

/// What a conversion to an 8-bit float makes of a number that rounds past the largest. OCP's
/// specification has both modes, as has the `saturate` attribute of ONNX's Cast.
enum class Fp8Overflow {
  either,
  saturates,
  non_finite,  ///< An infinity, or NaN in a type that has none.
};

/// The least precision to which the factors of a product may be brought. tf32 has the range of f32
/// and the 11 bits of f16, and is allowed wherever one of the others is.
enum class FloatMath { strict, bf16, f16, any, tf32 };
constexpr const char* spellings(FloatMath) { return "strict bf16 f16 any tf32"; }

/// Whose accuracy the elementary functions are held to; see reference/bounds/function_errors.h.
enum class Accuracy { tosa, library };

/// How much of an operation of IEEE 754 on single numbers a dialect fixes.
enum class Determinacy { none, zero_sign, rounding };

/// A function that is further off is another function.
inline constexpr double most_declared_error = 0.125;

/// What a backend or a dialect promises about its arithmetic. The defaults are IEEE 754's.
struct Numerics {
  Rounding to_float = Rounding::nearest_even;
  Rounding to_integer = Rounding::nearest_even;
  Subnormals subnormals = Subnormals::kept;
  Accuracy accuracy = Accuracy::library;
  /// When false, a result is unpredictable if it is NaN or rests on NaN or an infinite operand.
  bool non_finite = true;
  /// When false, a result that overflows its integer type is unpredictable.
  bool integers_wrap = true;

  /// The logarithm multiplies the exponent by ln 2 with its bias still on, and takes that off
  /// later.
  bool biased_log = false;
  /// A normalization updates its mean and variance as it goes (Welford), or merges partial ones.
  bool running_moments = false;
  /// A conversion to an integer saturates while the number is still a float, so the type's largest
  /// value may become the float below it.
  bool saturates_as_float = false;
  Fp8Overflow fp8_overflow = Fp8Overflow::either;
  FloatMath factors = FloatMath::strict;

  /// sin and cos are held to a few roundings. TOSA's bound says nothing of an angle of thousands.
  bool close_sinusoids = false;

  Determinacy determinacy = Determinacy::none;  ///< For the nodes that are marked `ieee`.
  /// What is unpredictable is a value like any other, which a select may pass over. Only a
  /// `Precondition` speaks for the whole program.
  bool has_poison = false;

  // Declared precision. A type that is no narrower than the arithmetic says nothing.
  DType accumulates = DType::f64;    ///< Sums may be kept in this type.
  bool wide_scores = false;          ///< But not the products that a softmax takes, in attention.
  DType intermediates = DType::f64;  ///< A value between two steps may be rounded to it.
  double relative_error = 0;         ///< Of each elementary function, beyond its usual one.
  double absolute_error = 0;

  bool declares_precision() const {
    return accumulates != DType::f64 || intermediates != DType::f64 || relative_error > 0 ||
           absolute_error > 0;
  }
  bool operator==(const Numerics&) const = default;
};

}  // namespace tensorcheck
