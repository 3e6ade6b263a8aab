#pragma once

// Elementary functions of many doubles, for arithmetic in f32 and narrower types.

#include <span>

namespace tensorcheck::fast {

enum class Elementary { exp, log, tanh, erf, sin, cos };

/// The error of each is at most this share of its value. For cos, and for sin beyond 1, it is that
/// of 1.
inline constexpr double vector_math_error = 0x1p-32;
/// exp gives zero or an infinity for arguments beyond this magnitude.
inline constexpr double widest_exponent = 700;

/// Sets y[i] to `function` of x[i]. They may be one array. NaN stays the NaN that it is.
void apply_each(Elementary function, std::span<const double> x, double* y);

}  // namespace tensorcheck::fast
