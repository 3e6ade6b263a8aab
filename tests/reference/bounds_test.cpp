#include <gtest/gtest.h>

#include <cfloat>

#include "properties/values/fill.h"
#include "reference/bounds/elementary.h"
#include "reference/bounds/sum.h"
#include "reference/kernels/functions.h"

namespace tensorcheck {
namespace {

const Arithmetic f32(DType::f32, {});
const double not_a_number = std::nan("");

bool allows(const Bound& bound, double value, DType type = DType::f32) {
  return accepts(bound, Tensor({type, {}}, {value}), 0);
}
Real real(double value) { return {Bound::exactly(value), f32}; }

Bound dot(const Tensor& a, const Tensor& b) {
  const BoundTensor left(a);
  const BoundTensor right(b);
  const Factor x(left);
  const Factor y(right);
  const Arithmetic arithmetic(a.dtype(), {});
  Sum sum(arithmetic);
  for (Int i = 0; i < a.size(); ++i) sum.add(x, i, y, i);
  return sum.total();
}

Tensor vector(const std::vector<double>& values) {
  return {{DType::f32, {std::ssize(values)}}, values};
}

TEST(Comparison, KeepsNanInfinityAndTheLargestNumberApart) {
  EXPECT_TRUE(allows(Bound::exactly(not_a_number), not_a_number));
  EXPECT_FALSE(allows(Bound::exactly(not_a_number), 0));
  EXPECT_FALSE(allows(widened(Bound::exactly(0), 1e30), not_a_number));
  EXPECT_FALSE(allows(Bound::exactly(-infinity), -FLT_MAX));
  EXPECT_FALSE(allows(Bound::exactly(-FLT_MAX), -infinity));
  EXPECT_FALSE(allows(Bound::exactly(infinity), -infinity));
  EXPECT_TRUE(allows(Bound::exactly(0.0), -0.0));
  EXPECT_FALSE(informative(Bound::anything(), DType::f32));
}

TEST(Comparison, TellsNeighbouring64BitIntegersApart) {
  Tensor actual({DType::s64, {}});
  actual.set_integer(0, (Int{1} << 60) + 1);
  EXPECT_TRUE(accepts(Bound::exactly_integer((Int{1} << 60) + 1), actual, 0));
  EXPECT_FALSE(accepts(Bound::exactly_integer(Int{1} << 60), actual, 0));
}

TEST(Sum, OfSmallIntegersHasNoToleranceHoweverLong) {
  const TensorType type{DType::f32, {65536}};
  EXPECT_TRUE(
      dot(materialize(Fill::integers(1, -7, 7), type), materialize(Fill::integers(2, -7, 7), type))
          .definite());
  EXPECT_FALSE(dot(vector({0x1p24, 1, -0x1p24}), vector({1, 1, 1})).definite());
}

TEST(Sum, AllowsEveryOrderAndNoLostTerm) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const Tensor a = materialize(Fill::reals(seed, 0.5, 1), {DType::f32, {500}});
    const Tensor b = materialize(Fill::reals(seed + 100, 0.5, 1), {DType::f32, {500}});
    float forward = 0;
    float fused_backward = 0;
    for (Int i = 0; i < 500; ++i) {
      forward += static_cast<float>(a.at(i)) * static_cast<float>(b.at(i));
      fused_backward = std::fma(static_cast<float>(a.at(499 - i)),
                                static_cast<float>(b.at(499 - i)), fused_backward);
    }
    const Bound bound = dot(a, b);
    EXPECT_TRUE(allows(bound, forward));
    EXPECT_TRUE(allows(bound, fused_backward));
    EXPECT_FALSE(allows(bound, forward - a.at(499) * b.at(499)));
  }
}

TEST(Sum, AllowsTheOverflowThatSomeOrderMeets) {
  const Bound bound = dot(vector({FLT_MAX, FLT_MAX / 2, -FLT_MAX / 2}), vector({1, 1, 1}));
  EXPECT_TRUE(allows(bound, infinity));
  EXPECT_TRUE(allows(bound, FLT_MAX));
  EXPECT_FALSE(allows(bound, -infinity));
  EXPECT_FALSE(allows(dot(vector({infinity, 1}), vector({0, 1})), 1));
}

TEST(Sum, AFusedProductDoesNotOverflowByItself) {
  for (const DType type : {DType::f16, DType::bf16, DType::f32, DType::f64}) {
    const double largest = float_format(type).max_finite;
    const TensorType pair{type, {2}};
    const Bound total = dot(Tensor(pair, {largest, -infinity}), Tensor(pair, {3, 1}));
    EXPECT_TRUE(allows(total, -infinity, type)) << name(type);
    EXPECT_TRUE(allows(total, not_a_number, type)) << name(type);
    EXPECT_FALSE(allows(total, infinity, type) || allows(total, 0, type)) << name(type);

    const Unary linear{UnaryFunction::linear, 1.5, -largest};
    const Bound fused = apply(linear, Bound::exactly(largest), Arithmetic(type, {}));
    EXPECT_TRUE(allows(fused, largest / 2, type)) << name(type);
    EXPECT_TRUE(allows(fused, infinity, type)) << name(type);
    EXPECT_FALSE(allows(fused, -largest / 2, type)) << name(type);
  }
}

