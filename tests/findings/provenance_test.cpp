// Which inputs an element is said to rest on.

#include "properties/kernels/provenance.h"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <set>

#include "optimized/problem.h"
#include "properties/kernels/dependence.h"
#include "reference/formula/formula.h"
#include "reference/interpreter/kernel_bounds.h"
#include "reports/clues.h"

namespace tensorcheck {
namespace {

std::vector<Tensor> filled(const KernelGraph& graph, double value) {
  std::vector<Tensor> tensors;
  tensors.reserve(graph.arguments.size());
  for (const Argument& argument : graph.arguments)
    tensors.emplace_back(argument.type, std::vector(element_count(argument.type.shape), value));
  return tensors;
}

/// The reference decides: an input counts for an element if NaN in the one reaches the other.
void expect_terms_as_nan_spreads(const KernelOperator& op, const std::vector<Shape>& shapes) {
  Primitive primitive;
  std::visit([&](const auto& kind) { primitive.op = kind; }, op);
  for (const Shape& shape : shapes) primitive.operands.push_back({DType::f32, shape});
  primitive.derive_results();
  const KernelGraph graph = Problem(primitive).graph();
  const Shape& y = primitive.results[0].shape;
  std::vector<std::set<std::pair<Int, Int>>> reached(element_count(y));
  for (Int operand = 0; operand < std::ssize(shapes); ++operand) {
    for (Int i = 0; i < element_count(shapes[operand]); ++i) {
      std::vector<Tensor> inputs = filled(graph, 1);
      inputs[operand].set(i, std::numeric_limits<double>::quiet_NaN());
      const BoundTensor result = evaluate(graph, inputs, {})[shapes.size()];
      for (Int j = 0; j < result.size(); ++j) {
        if (std::isnan(result[j].value)) reached[j].emplace(operand, i);
      }
    }
  }
  for (Int j = 0; j < element_count(y); ++j) {
    std::set<std::pair<Int, Int>> named;
    for (const Terms& terms : terms_behind(op, shapes, y, unflatten(y, j))) {
      for (const auto& [operand, offsets] : terms) {
        for (const Int offset : offsets) named.emplace(operand, offset);
      }
    }
    ASSERT_EQ(named, reached[j]) << operator_name(op) << ", element " << j;
  }
}

TEST(Provenance, AnElementRestsOnWhatCanSpoilIt) {
  const Window window{{2, 2, 1, 2}, {1, 1, 0, 1}};
  expect_terms_as_nan_spreads(MatMul{.transpose_b = true}, {{2, 2, 3}, {1, 4, 3}, {1, 1, 4}});
  expect_terms_as_nan_spreads(InnerProduct(), {{2, 3, 2}, {4, 3, 2}, {4}});
  expect_terms_as_nan_spreads(Conv{window, 2}, {{1, 4, 5, 3}, {2, 2, 2, 2}, {2}});
  expect_terms_as_nan_spreads(Conv{window, 1, true}, {{1, 2, 3, 3}, {2, 2, 2, 2}});
  expect_terms_as_nan_spreads(Pool{PoolKind::average, {2, 2}, window}, {{1, 2, 5, 3}});
  expect_terms_as_nan_spreads(Pool{.kind = PoolKind::average, .adaptive = {3}}, {{1, 2, 7}});
  expect_terms_as_nan_spreads(Resample{Interpolation::nearest, {7}}, {{1, 2, 3}});
  expect_terms_as_nan_spreads(Resample{Interpolation::linear, {8}}, {{1, 2, 4}});
  expect_terms_as_nan_spreads(Softmax{1}, {{2, 3, 2}});
  expect_terms_as_nan_spreads(Reduce{ReduceKind::sum, {0, 2}}, {{2, 3, 2}});
  expect_terms_as_nan_spreads(Binary(), {{2, 1, 2}, {3, 1}});
  expect_terms_as_nan_spreads(Concat{1}, {{2, 1}, {2, 3}});
  for (const NormKind kind : {NormKind::layer, NormKind::batch, NormKind::group}) {
    const Normalization norm{kind, Statistics::internal, true, true, 1e-5, 2};
    expect_terms_as_nan_spreads(norm, norm.operand_shapes({2, 4, 3}));
  }
}

std::string traced(const KernelGraph& graph, const std::vector<Tensor>& inputs,
                   const Index& index) {
  return describe(provenance_of({graph.arguments.back().name, index}, graph, inputs));
}

TEST(Provenance, ALongSumShowsTheTermsThatAreNotZero) {
  const KernelGraph graph = Formula("a @ b", "a: f32[M, K], b: f32[K, N]")
                                .graph(NamedSizes{{"M", 2}, {"K", 1000}, {"N", 3}});
  std::vector<Tensor> inputs = filled(graph, 0);
  inputs[0] = filled(graph, 2)[0];
  inputs[1].set(777 * 3 + 2, 5);
  EXPECT_EQ(traced(graph, inputs, {1, 2}),
            "a[1, 777] = 2\nb[777, 2] = 5\nand others, which stand out less");
}

TEST(Provenance, ItFollowsStepsAndTakesOnlyTheBranchThatCounts) {
  const KernelGraph graph =
      Formula("where(c > 0, x.T[1:], y) * 2", "x: f32[N, 3], y: f32[2, N], c: f32[N]")
          .graph(NamedSizes{{"N", 4}});
  EXPECT_EQ(traced(graph, filled(graph, 1), {1, 3}), "x[3, 2] = 1\nc[3] = 1");
  EXPECT_EQ(traced(graph, filled(graph, -1), {1, 3}), "y[1, 3] = -1\nc[3] = -1");
}

TEST(Provenance, InAttentionItFindsTheKeyThatHasTheWeight) {
  const KernelGraph graph =
      Formula("softmax(q @ k.T, -1) @ v", "q: f32[T, D], k: f32[S, D], v: f32[S, D]")
          .graph(NamedSizes{{"T", 2}, {"S", 500}, {"D", 2}});
  std::vector<Tensor> inputs = filled(graph, 1);
  inputs[1].set(321 * 2 + 1, 9);
  EXPECT_THAT(traced(graph, inputs, {1, 0}), testing::AllOf(testing::HasSubstr("k[321, 1] = 9"),
                                                            testing::HasSubstr("v[321, 0] = 1")));
}

}  // namespace
}  // namespace tensorcheck
