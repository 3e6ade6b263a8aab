// The 8-bit and 4-bit types, against their definitions.

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <set>

#include "properties/values/fill.h"
#include "reference/bounds/arithmetic.h"
#include "reference/fast/float_view.h"

namespace tensorcheck {
namespace {

constexpr std::array signed_small_floats{DType::f8_e4m3, DType::f8_e5m2, DType::f4_e2m1};

double meaning_of(int code, DType type) {
  const auto number = [](int exponent, int fraction, int fraction_bits, int bias) {
    const double part = std::ldexp(fraction, -fraction_bits);
    return exponent == 0 ? std::ldexp(part, 1 - bias) : std::ldexp(1 + part, exponent - bias);
  };
  const double sign = code >= 1 << (bit_width(type) - 1) ? -1 : 1;
  switch (type) {
    case DType::e8m0: return code == 255 ? NAN : std::ldexp(1, code - 127);
    case DType::f4_e2m1: return sign * std::array{0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0}[code % 8];
    case DType::f8_e4m3:
      return code % 128 == 127 ? NAN : sign * number(code / 8 % 16, code % 8, 3, 7);
    default:
      if (code % 128 >= 124) return code % 4 == 0 ? sign * infinity : NAN;
      return sign * number(code / 4 % 32, code % 4, 2, 15);
  }
}

Tensor with_code(int code, DType type) {
  Tensor tensor(TensorType{type, {}});
  tensor.bytes()[0] = static_cast<std::byte>(code);
  return tensor;
}

/// The codes that pass for a conversion of `number`.
std::set<int> allowed_codes(double number, DType type, const Numerics& numerics = {}) {
  const Bound bound = converted(Bound::exactly(number), DType::f64, type, numerics);
  std::set<int> codes;
  for (int code = 0; code < 1 << bit_width(type); ++code) {
    if (accepts(bound, with_code(code, type), 0)) codes.insert(code);
  }
  return codes;
}

TEST(SmallTypes, EveryCodeHasTheValueOfItsDefinition) {
  for (const DType type : {DType::f8_e4m3, DType::f8_e5m2, DType::f4_e2m1, DType::e8m0}) {
    for (int code = 0; code < 1 << bit_width(type); ++code) {
      const Tensor tensor = with_code(code, type);
      const double value = meaning_of(code, type);
      const Tensor stored(tensor.type(), {value});
      EXPECT_EQ(number_text(tensor.at(0)), number_text(value)) << name(type) << " " << code;
      EXPECT_EQ(number_text(fast::FloatView(tensor).numbers()[0]), number_text(value));
      EXPECT_TRUE(std::isnan(value) ? std::isnan(stored.at(0)) : stored == tensor) << code;
    }
  }
}

TEST(SmallTypes, EveryTieGoesToTheEvenCode) {
  for (const DType type : signed_small_floats) {
    for (int code = 0; meaning_of(code, type) < float_format(type).max_finite; ++code) {
      const double tie = (meaning_of(code, type) + meaning_of(code + 1, type)) / 2;
      EXPECT_EQ(encode_float(tie, type), code + code % 2);
      EXPECT_EQ(encode_float(std::nextafter(tie, 0), type), code);
      EXPECT_EQ(round_to(-std::nextafter(tie, infinity), type), -meaning_of(code + 1, type));
      if (code == 0) continue;
      EXPECT_EQ(allowed_codes(tie, type), std::set{code + code % 2});
      EXPECT_EQ(allowed_codes(tie, type, {.to_float = Rounding::faithful}),
                (std::set{code, code + 1}));
    }
  }
}

TEST(SmallTypes, OverflowFollowsTheContract) {
  const Numerics saturates{.fp8_overflow = Fp8Overflow::saturates};
  const Numerics overflows{.fp8_overflow = Fp8Overflow::non_finite};
  EXPECT_EQ(allowed_codes(464, DType::f8_e4m3, overflows), std::set{0x7E});
  EXPECT_EQ(allowed_codes(465, DType::f8_e4m3), (std::set{0x7E, 0x7F, 0xFF}));
  EXPECT_EQ(allowed_codes(-infinity, DType::f8_e4m3, saturates), std::set{0xFE});
  EXPECT_EQ(allowed_codes(465, DType::f8_e4m3, overflows), (std::set{0x7F, 0xFF}));
  EXPECT_EQ(allowed_codes(61439, DType::f8_e5m2), std::set{0x7B});
  EXPECT_EQ(allowed_codes(61440, DType::f8_e5m2), (std::set{0x7B, 0x7C}));
  EXPECT_EQ(allowed_codes(61440, DType::f8_e5m2, saturates), std::set{0x7B});
  EXPECT_EQ(allowed_codes(-61440, DType::f8_e5m2, overflows), std::set{0xFC});
  EXPECT_EQ(allowed_codes(-100, DType::f4_e2m1, overflows), std::set{15});
  EXPECT_FALSE(
      informative(converted(Bound::exactly(NAN), DType::f32, DType::f4_e2m1, {}), DType::f4_e2m1));
}

TEST(SmallTypes, APowerOfTwoMayBeEitherNeighbour) {
  EXPECT_EQ(allowed_codes(4, DType::e8m0), std::set{129});
  EXPECT_EQ(allowed_codes(5, DType::e8m0), (std::set{129, 130}));
  EXPECT_EQ(allowed_codes(0, DType::e8m0), (std::set{0, 255}));
  EXPECT_FALSE(
      informative(converted(Bound::exactly(-1), DType::f32, DType::e8m0, {}), DType::e8m0));
}

TEST(SmallTypes, FourBitIntegersSaturate) {
  const Fill fill = Fill::literal({-9, -8, -0.5, 6.5, 7.5, 16});
  EXPECT_EQ(materialize(fill, {DType::s4, {6}}).values(),
            (std::vector<double>{-8, -8, 0, 6, 7, 7}));
  EXPECT_EQ(materialize(fill, {DType::u4, {6}}).values(), (std::vector<double>{0, 0, 0, 6, 8, 15}));
  EXPECT_EQ(fast::FloatView(materialize(fill, {DType::s4, {6}})).numbers()[0], -8);
}

TEST(SmallTypes, SpecialValuesAreNotFiniteOnlyWhereThatIsPromised) {
  for (const DType type : {DType::f8_e4m3, DType::f8_e5m2, DType::f4_e2m1, DType::e8m0}) {
    for (const double value : special_values(type, {.non_finite = false}))
      EXPECT_TRUE(std::isfinite(round_to(value, type))) << name(type) << " " << value;
    Fill nans = Fill::literal({NAN});
    nans.nans = every<NanKind>();
    for (const double value : materialize(nans, {type, {70}}).values())
      EXPECT_EQ(std::isnan(value), type != DType::f4_e2m1) << name(type);
  }
}

}  // namespace
}  // namespace tensorcheck
