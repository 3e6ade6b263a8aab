#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "reference/tensor/names.h"

namespace tensorcheck {

/// Each has its row in `element_types`. Their order means nothing.
enum class DType {
  f32,
  f16,
  bf16,
  f64,
  boolean,
  s8,
  s16,
  s32,
  s48,
  s64,
  u8,
  u16,
  u32,
  u64,
  s4,
  u4,
  f8_e4m3,
  f8_e5m2,
  f4_e2m1,
  e8m0
};
constexpr const char* spellings(DType) {
  return "f32 f16 bf16 f64 bool s8 s16 s32 s48 s64 u8 u16 u32 u64 s4 u4 f8_e4m3 f8_e5m2 f4_e2m1 "
         "e8m0";
}

/// Holds every value of every integer type, and any sum of two.
__extension__ using WideInt = __int128;

/// A binary format of IEEE 754, or of OCP's 8-bit Floating Point and Microscaling specifications.
struct FloatFormat {
  int precision;      ///< Significand bits, the hidden one included.
  int min_exponent;   ///< Of the smallest normal number.
  double min_normal;  ///< A contract may flush smaller numbers.
  double max_finite;
  double unit_roundoff;  ///< 2^-precision: the relative error of rounding to nearest.
  bool has_infinity = true;
  bool has_nan = true;   ///< Without an infinity, NaN is the code with all bits set but the sign.
  bool has_sign = true;  ///< Without one, there is no zero either.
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
      {s4, signed_integer, 4},
      {u4, unsigned_integer, 4},
      {f8_e4m3, floating, 8, {{4, -6, 0x1p-6, 448, 0x1p-4, false}}},
      {f8_e5m2, floating, 8, {{3, -14, 0x1p-14, 57344, 0x1p-3}}},
      // Its subnormal, 0.5, is one of seven magnitudes, and nothing flushes it.
      {f4_e2m1, floating, 4, {{2, 0, 0.5, 6, 0x1p-2, false, false}}},
      // Its least number is subnormal in the f32 that it is used as.
      {e8m0, floating, 8, {{1, -127, 0x1p-126, 0x1p127, 0x1p-1, false, true, false}}},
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
/// A kernel's buffer has two elements in each byte; see packing.h.
constexpr bool is_packed(DType type) { return bit_width(type) == 4; }
/// It is loaded, stored and converted, but nothing computes in it.
constexpr bool is_storage_only(DType type) {
  return is_packed(type) || (is_float(type) && bit_width(type) == 8);
}
/// What a `Tensor` keeps for one element: whole bytes, however few bits it has.
constexpr std::size_t byte_size(DType type) {
  return std::bit_ceil(static_cast<std::size_t>(bit_width(type) + 7) / 8);
}
constexpr const FloatFormat& float_format(DType type) { return row_of(type).format.value(); }

/// All that are not `is_storage_only`, in the order of the enumerators.
std::vector<DType> arithmetic_types();

WideInt min_integer(DType type);
WideInt max_integer(DType type);
/// Keeps the low bits of `value`, as two's complement arithmetic does.
WideInt wrap(WideInt value, DType type);

/// The spacing of the float `type` at `value`.
double ulp(double value, DType type);

/// The nearest number with the precision of the float `type`, ties to even, however large.
double round_significand(double value, DType type);

/// The nearest value of `type`, ties to even. A type without an infinity saturates, one without
/// NaN takes it to 0, and e8m0 takes the magnitude.
double round_to(double value, DType type);

/// The stored bits of a float type that has 16 or fewer, and back.
std::uint16_t encode_float(double value, DType type);
double decode_float(std::uint16_t bits, DType type);

}  // namespace tensorcheck
