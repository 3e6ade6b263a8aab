// The comparator as a campaign uses it: on whole outputs, by the naive kernels and the short cuts.

#include <gtest/gtest.h>

#include <cfloat>

#include "properties/kernels/oracle.h"
#include "tests/kernels/primitives.h"

namespace tensorcheck {
namespace {

KernelCase case_of(const PrimitiveOperator& op, const std::vector<Shape>& shapes,
                   const std::vector<std::vector<double>>& values) {
  Primitive primitive{.op = op};
  for (const Shape& shape : shapes) primitive.operands.push_back({DType::f32, shape});
  KernelCase test{.problem = with_results(primitive)};
  for (const PrimitiveArgument& argument : test.problem.primitive().arguments()) {
    if (argument.read) test.fills[argument.name] = Fill::literal(values[argument.index]);
  }
  return test;
}

/// Whether a result passes that is `usual` but for its last element.
bool passes(const KernelCase& test, double usual, double last) {
  const std::vector<Tensor> inputs = test.inputs();
  std::vector<Tensor> outputs(inputs.size());
  Tensor& result = outputs.back() =
      materialize(Fill::literal({usual}), test.problem.primitive().results[0].type());
  if (result.size() > 0) result.set(result.size() - 1, last);
  const Oracle oracle(test, inputs, {});
  return !oracle.judge(outputs) && oracle.informative();
}

TEST(Verdict, EachExtremeMatchesOnlyItself) {
  const std::vector<double> extremes{NAN, infinity, -infinity, FLT_MAX, -FLT_MAX, 0};
  for (const Int size : {1, 67}) {
    for (const double right : extremes) {
      const Pool pool{.kernel = {2}, .window = {{}}};
      for (const KernelCase& test : {case_of(Cast(), {{size, size}}, {{right}}),
                                     case_of(pool, {{size, size, 3}}, {{right}})}) {
        for (const double given : extremes) {
          EXPECT_EQ(passes(test, right, given),
                    given == right || (std::isnan(given) && std::isnan(right)))
              << given << " for " << right << " in " << describe(test);
        }
      }
    }
  }
}

TEST(Verdict, AProductKeepsExtremesApartToo) {
  for (const Int size : {1, 67}) {
    for (const double right : {-infinity, double{NAN}, 0.0}) {
      const KernelCase test = case_of(MatMul(), {{size, size}, {size, size}}, {{right}, {1}});
      EXPECT_TRUE(passes(test, right, right));
      for (const double wrong : {double{-FLT_MAX}, infinity, std::isnan(right) ? 0 : double{NAN}})
        EXPECT_FALSE(passes(test, right, wrong)) << wrong << " for " << right;
    }
  }
}

TEST(Verdict, AnEmptyResultPassesAndAnEmptySumIsZero) {
  EXPECT_TRUE(passes(case_of(MatMul(), {{0, 3}, {3, 2}}, {{1}, {1}}), 0, 0));
  const KernelCase no_terms = case_of(MatMul(), {{2, 0}, {0, 2}}, {{1}, {1}});
  EXPECT_TRUE(passes(no_terms, 0, 0));
  EXPECT_FALSE(passes(no_terms, 0, NAN));
  EXPECT_FALSE(passes(no_terms, 0, FLT_TRUE_MIN));
}

TEST(Verdict, ANormalizationMayDivideBeforeItsScaleOverflows) {
  const Normalization norm{
      .kind = NormKind::layer, .statistics = Statistics::internal, .scale = true};
  const KernelCase test = case_of(norm, {{1, 1}, {1}}, {{3}, {FLT_MAX}});
  EXPECT_TRUE(passes(test, 0, 0));
  EXPECT_TRUE(passes(test, 0, NAN));
  EXPECT_FALSE(passes(test, 0, 1));
}

TEST(Verdict, AWeightedSumMayFuseAProductThatWouldOverflow) {
  const WeightedSum sum{{1, 2}};
  const KernelCase cancels = case_of(sum, {{1}, {1}}, {{-0x1p127}, {0x1p127}});
  EXPECT_TRUE(passes(cancels, 0, 0x1p127));
  EXPECT_TRUE(passes(cancels, 0, infinity));
  EXPECT_FALSE(passes(cancels, 0, 0));

  const KernelCase infinite = case_of(sum, {{1}, {1}}, {{-infinity}, {FLT_MAX}});
  EXPECT_TRUE(passes(infinite, 0, -infinity));
  EXPECT_TRUE(passes(infinite, 0, NAN));
  EXPECT_FALSE(passes(infinite, 0, infinity));
}

}  // namespace
}  // namespace tensorcheck
