// Shapes that take many tiles or parts, which drawn cases seldom have.

#include <gtest/gtest.h>

#include <algorithm>

#include "properties/kernels/oracle.h"
#include "properties/kernels/value_plan.h"
#include "reference/fast/expectation.h"
#include "reference/fast/operator_part.h"
#include "reference/fast/projection.h"
#include "tests/kernels/primitives.h"
#include "tests/oracle/same_bounds.h"

namespace tensorcheck::fast {
namespace {

KernelCase case_of(PrimitiveOperator op, const std::vector<Shape>& shapes, Pass pass) {
  Primitive primitive{.op = std::move(op), .pass = pass};
  for (const Shape& shape : shapes) primitive.operands.push_back({DType::f32, shape});
  if (pass == Pass::backward_data) primitive.operands.resize(2);
  return {.problem = with_results(primitive)};
}

/// In each pass, some have several tiles each way, several blocks of channels, or more taps than a
/// block holds. Windows are cropped, lie wholly in the padding, and skip cells.
std::vector<KernelCase> cases_of_many_tiles() {
  std::vector<KernelCase> cases;
  for (const Pass pass : {Pass::training, Pass::backward_data, Pass::backward_weights}) {
    for (const bool transposed : {false, true}) {
      const auto add = [&](const Window& window, Int groups, const Shape& x, const Shape& w) {
        cases.push_back(case_of(Conv{window, groups, transposed}, {x, w, {w[0]}}, pass));
      };
      add({{2, 1, 4, -1}, {1, 3, -2, 5}}, 2, {3, 4, 13, 17}, {6, 2, 3, 2});
      add({{1, 1, 20, 3}}, 1, {2, 2, 290}, {3, 2, 270});
      add({{7, 2, 1, 1}}, 270, {2, 270, 9}, {540, 1, 2});
      add({{1, 1, 0, 1}}, 1, {1, 260, 2}, {258, 260, 2});
    }
    cases.push_back(case_of(InnerProduct(), {{258, 3, 1}, {260, 3, 1}, {260}}, pass));
    cases.push_back(case_of(InnerProduct(), {{2, 130, 2}, {258, 130, 2}, {258}}, pass));
  }
  for (const bool transposed : {false, true}) {
    const auto add = [&](Shape a, Shape b, const Shape& bias) {
      if (transposed) {
        std::swap(a[a.size() - 2], a.back());
        std::swap(b[b.size() - 2], b.back());
      }
      cases.push_back(case_of(MatMul{transposed, transposed}, {a, b, bias}, Pass::inference));
    };
    add({40, 1, 7, 2}, {30, 2, 9}, {30, 1, 9});
    add({1100, 1, 2}, {1100, 2, 1}, {1});
    add({1, 300}, {2, 300, 600}, {2, 1, 1});
  }
  return cases;
}

TEST(ShortCuts, AgreeWithTheNaiveKernelsOverManyTiles) {
  Int index = 0;
  for (KernelCase test : cases_of_many_tiles()) {
    for (const ValueFamily family :
         {ValueFamily::exact, ++index % 4 == 0 ? ValueFamily::special : ValueFamily::real}) {
      const Numerics& numerics = contracts[index % 3];
      plan_values(test, family, index, numerics);
      SCOPED_TRACE(describe(test));
      const std::vector<Tensor> inputs = test.inputs();
      const Call call{test.problem.graph(), inputs, numerics};
      const std::vector<BoundTensor> naive = evaluate(test.problem.graph(), inputs, numerics);
      Expectation expectation(call, {.together = true, .keeps = true});
      expect_same_bounds(expectation.whole(), naive);
      if (family == ValueFamily::special) continue;
      const std::vector<Tensor> right = values_of(naive);
      EXPECT_TRUE(expectation.clears(right));
      for (const Product& product : products_of(call)) {
        const Int argument = product.contraction.output;
        EXPECT_EQ(projection_confirms(product, right[argument]), family == ValueFamily::exact);
        const Int i = mix(4, index) % right[argument].size();
        std::vector<Tensor> outputs = right;
        outputs[argument].set(i, right[argument].at(i) + 1);
        EXPECT_FALSE(expectation.clears(outputs));
        const std::optional<Objection> objection = Oracle(test, inputs, numerics).judge(outputs);
        ASSERT_TRUE(objection);
        EXPECT_EQ(flat_index(right[argument].shape(), objection->mismatch->index), i);
      }
    }
  }
}

TEST(Parts, AroundAnElementOfAConvolutionGiveItsValue) {
  for (KernelCase test : cases_of_many_tiles()) {
    if (!std::holds_alternative<Conv>(test.problem.primitive().op)) continue;
    plan_values(test, ValueFamily::exact, 1);
    SCOPED_TRACE(describe(test));
    const std::vector<Tensor> inputs = test.inputs();
    const Numerics numerics;
    const Int argument = test.problem.graph().main_output();
    const BoundTensor whole = evaluate(test.problem.graph(), inputs, numerics)[argument];
    for (Int draw = 0; draw < 50; ++draw) {
      const Index place = unflatten(whole.shape(), mix(5, draw) % whole.size());
      const Piece piece = evaluate_box({test.problem.graph(), inputs, numerics},
                                       box_around(test.problem.graph(), argument, place))
                              .at(0);
      ASSERT_LE(piece.bounds.size(), 6);
      const std::vector<Int> offsets = piece.box.offsets_in(whole.shape());
      ASSERT_EQ(std::ranges::count(offsets, flat_index(whole.shape(), place)), 1);
      for (Int i = 0; i < piece.bounds.size(); ++i)
        ASSERT_EQ(piece.bounds[i].value, whole[offsets[i]].value);
    }
  }
}

TEST(Parts, OfAConvolutionReadOnlyWhatTheirWindowsReach) {
  GraphBuilder builder;
  builder.apply(Conv{Window(3, {2, 1, 1, 1})}, {builder.declare({DType::f32, {1, 8, 99, 99, 99}}),
                                                builder.declare({DType::f32, {8, 8, 3, 3, 3}})});
  const Graph& graph = builder.graph();
  const Box source =
      part_of(graph, graph.body.nodes[0], {{0, 5, 0, 20, 49}, Shape(5, 1)}).operands[0];
  EXPECT_EQ(source.start, (Index{0, 0, 0, 39, 97}));
  EXPECT_EQ(source.size, (Shape{1, 8, 2, 3, 2}));
}

TEST(Parts, OfANormalizationOfOneImageAreSmall) {
  using enum Statistics;
  for (const Normalization& norm :
       {Normalization{.kind = NormKind::group, .statistics = returned, .scale = true, .groups = 3},
        Normalization{.kind = NormKind::group, .statistics = given, .shift = true, .groups = 2},
        Normalization{.kind = NormKind::batch, .statistics = given, .scale = true},
        Normalization{.kind = NormKind::layer, .statistics = given, .scale = true, .rms = true}}) {
    const Shape x = norm.statistics == given ? Shape{1, 2, 20'000} : Shape{1, 6, 7000};
    KernelCase test = case_of(norm, norm.operand_shapes(x), Pass::training);
    plan_values(test, ValueFamily::real, 1);
    SCOPED_TRACE(describe(test));
    for (const auto& [argument, box] : independent_boxes(test.problem.graph()))
      EXPECT_LE(element_count(box.size), 1 << 14);
    const std::vector<Tensor> inputs = test.inputs();
    const Numerics numerics;
    expect_same_bounds(Expectation({test.problem.graph(), inputs, numerics}, {}).whole(),
                       evaluate(test.problem.graph(), inputs, numerics));
  }
}

}  // namespace
}  // namespace tensorcheck::fast
