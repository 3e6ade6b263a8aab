#pragma once

#include <cstddef>
#include <cstdint>

#include "reference/tensor/names.h"

namespace tensorcheck {

enum class DType { f32, f16, bf16, f64, boolean, s8, s16, s32, s48, s64, u8, u16, u32, u64 };
constexpr const char* spellings(DType) {
  return "f32 f16 bf16 f64 bool s8 s16 s32 s48 s64 u8 u16 u32 u64";
}

/// Holds every value of every integer type, and any sum of two.
__extension__ using WideInt = __int128;

constexpr bool is_float(DType type) { return type <= DType::f64; }
constexpr bool is_signed_integer(DType type) { return type >= DType::s8 && type <= DType::s64; }
constexpr bool is_8bit(DType type) { return type == DType::s8 || type == DType::u8; }

/// Bits that carry the value: 1 for bool, 48 for s48.
int bit_width(DType type);
/// Bytes of storage for one element.
std::size_t byte_size(DType type);

WideInt min_integer(DType type);
WideInt max_integer(DType type);
/// Keeps the low bits of `value`, as two's complement arithmetic does.
WideInt wrap(WideInt value, DType type);

/// An IEEE 754 binary format.
struct FloatFormat {
  int precision;     ///< Significand bits, the hidden one included.
  int min_exponent;  ///< Of the smallest normal number.
  double min_normal;
  double max_finite;
  double unit_roundoff;  ///< 2^-precision: the relative error of rounding to nearest.
};
const FloatFormat& float_format(DType type);

/// The spacing of the float `type` at `value`.
double ulp(double value, DType type);

/// The nearest value of `type`, ties to even. Floats overflow to infinity; integers saturate, and
/// take NaN to 0.
double round_to(double value, DType type);

/// The 16 stored bits of an f16 or bf16, and back.
std::uint16_t encode_half(double value, DType type);
double decode_half(std::uint16_t bits, DType type);

}  // namespace tensorcheck
