#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "reference/tensor/names.h"

namespace tensorcheck {

/// Each has its row in `element_types`. Their order means nothing.
enum class DType { f32, f16, bf16, f64, boolean, s8, s16, s32, s48, s64, u8, u16, u32, u64 };
constexpr const char* spellings(DType) {
  return "f32 f16 bf16 f64 bool s8 s16 s32 s48 s64 u8 u16 u32 u64";
}

/// Holds every value of every integer type, and any sum of two.
__extension__ using WideInt = __int128;

/// An IEEE 754 binary format.
struct FloatFormat {
  int precision;     ///< Significand bits, the hidden one included.
  int min_exponent;  ///< Of the smallest normal number.
  double min_normal;
  double max_finite;
  double unit_roundoff;  ///< 2^-precision: the relative error of rounding to nearest.
};

enum class NumberKind { floating, signed_integer, unsigned_integer, truth_value };

/// All that sets one element type apart from the others.
struct ElementType {
  DType dtype;
  NumberKind kind;
  int bits;  ///< Those that carry the value. They need not fill a byte.
  std::optional<FloatFormat> format;
};

inline constexpr auto element_types = [] {
  using enum DType;
  using enum NumberKind;
  return std::to_array<ElementType>({
      {f32, floating, 32, {{24, -126, 0x1p-126, 0x1.fffffep127, 0x1p-24}}},
      {f16, floating, 16, {{11, -14, 0x1p-14, 65504.0, 0x1p-11}}},
      {bf16, floating, 16, {{8, -126, 0x1p-126, 0x1.fep127, 0x1p-8}}},
      {f64, floating, 64, {{53, -1022, 0x1p-1022, 0x1.fffffffffffffp1023, 0x1p-53}}},
      {boolean, truth_value, 1},
      {s8, signed_integer, 8},
      {s16, signed_integer, 16},
      {s32, signed_integer, 32},
      {s48, signed_integer, 48},
      {s64, signed_integer, 64},
      {u8, unsigned_integer, 8},
      {u16, unsigned_integer, 16},
      {u32, unsigned_integer, 32},
      {u64, unsigned_integer, 64},
  });
}();

constexpr const ElementType& row_of(DType type) {
  return element_types[static_cast<std::size_t>(type)];
}

constexpr bool is_float(DType type) { return row_of(type).kind == NumberKind::floating; }
constexpr bool is_signed_integer(DType type) {
  return row_of(type).kind == NumberKind::signed_integer;
}
constexpr bool is_unsigned_integer(DType type) {
  return row_of(type).kind == NumberKind::unsigned_integer;
}
constexpr int bit_width(DType type) { return row_of(type).bits; }
constexpr bool is_8bit(DType type) { return !is_float(type) && bit_width(type) == 8; }
/// What a `Tensor` keeps for one element: whole bytes, however few bits it has.
constexpr std::size_t byte_size(DType type) {
  return std::bit_ceil(static_cast<std::size_t>(bit_width(type) + 7) / 8);
}
constexpr const FloatFormat& float_format(DType type) { return row_of(type).format.value(); }

WideInt min_integer(DType type);
WideInt max_integer(DType type);
/// Keeps the low bits of `value`, as two's complement arithmetic does.
WideInt wrap(WideInt value, DType type);

/// The spacing of the float `type` at `value`.
double ulp(double value, DType type);

/// The nearest value of `type`, ties to even. Floats overflow to infinity; integers saturate, and
/// take NaN to 0.
double round_to(double value, DType type);

/// The 16 stored bits of an f16 or bf16, and back.
std::uint16_t encode_half(double value, DType type);
double decode_half(std::uint16_t bits, DType type);

}  // namespace tensorcheck
