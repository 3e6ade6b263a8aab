// The oracle on cases of many parts, against the naive kernels on the whole.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "optimized/formula_scope.h"
#include "properties/kernels/oracle.h"
#include "properties/kernels/value_plan.h"
#include "reference/fast/excerpt.h"
#include "reference/fast/expectation.h"
#include "support/spare_cores.h"
#include "tests/kernels/primitives.h"
#include "tests/oracle/same_bounds.h"

namespace tensorcheck::fast {
namespace {

Problem stated(const char* formula, const char* inputs, NamedSizes sizes) {
  return FormulaScope::of({formula, inputs}, "").at(std::move(sizes));
}

std::vector<Problem> problems_of_many_parts() {
  using enum DType;
  return {
      with_results({.op = Unary{UnaryFunction::gelu_erf}, .operands = {{f32, {70, 1001}}}}),
      with_results({.op = Softmax{1}, .operands = {{bf16, {3, 50, 301}}}}),
      with_results({.op = Normalization{.kind = NormKind::layer,
                                        .statistics = Statistics::returned,
                                        .scale = true},
                    .operands = {{f32, {100, 512}}, {f32, {512}}}}),
      with_results({.op = Reduce{.axes = {1}}, .operands = {{f32, {300, 200}}}}),
      with_results({.op = Normalization{.kind = NormKind::group,
                                        .statistics = Statistics::returned,
                                        .scale = true,
                                        .groups = 4},
                    .pass = Pass::backward,
                    .operands = {{f32, {2, 12, 500}}, {f32, {12}}}}),
      with_results({.op = Pool{PoolKind::max, {3}, {{2, 1, 1, 1}}},
                    .pass = Pass::backward_data,
                    .operands = {{f32, {2, 30, 300}}}}),
      with_results(
          {.op = Resample{Interpolation::linear, {20, 50}}, .operands = {{f32, {2, 9, 7, 31}}}}),
      with_results({.op = LocalResponse(), .operands = {{f32, {2, 16, 400}}}}),
      with_results(
          {.op = Attention{.causal = true},
           .operands = {{f32, {1, 4, 300, 16}}, {f32, {1, 2, 300, 16}}, {f32, {1, 2, 300, 16}}}}),
      stated("silu(x @ g) * (x @ u.T)", "x: f32[M,K], g: f32[K,N], u: f32[N,K]",
             {{"M", 9}, {"K", 300}, {"N", 401}}),
      stated("h = x + r; h * rsqrt(mean(h * h, -1) + 1e-6), h", "x: f32[M,N], r: f32[M,N]",
             {{"M", 40}, {"N", 700}}),
      stated("(x.reshape(M, N // 24, 24) * s[:, :, None]).reshape(M, N).T",
             "x: f32[M,N], s: f32[M,N/24]", {{"M", 50}, {"N", 720}})};
}

/// Moves element `i` to the first number of its type past its bound, if there is one.
bool step_outside(const Bound& bound, Tensor& output, Int i, double direction) {
  if (!bound.finite()) return false;
  const double end = direction > 0 ? bound.high : bound.low;
  output.set(i, end);
  if (accepts(bound, output, i))
    output.set(i, output.at(i) + direction * ulp(output.at(i), output.dtype()));
  return !accepts(bound, output, i);
}

TEST(Sieve, LeavesTheNaiveKernelsLittleOfRightOutputs) {
  for (const Problem& problem : problems_of_many_parts()) {
    for (const ValueFamily family : every<ValueFamily>()) {
      KernelCase test{.problem = problem};
      plan_values(test, family, 3);
      // The reference's values leave out the weights beside a needle, which most kernels keep.
      if (problem.name() == "attention") test.fills["k"] = Fill::reals(1, -1, 1);
      SCOPED_TRACE(describe(test));
      const std::vector<Tensor> inputs = test.inputs();
      const Numerics numerics;
      const std::vector<Tensor> outputs = values_of(evaluate(problem.graph(), inputs, numerics));
      Int left = 0;
      EXPECT_FALSE(Expectation({problem.graph(), inputs, numerics}, {})
                       .for_each_doubtful_piece(outputs, [&](const Piece& piece) {
                         left += piece.bounds.size();
                         return true;
                       }));
      EXPECT_LE(left, family == ValueFamily::special ? test.output_elements() / 1000 : 0);
    }
  }
}

TEST(Sieve, LeavesEachElementThatIsJustOutsideItsBoundToBeCountedOnce) {
  const SpareCore core;
  for (const Problem& problem : problems_of_many_parts()) {
    for (const ValueFamily family : {ValueFamily::exact, ValueFamily::real}) {
      KernelCase test{.problem = problem};
      plan_values(test, family, 4);
      SCOPED_TRACE(describe(test));
      const std::vector<Tensor> inputs = test.inputs();
      const std::vector<BoundTensor> naive = evaluate(problem.graph(), inputs, {});
      const Oracle oracle(test, inputs, {});
      EXPECT_FALSE(oracle.judge(values_of(naive)));
      EXPECT_TRUE(oracle.informative());
      for (const Int stride : {1'000'003, 997, 3}) {
        // The last result, which may be one that follows another.
        std::vector<Tensor> outputs = values_of(naive);
        Int wrong = 0;
        for (Int i = outputs.back().size() - 1; i >= 0; i -= stride)
          wrong += step_outside(naive.back()[i], outputs.back(), i, i % 2 == 0 ? 1 : -1) ? 1 : 0;
        const std::optional<Objection> objection = oracle.judge(outputs);
        ASSERT_TRUE(objection);
        EXPECT_EQ(objection->mismatch->wrong, wrong);
      }
    }
  }
}

TEST(Sieve, StillJudgesTheErrorsOfReducedSumsTogether) {
  KernelCase test{
      .problem = with_results({.op = Reduce{.axes = {1}}, .operands = {{DType::f32, {200, 900}}}})};
  test.fills["src"] = Fill::reals(1, -1, 1);
  const std::vector<Tensor> inputs = test.inputs();
  const std::vector<BoundTensor> naive = evaluate(test.problem.graph(), inputs, {});
  std::vector<Tensor> outputs = values_of(naive);
  for (Int i = 0; i < outputs[1].size(); ++i)
    outputs[1].set(i, naive[1][i].value + naive[1][i].radius() / 4);
  const std::optional<Objection> objection = Oracle(test, inputs, {}).judge(outputs);
  ASSERT_TRUE(objection);
  EXPECT_EQ(objection->kind, Objection::Kind::errors_together);
}

TEST(Sieve, DoesNotMakeBoundsThatAcceptZerosInformative) {
  KernelCase test{
      .problem = stated("sum(x * y, -1)", "x: f32[M,N], y: f32[M,N]", {{"M", 64}, {"N", 800}})};
  test.fills = {{"x", Fill::reals(1, -1, 1)}, {"y", Fill::reals(2, -1, 1)}};
  const std::vector<Tensor> inputs = test.inputs();
  const Numerics coarse{.accumulates = DType::f16};
  const Oracle oracle(test, inputs, coarse);
  EXPECT_FALSE(oracle.judge(values_of(evaluate(test.problem.graph(), inputs, coarse))));
  EXPECT_FALSE(oracle.informative());
}

TEST(Sieve, NeedsLittleMemoryWhereOneAxisShrinksAndAnotherGrows) {
  for (const Pass pass : {Pass::inference, Pass::backward_data}) {
    KernelCase test{.problem = with_results({.op = Resample{Interpolation::linear, {1, 100'000}},
                                             .pass = pass,
                                             .operands = {{DType::f32, {1, 1, 100'000, 1}}}})};
    plan_values(test, ValueFamily::real, 5);
    const std::vector<Tensor> inputs = test.inputs();
    EXPECT_FALSE(
        Oracle(test, inputs, {}).judge(values_of(evaluate(test.problem.graph(), inputs, {}))));
  }
}

TEST(Sieve, KeepsARowThatMustBeNanFromBeingUnpredictable) {
  KernelCase test{.problem = stated("(x - mean(x, -1)) @ w", "x: f32[M,K], w: f32[K,N]",
                                    {{"M", 2}, {"K", 256}, {"N", 8}})};
  test.fills = {{"x", Fill::reals(1, -1, 1)}, {"w", Fill::reals(2, 0.5, 1)}};
  std::vector<Tensor> inputs = test.inputs();
  inputs[0].set(3, std::nan(""));
  const Numerics coarse{.accumulates = DType::bf16};
  std::vector<Tensor> outputs = values_of(evaluate(test.problem.graph(), inputs, coarse));
  ASSERT_TRUE(std::isnan(outputs[2].at(0)));
  outputs[2].set(0, 0);
  EXPECT_TRUE(Oracle(test, inputs, coarse).judge(outputs));
}

TEST(Parts, ComputeEachOperatorOnce) {
  std::string formula = "h = x;";
  for (Int shift = 1; shift <= 1024; shift *= 2)
    formula += fmt::format("h = h[{0}:] + h[:-{0}];", shift);
  const Problem problem = stated((formula + "h").c_str(), "x: f32[N]", {{"N", 4000}});
  const KernelGraph& graph = problem.graph();
  const Excerpt excerpt(graph, graph.body.results[0], {{7}, {1}});
  EXPECT_EQ(excerpt.part(graph.body.nodes[2]).result, (Box{{7}, {2047}}));
  EXPECT_EQ(excerpt.uses(graph.body.nodes[2]), 2);
}

TEST(Parts, OfAReshapeHoldTheSameElementsOnBothSides) {
  const std::vector<Shape> shapes{{24, 5}, {2, 3, 4, 5}, {1, 6, 1, 20}, {4, 6, 5, 1},
                                  {120},   {5, 24},      {2, 1, 60}};
  for (const Shape& from : shapes) {
    for (const Shape& to : shapes) {
      GraphBuilder builder;
      builder.apply(Reshape{to}, {builder.declare({DType::f32, from})});
      for (Int draw = 0; draw < 40; ++draw) {
        const Shape one(to.size(), 1);
        const Box wanted = enclosing({unflatten(to, mix(1, draw) % 120), one},
                                     {unflatten(to, mix(1 + draw % 4, draw) % 120), one});
        const NodePart part = part_of(builder.graph(), builder.graph().body.nodes[0], wanted);
        ASSERT_EQ(part.result.offsets_in(to), part.operands[0].offsets_in(from));
        ASSERT_EQ(enclosing(part.result, wanted), part.result);
        ASSERT_TRUE(wanted.size != one || part.result == wanted);
      }
    }
  }
}

}  // namespace
}  // namespace tensorcheck::fast
