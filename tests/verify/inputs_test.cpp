#include "properties/verify/inputs.h"

#include <gtest/gtest.h>

#include <set>

namespace tensorcheck {
namespace {

TEST(DynamicSizes, IncludeWhatARowAndAColumnBroadcastTo) {
  const Module module(Source{R"(
func.func @f(%x: tensor<?x?xf32>, %u: tensor<300x1xf32>, %v: tensor<1x300xf32>) -> tensor<?x?xf32> {
  %a = tosa.add %x, %u : (tensor<?x?xf32>, tensor<300x1xf32>) -> tensor<?x?xf32>
  %b = tosa.add %a, %v : (tensor<?x?xf32>, tensor<1x300xf32>) -> tensor<?x?xf32>
  return %b : tensor<?x?xf32>
})"});
  const Function function = functions_of(module)[0];
  std::set<Shape> shapes;
  for (const Graph& graph : draw_instances(function, function.signature(), 1, 8))
    shapes.insert(graph.argument_shapes()[0]);
  EXPECT_EQ(shapes, (std::set<Shape>{{1, 1}, {1, 300}, {300, 1}, {300, 300}}));
}

}  // namespace
}  // namespace tensorcheck
