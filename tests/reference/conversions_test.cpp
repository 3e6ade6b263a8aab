// Every code of f16 and bf16, and every place where rounding changes, against MPFR.

#include <gtest/gtest.h>

#include <bit>
#include <cstring>

#include "reference/bounds/arithmetic.h"
#include "support/set_elements.h"
#include "tests/reference/big.h"

namespace tensorcheck {
namespace {

class HalfCodes : public testing::TestWithParam<DType> {
 protected:
  /// By the definition of the format. With `unbounded`, the code of infinity is a power of two.
  double meaning(unsigned code, bool unbounded = false) const {
    const int field = static_cast<int>((code & 0x7FFF) >> fraction_bits);
    const unsigned fraction = code & ((1U << fraction_bits) - 1);
    const unsigned significand = field == 0 ? fraction : fraction | 1U << fraction_bits;
    double magnitude = std::ldexp(significand, std::max(field, 1) - bias - fraction_bits);
    if (field == 2 * bias + 1 && !unbounded) magnitude = fraction == 0 ? infinity : NAN;
    return code >= 0x8000 ? -magnitude : magnitude;
  }

  /// Each number of the type and each tie, with their neighbours in f32 and in f64.
  std::vector<double> boundaries() const {
    std::vector<double> all{infinity, -infinity, 1e300, -1e300};
    for (unsigned code = 0; std::isfinite(meaning(code)); ++code) {
      for (const double x : {meaning(code), (meaning(code) + meaning(code + 1, true)) / 2}) {
        for (const double near :
             {x, std::nextafter(x, 0), std::nextafter(x, infinity), double{std::nextafterf(x, 0)},
              double{std::nextafterf(x, INFINITY)}}) {
          all.insert(all.end(), {near, -near});
        }
      }
    }
    return all;
  }

  static std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value); }

  const DType type = GetParam();
  const int fraction_bits = type == DType::f16 ? 10 : 7;
  const int bias = type == DType::f16 ? 15 : 127;
};

TEST_P(HalfCodes, EachMeansWhatTheFormatSays) {
  Tensor tensor({type, {}});
  for (unsigned code = 0; code <= 0xFFFF; ++code) {
    const auto stored = static_cast<std::uint16_t>(code);
    std::memcpy(tensor.bytes().data(), &stored, sizeof stored);
    for (const double read : {decode_float(stored, type), tensor.at(0)}) {
      const double meant = meaning(code);
      ASSERT_TRUE(std::isnan(meant) ? std::isnan(read) : bits_of(read) == bits_of(meant)) << code;
    }
  }
}

TEST_P(HalfCodes, EveryBoundaryRoundsAsInMpfr) {
  Tensor one({type, {}});
  for (const double x : boundaries()) {
    const double nearest = Big(x).rounded(type);
    ASSERT_EQ(bits_of(round_to(x, type)), bits_of(nearest)) << x;
    ASSERT_EQ(bits_of(meaning(encode_float(x, type))), bits_of(nearest)) << x;
    set_elements(one, 0, {&x, 1});
    ASSERT_EQ(bits_of(one.at(0)), bits_of(nearest)) << x;
    const Bound cast = converted(Bound::exactly(x), DType::f64, type, {});
    ASSERT_TRUE(cast.definite() && cast.low == nearest) << x;
  }
}

TEST_P(HalfCodes, RunsOfElementsAreStoredLikeSingleOnes) {
  std::vector<double> values = boundaries();
  values.push_back(NAN);
  Tensor together({type, {std::ssize(values)}});
  // Long enough for vector code and its tail, and short enough that most hold only normal numbers.
  constexpr Int run = 77;
  for (Int first = 0; first < together.size(); first += run) {
    set_elements(together, first,
                 std::span(values).subspan(first, std::min(run, together.size() - first)));
  }
  EXPECT_TRUE(together == Tensor(together.type(), values));
}

INSTANTIATE_TEST_SUITE_P(Types, HalfCodes, testing::Values(DType::f16, DType::bf16),
                         [](const auto& each) { return name(each.param); });

}  // namespace
}  // namespace tensorcheck
