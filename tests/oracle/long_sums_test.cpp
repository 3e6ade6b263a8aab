// Products whose sums are long enough to be estimated in f32, which drawn cases seldom have.

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "properties/kernels/tally.h"
#include "properties/kernels/value_plan.h"
#include "reference/fast/expectation.h"
#include "reference/fast/product_bounds.h"
#include "reference/fast/spot_check.h"
#include "reference/fast/together.h"
#include "tests/kernels/primitives.h"
#include "tests/oracle/long_products.h"
#include "tests/oracle/on_vector_target.h"
#include "tests/oracle/same_bounds.h"

namespace tensorcheck::fast {
namespace {

/// Calls `check(call, naive bounds, index)` for each product, value family, contract and target.
template <class Check>
void for_long_products(Check check) {
  Int index = 0;
  for (const Primitive& primitive : long_products()) {
    for (Int draw = 0; draw < 24 && !testing::Test::HasFailure(); ++draw, ++index) {
      const Numerics& numerics = contracts[mix(1, index) % contracts.size()];
      KernelCase test{.problem = with_results(primitive)};
      plan_values(test,
                  draw < 2    ? ValueFamily::exact
                  : draw < 10 ? ValueFamily::real
                              : ValueFamily::special,
                  index, numerics);
      SCOPED_TRACE("case " + std::to_string(index) + ": " + describe(test));
      const OnVectorTarget target(vector_targets()[mix(2, index) % vector_targets().size()]);
      const std::vector<Tensor> inputs = test.inputs();
      check(Call{test.problem.graph(), inputs, numerics},
            evaluate(test.problem.graph(), inputs, numerics), index);
    }
  }
}

TEST(LongSums, AreEstimatedWithinTheNaiveBounds) {
  Int wide = 0;
  for_long_products([&](const Call& call, const std::vector<BoundTensor>& naive, Int) {
    for (const Product& product : products_of(call)) {
      const BoundTensor& bounds = naive[product.contraction.output];
      if (!product.bare || product.bias || bounds.type.dtype != DType::f32) continue;
      TileSums sums(product, Box::whole(bounds.shape()));
      wide += expect_allowed_sums(sums, bounds);
      sums.measure();
      expect_allowed_sums(sums, bounds);
    }
  });
  EXPECT_GT(wide, 5000);
}

// Each small term is lost in f32, so the estimate errs by nearly all that it may.
TEST(LongSums, LeaveRoomForTheWorstErrorsOfTheirOwn) {
  for (const Int terms : {48, 100, 512, 700}) {
    const Problem problem = with_results(
        {.op = MatMul{}, .operands = {{DType::f32, {1, terms}}, {DType::f32, {terms, 1}}}});
    std::vector<double> row(terms, 0x1.fcp-25);
    row[0] = 1;
    const std::vector<Tensor> inputs{
        Tensor({DType::f32, {1, terms}}, row),
        Tensor({DType::f32, {terms, 1}}, std::vector<double>(terms, 1)), Tensor()};
    const Numerics numerics;
    const Product product = products_of({problem.graph(), inputs, numerics}).at(0);
    const TileSums sums(product, Box::whole({1, 1}));
    const BoundTensor naive = evaluate(problem.graph(), inputs, numerics)[2];
    EXPECT_LT(sums.values()[0], naive[0].value - 20 * 0x1p-24);
    EXPECT_EQ(expect_allowed_sums(sums, naive), 1);
  }
}

TEST(LongSums, HaveTheNaiveBoundsOneByOne) {
  for_long_products([](const Call& call, const std::vector<BoundTensor>& naive, Int index) {
    for (const Product& product : products_of(call)) {
      const BoundTensor& bounds = naive[product.contraction.output];
      const Tile tile(product.contraction, Box::whole(bounds.shape()));
      if (rank(bounds.shape()) == 1) continue;
      for (Int draw = 0; draw < 10; ++draw) {
        const Int element = mix(index, draw) % bounds.size();
        const Bound& bound = bounds[flat_index(bounds.shape(), tile.index_of(element))];
        const Bound alone = bounds_of(call, product, tile, {&element, 1}, true)[0];
        EXPECT_TRUE(is_close(alone, bound))
            << allowed_text(alone, DType::f64) << ", not " << allowed_text(bound, DType::f64);
      }
    }
  });
}

TEST(LongSums, AreClearedWhenRightAndNeverJustOutsideTheirBounds) {
  Int cleared = 0;
  Int refused = 0;
  for_long_products([&](const Call& call, const std::vector<BoundTensor>& naive, Int index) {
    std::vector<Tensor> outputs = values_of(naive);
    Expectation expectation(call, {.keeps = true});
    if (!expectation.clears(outputs)) return;
    ++cleared;
    refused +=
        expect_just_outside_refused(expectation, outputs, naive, call.graph.main_output(), index);
  });
  EXPECT_GT(cleared, 200);
  EXPECT_GT(refused, 6000);
}

TEST(Overflow, VoidsAResultOnlyWhereTheReferenceSaysSo) {
  std::vector<PostOp> post_ops{SumPostOp()};
  for (const UnaryFunction function : every<UnaryFunction>())
    post_ops.emplace_back(Unary{function, 1, 0});
  for (const BinaryFunction function : every<BinaryFunction>())
    post_ops.emplace_back(BinaryPostOp{function});
  Int voided = 0;
  for (const PostOp& post_op : post_ops) {
    for (const double sum : {0x1p128, -0x1p128}) {
      try {
        const TensorSpec one{DType::f32, {1, 1}};
        KernelCase test{.problem = with_results(
                            {.op = MatMul{}, .operands = {one, one}, .post_ops = {post_op}})};
        plan_values(test, ValueFamily::exact, 1);
        test.fills["src"] = test.fills["weights"] = Fill::literal({0x1p64});
        test.fills["src"].values[0] = sum * 0x1p-64;
        const std::vector<Tensor> inputs = test.inputs();
        const KernelGraph& graph = test.problem.graph();
        for (const Numerics& numerics : contracts) {
          if (!products_of({graph, inputs, numerics}).at(0).overflow_voids) continue;
          EXPECT_TRUE(evaluate(graph, inputs, numerics)[graph.main_output()][0].unpredictable)
              << describe(test);
          ++voided;
        }
      } catch (const Unsupported&) {
        continue;  // The function is one of integers.
      }
    }
  }
  EXPECT_GT(voided, 70);
}

TEST(CompressedWeights, AreTheNumbersThatTheReferenceMultiplies) {
  for (const Shape& groups : {Shape{32, 1}, {24, 4}, {1, 7}}) {
    for (const Int mask : {0b011, 0b110, 0b111}) {
      TensorSpec weights{DType::s8, {2, 64, 10}};
      weights.scale = {{0.5, 3, -0.125, 1, 1.25, 8, 0.75}, mask, groups};
      weights.zero_point = {{1, -2, 3, 0, 5}, 0b110, groups};
      KernelCase test{.problem = with_results({.op = MatMul{},
                                               .operands = {{DType::f32, {2, 3, 64}}, weights},
                                               .modes = {.converts_integers = true}})};
      plan_values(test, ValueFamily::real, mask);
      const std::vector<Tensor> inputs = test.inputs();
      const Numerics numerics;
      const Product product = products_of({test.problem.graph(), inputs, numerics}).at(0);
      const BoundTensor naive = evaluate(test.problem.graph(), inputs, numerics)[2];
      EXPECT_EQ(expect_allowed_sums(TileSums(product, Box::whole(naive.shape())), naive), 60);
    }
  }
}

TEST(SpotCheck, PassesUsualErrorsAndNeverOneMoreThanHalfThatAreNot) {
  for (const std::vector<PostOp>& post_ops : {std::vector<PostOp>(), {Unary()}}) {
    KernelCase test{.problem =
                        with_results({.op = MatMul{},
                                      .operands = {{DType::f32, {50, 64}}, {DType::f32, {64, 60}}},
                                      .post_ops = post_ops})};
    plan_values(test, ValueFamily::real, 1);
    const std::vector<Tensor> inputs = test.inputs();
    const Numerics numerics;
    const Call call{test.problem.graph(), inputs, numerics};
    const Product product = products_of(call).at(0);
    const BoundTensor bounds = evaluate(call.graph, inputs, numerics)[2];
    Tensor output = bounds.values();
    EXPECT_TRUE(passes_spot_check(call, product, output, true));

    Tally right(output);
    right.add({2, Box::whole(bounds.shape()), bounds}, true);
    for (Int i = bounds.size() - 1, moved = 0; 2 * moved <= right.judged_together; --i) {
      const std::optional<double> usual = usual_error(bounds, i);
      if (!usual) continue;
      output.set(i, bounds[i].value + 1.5 * *usual);
      ++moved;
    }
    for (Int call_count = 0; call_count < 200; ++call_count)
      ASSERT_FALSE(passes_spot_check(call, product, output, true));
    EXPECT_TRUE(passes_spot_check(call, product, output, false));
  }
}

}  // namespace
}  // namespace tensorcheck::fast
