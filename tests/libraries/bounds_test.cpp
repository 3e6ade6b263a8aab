// The allowances that ggml's contract rests on.

#include <gtest/gtest.h>

#include "reference/formula/formula.h"
#include "reference/interpreter/kernel_bounds.h"

namespace tensorcheck {
namespace {

Bound first_bound(const Formula& formula, const std::vector<std::vector<double>>& elements,
                  const Numerics& numerics = {}) {
  const KernelGraph graph = formula.graph(NamedSizes());
  std::vector<Tensor> tensors(graph.arguments.size());
  for (std::size_t i = 0; i < elements.size(); ++i)
    tensors[i] = Tensor(graph.arguments[i].type, elements[i]);
  return evaluate(graph, tensors, numerics).back()[0];
}

TEST(WideScores, LeaveOnlyTheWeightedSumToTheNarrowAccumulator) {
  const Formula attention("softmax(q @ k.T, -1) @ v", "q: f32[1, 64], k: f32[2, 64], v: f32[2, 1]");
  const auto radius = [&](const Numerics& numerics) {
    return first_bound(attention, {std::vector(64, 0.3), std::vector(128, 0.7), {1, -1}}, numerics)
        .radius();
  };
  EXPECT_GT(radius({.accumulates = DType::f16}), 0.1);
  const double wide = radius({.accumulates = DType::f16, .wide_scores = true});
  EXPECT_GT(wide, 2 * 0x1p-11);
  EXPECT_LT(wide, 16 * 0x1p-11);
}

TEST(NarrowFactor, MayOverflowInALesserTermOfTheOtherSign) {
  const Formula sum("a + f16(b * b) * c", "a: f32, b: f32, c: f32");
  EXPECT_TRUE(first_bound(sum, {{4e6}, {300}, {-1e-3}}).contains(-infinity));
}

}  // namespace
}  // namespace tensorcheck