TEST(Sum, RoundsATermThatMayAlsoBeNan) {
  Sum sum(f32);
  sum.add({.value = 1, .low = 1, .high = 1, .nan = true}, DType::f32);
  sum.add(Bound::exactly(0x1p-30), DType::f32);
  EXPECT_TRUE(allows(sum.total(), 1));
  EXPECT_TRUE(allows(sum.total(), not_a_number));
  EXPECT_FALSE(allows(sum.total(), 1.001));
}

TEST(Real, OneOperationAllowsOnlyTheNearestResult) {
  const Bound third = (real(1) / real(3)).bound();
  EXPECT_TRUE(allows(third, 1.0F / 3));
  EXPECT_FALSE(allows(third, std::nextafter(1.0F / 3, 0.0F)));
  EXPECT_TRUE((real(0.25) * real(12) + real(1)).bound().definite());
}

TEST(Real, AComputedZeroMayHaveEitherSign) {
  const Bound rectified = apply(Unary(), Bound::exactly(-1), f32);
  for (const Bound& inverse :
       {(1 / Real(rectified, f32)).bound(), rsqrt(real(1) - real(1)).bound()}) {
    EXPECT_TRUE(allows(inverse, infinity));
    EXPECT_TRUE(allows(inverse, -infinity));
  }
  EXPECT_FALSE(allows((1 / real(0)).bound(), -infinity));
  EXPECT_TRUE(
      allows(pow(Real({.value = 1, .low = -0.0, .high = 1}, f32), real(-1)).bound(), infinity));
  // Just above zero, the inverse has no upper limit.
  EXPECT_TRUE(allows(rsqrt(Real({.value = 1e-9, .low = -1e-6, .high = 1e-6}, f32)).bound(), 1e9));
}

TEST(Real, AnyNumberOverInfinityMayBeZero) {
  const Bound ratio = (Real({.low = -infinity, .high = infinity}, f32) / real(-infinity)).bound();
  EXPECT_TRUE(allows(ratio, 0));
  EXPECT_TRUE(allows(ratio, not_a_number));
  EXPECT_FALSE(allows(ratio, 1));
}

TEST(Real, AComparisonAcrossAStepAllowsBothAnswers) {
  const Bound unsure = (Real(widened(Bound::exactly(1), 0.1), f32) > 1.05).bound();
  EXPECT_TRUE(allows(unsure, 0) && allows(unsure, 1));
  EXPECT_TRUE((real(1) > 1.05).bound().definite());
}

TEST(Functions, CancellationInTheFormulaGivesAnAbsoluteBound) {
  // gelu(-5) is -1.4e-6, the difference of two numbers near 2.5.
  const Bound gelu = apply(Unary{UnaryFunction::gelu_erf}, Bound::exactly(-5), f32);
  EXPECT_TRUE(allows(gelu, -1.49e-6));
  EXPECT_FALSE(allows(gelu, -1e-5));
  const Bound exponential = apply(Unary{UnaryFunction::exp}, Bound::exactly(1), f32);
  EXPECT_TRUE(allows(exponential, std::exp(1.0F)));
  EXPECT_FALSE(allows(exponential, 2.71829));
}

TEST(Functions, HaveTheSlopesThatTheirValuesShow) {
  const Arithmetic f64(DType::f64, {});
  for (const UnaryFunction function : every<UnaryFunction>()) {
    if (function > UnaryFunction::mish || function == UnaryFunction::round) continue;
    const Unary op{function, 0.3, 0.6};
    for (const double x : {-1.1, 0.45, 1.7}) {
      const double step = 1e-6;
      const double rise = apply(op, Bound::exactly(x + step), f64).value -
                          apply(op, Bound::exactly(x - step), f64).value;
      if (std::isnan(rise)) continue;
      // A central difference is off by about step^2, and by 2^-53 / step from rounding.
      EXPECT_NEAR(gradient(op, Bound::exactly(1), Bound::exactly(x), false, f64).value,
                  rise / (2 * step), 1e-8)
          << name(function) << " at " << x;
    }
  }
}

TEST(Conversion, FollowsTheContract) {
  const Bound tie = Bound::exactly(2.5);
  const Bound nearest = converted(tie, DType::f32, DType::s8, {});
  EXPECT_TRUE(nearest.definite() && nearest.value == 2);
  const Bound faithful = converted(tie, DType::f32, DType::s8, {.to_integer = Rounding::faithful});
  EXPECT_TRUE(faithful.low == 2 && faithful.high == 3);
  EXPECT_TRUE(
      converted(Bound::exactly(3), DType::f32, DType::s8, {.to_integer = Rounding::faithful})
          .definite());
  EXPECT_EQ(converted(Bound::exactly(1e10), DType::f32, DType::u8, {}).low, 255);
  EXPECT_TRUE(converted(Bound::exactly(not_a_number), DType::f32, DType::s32, {}).unpredictable);
  EXPECT_TRUE(admitted(Bound::exactly(infinity), DType::f32, {.non_finite = false}).unpredictable);
}

}  // namespace
}  // namespace tensorcheck
