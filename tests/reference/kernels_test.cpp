// Known answers, worked out by hand from each operator's definition.

#include "reference/kernels/kernels.h"

#include <gtest/gtest.h>

#include "optimized/problem.h"
#include "properties/values/fill.h"
#include "reference/interpreter/kernel_bounds.h"

namespace tensorcheck {
namespace {

using Values = std::vector<double>;
const Arithmetic in_f32(DType::f32, {});

BoundTensor tensor(const Shape& shape, const Values& values) {
  return BoundTensor(Tensor({DType::f32, shape}, values));
}

Values run(const KernelOperator& op, const std::vector<BoundTensor>& inputs) {
  Operands operands;
  for (const BoundTensor& input : inputs) operands.push_back(&input);
  return evaluate(op, operands, in_f32)[0].values().values();
}

TEST(Reduce, AProductOfIntegersIsJudgedWhileItFitsTheAccumulator) {
  Primitive problem{.op = Reduce{.kind = ReduceKind::product, .axes = {1}},
                    .operands = {{DType::s8, {2, 5}}}};
  problem.derive_results();
  const Tensor x({DType::s8, {2, 5}}, {64, 64, 64, 64, 64, 127, 64, 64, 64, -128});
  const BoundTensor y =
      evaluate(Problem(problem).graph(), {x, Tensor()}, {.integers_wrap = false})[1];
  EXPECT_TRUE(y[0].definite());
  EXPECT_EQ(y[0].value, 0x1p30);
  EXPECT_TRUE(y[1].unpredictable);
}

TEST(Conv, CorrelatesWithStrideDilationUnevenPaddingAndBias) {
  const Conv conv{{{.stride = 2, .dilation = 2, .pad_before = 1, .pad_after = 2}}};
  // The windows are cells {-1, 1}, {1, 3} and {3, 5}.
  EXPECT_EQ(run(conv, {tensor({1, 1, 5}, {1, 2, 3, 4, 5}), tensor({1, 1, 2}, {10, 1}),
                       tensor({1}, {100})}),
            (Values{102, 124, 140}));
}

TEST(Conv, KeepsGroupsAndAxesApart) {
  EXPECT_EQ(
      run(Conv{{{}}, 2}, {tensor({1, 4, 1}, {1, 2, 3, 4}), tensor({2, 2, 1}, {1, 10, 100, 1000})}),
      (Values{21, 4300}));
  EXPECT_EQ(run(Conv{{{}, {.stride = 2}}},
                {tensor({1, 1, 2, 3}, {1, 2, 3, 4, 5, 6}), tensor({1, 1, 2, 1}, {10, 1})}),
            (Values{14, 36}));
}

TEST(Conv, TransposedScattersAndCrops) {
  const Conv deconv{{{.stride = 2, .pad_before = 1, .pad_after = -1}}, 1, true};
  EXPECT_EQ(run(deconv, {tensor({1, 1, 2}, {1, 10}), tensor({1, 1, 3}, {1, 2, 3})}),
            (Values{2, 13, 20, 30, 0}));
}

TEST(Pool, CountsPaddingOnlyWhenAsked) {
  const BoundTensor x = tensor({1, 1, 4}, {-2, -4, -6, -12});
  const Window window{{.stride = 2, .pad_before = 1}};
  EXPECT_EQ(run(Pool{PoolKind::max, {2}, window}, {x}), (Values{-2, -4}));
  EXPECT_EQ(run(Pool{PoolKind::average, {2}, window}, {x}), (Values{-2, -5}));
  // Ceil mode adds a window whose overhang is not padding.
  EXPECT_EQ(run(Pool{PoolKind::average_padded, {2}, window, true}, {x}), (Values{-1, -5, -12}));
}

TEST(Pool, AdaptiveWindowsOverlap) {
  const BoundTensor x = tensor({1, 1, 5}, {1, 2, 6, 10, 11});
  EXPECT_EQ(run(Pool{.kind = PoolKind::average, .adaptive = {2}}, {x}), (Values{3, 9}));
  EXPECT_EQ(run(Pool{.kind = PoolKind::average, .adaptive = {1}}, {x}), (Values{6}));
}

TEST(MatMul, TransposesAndBroadcasts) {
  const BoundTensor a = tensor({2, 2}, {1, 2, 3, 4});
  const BoundTensor b = tensor({2, 2, 1}, {1, 10, 100, 1000});
  EXPECT_EQ(run(MatMul(), {a, b}), (Values{21, 43, 2100, 4300}));
  EXPECT_EQ(run(MatMul{.transpose_a = true}, {a, b}), (Values{31, 42, 3100, 4200}));
  EXPECT_EQ(run(InnerProduct(), {tensor({1, 2}, {1, 10}), a, tensor({2}, {100, 200})}),
            (Values{121, 243}));
}

TEST(Reduce, HasEveryKind) {
  const BoundTensor x = tensor({2, 2}, {3, -4, 1, 2});
  const std::vector<std::pair<Reduce, Values>> answers{
      {{ReduceKind::sum, {0}}, {4, -2}},
      {{ReduceKind::mean, {1}}, {-0.5, 1.5}},
      {{ReduceKind::product, {0, 1}}, {-24}},
      {{ReduceKind::max, {1}}, {3, 2}},
      {{ReduceKind::min, {0}}, {1, -4}},
      {{ReduceKind::norm_max, {1}, 2, 9}, {5, 3}},
      {{ReduceKind::norm_sum, {1}, 2, 11}, {6, 4}},
      {{ReduceKind::power_max, {1}, 1, 4}, {7, 4}},
      {{ReduceKind::power_sum, {1}, 3, 1}, {92, 10}}};
  for (const auto& [op, expected] : answers) EXPECT_EQ(run(op, {x}), expected) << name(op.kind);
}

TEST(Normalization, MayFuseAScaleThatOverflowsIntoAnInfiniteShift) {
  const BoundTensor x = tensor({1, 1}, {8});
  const BoundTensor scale = tensor({1}, {0x1p127});
  const BoundTensor shift = tensor({1}, {-infinity});
  const BoundTensor mean = tensor({1}, {0});
  const BoundTensor variance = tensor({1}, {0.125});
  const Normalization norm{NormKind::batch, Statistics::given, true, true, 0};
  const Bound y = evaluate(norm, {&x, &scale, &shift, &mean, &variance}, in_f32)[0][0];
  EXPECT_TRUE(y.nan && y.contains(-infinity));
  EXPECT_FALSE(y.contains(0));
}

TEST(Normalization, UsesTheBiasedVarianceOfEachPopulation) {
  const BoundTensor x = tensor({2, 2, 1}, {0, 2, 6, 8});
  // The variances are 9 by channel and 1 by row.
  EXPECT_EQ(run(Normalization{NormKind::batch, Statistics::internal, false, false, 7}, {x}),
            (Values{-0.75, -0.75, 0.75, 0.75}));
  EXPECT_EQ(run(Normalization{NormKind::group, Statistics::internal, false, false, 3}, {x}),
            (Values{-0.5, 0.5, -0.5, 0.5}));
  EXPECT_EQ(run(Normalization{NormKind::layer, Statistics::given, true, true, 1},
                {tensor({1, 2}, {5, 9}), tensor({2}, {1, 10}), tensor({2}, {100, 200}),
                 tensor({1}, {1}), tensor({1}, {3})}),
            (Values{102, 240}));
}

TEST(Softmax, DoesNotOverflow) {
  EXPECT_EQ(run(Softmax{0}, {tensor({2, 2}, {1000, 0, 1000, -1000})}), (Values{0.5, 1, 0.5, 0}));
  EXPECT_EQ(run(Softmax{1, true}, {tensor({1, 2}, {0, -1000})}), (Values{0, -1000}));
}

TEST(LocalResponse, DividesByTheWholeNeighbourhoodAtAnEdgeToo) {
  const Values x{1, 2, 3};
  // The sums of squares are 5, 14 and 13.
  const Values expected{1.0F / 8, 2.0F / 17, 3.0F / 16};
  EXPECT_EQ(run(LocalResponse{Neighbourhood::across, 3, 3, 1, 3}, {tensor({1, 3, 1, 1}, x)}),
            expected);
  EXPECT_EQ(run(LocalResponse{Neighbourhood::within, 3, 9, 1, 3}, {tensor({1, 1, 3, 1}, x)}),
            expected);
}

TEST(Shuffle, TakesOneElementOfEachGroupInTurn) {
  EXPECT_EQ(run(Shuffle{1, 2}, {tensor({1, 6}, {0, 1, 2, 3, 4, 5})}), (Values{0, 3, 1, 4, 2, 5}));
}

TEST(Resample, AlignsCellCentres) {
  const BoundTensor x = tensor({1, 1, 2}, {0, 8});
  EXPECT_EQ(run(Resample{Interpolation::linear, {4}}, {x}), (Values{0, 2, 6, 8}));
  EXPECT_EQ(run(Resample{Interpolation::nearest, {4}}, {x}), (Values{0, 0, 8, 8}));
}

TEST(Elementwise, BroadcastsSelectsAndJoins) {
  const BoundTensor column = tensor({2, 1}, {10, 20});
  EXPECT_EQ(run(Binary{BinaryFunction::sub}, {column, tensor({2}, {1, 2})}),
            (Values{9, 8, 19, 18}));
  EXPECT_EQ(run(Select(), {column, tensor({}, {7}), tensor({2}, {0, 3})}), (Values{7, 10, 7, 20}));
  EXPECT_EQ(run(Concat{1}, {column, tensor({2, 2}, {1, 2, 3, 4})}), (Values{10, 1, 2, 20, 3, 4}));
  EXPECT_EQ(run(WeightedSum{{2, -0.5}}, {column, column}), (Values{15, 30}));
}

TEST(Fused, AppliesEachStepInOneDnnsOrder) {
  Primitive problem{.op = MatMul(),
                    .operands = {{DType::u8, {1, 2}, {}, {{0.5}}, {{1}}},
                                 {DType::s8, {2, 2}, {}, {{2, 4}, 0b10}},
                                 {DType::f32, {1, 2}}},
                    .results = {{DType::s8, {1, 2}, {}, {{0.5}}, {{3}}}},
                    .post_ops = {SumPostOp{2, 1}, Unary{UnaryFunction::relu, 0.5}}};
  const std::vector<Tensor> inputs{{{DType::u8, {1, 2}}, {3, 4}},
                                   {{DType::s8, {2, 2}}, {1, 20, -6, 1}},
                                   {{DType::f32, {1, 2}}, {2, 5}},
                                   {{DType::s8, {1, 2}}, {3, 0}}};
  // (2, 3) w = (-16, 43); scaled (-16, 86); bias (-14, 91); sum (-10, 89); relu (-5, 89); over 0.5
  // and plus 3 gives (-7, 181), which saturates.
  const BoundTensor y = evaluate(Problem(problem).graph(), inputs, {})[3];
  EXPECT_EQ(y.values().values(), (Values{-7, 127}));
  EXPECT_TRUE(y[0].definite());
}

TEST(Fused, ClaimsNothingWhereAScaleMayOverflowAFactor) {
  Primitive problem{.op = MatMul(),
                    .operands = {{DType::f32, {2, 1}}, {DType::f32, {1, 1}, {}, {{2}}}}};
  problem.derive_results();
  const BoundTensor y =
      evaluate(Problem(problem).graph(),
               {{{DType::f32, {2, 1}}, {3e38, 3}}, {{DType::f32, {1, 1}}, {0.25}}, {}}, {})[2];
  EXPECT_TRUE(y[0].unpredictable);
  EXPECT_TRUE(y[1].definite() && y[1].value == 1.5);
}

double inner(const BoundTensor& a, const BoundTensor& b) {
  double total = 0;
  for (Int i = 0; i < a.size(); ++i) total += a[i].value * b[i].value;
  return total;
}

/// <op(x, w), dy> = <x, backward_data(dy, w)> = <w, backward_weights(dy, x)>, exactly on integers.
template <class Op>
void expect_adjoint(const Op& op, const Shape& x_shape, const Shape& w_shape) {
  const auto drawn = [](std::uint64_t seed, const Shape& shape) {
    return BoundTensor(materialize(Fill::integers(seed, -9, 9), {DType::f32, shape}));
  };
  const BoundTensor x = drawn(1, x_shape);
  const BoundTensor w = drawn(2, w_shape);
  const BoundTensor y = evaluate(op, {&x, &w}, in_f32)[0];
  const BoundTensor dy = drawn(3, y.shape());
  BoundTensor dx(x.type);
  BoundTensor dw(w.type);
  backward_data(op, dy, w, in_f32, dx);
  backward_weights(op, dy, x, in_f32, dw);
  ASSERT_NE(inner(y, dy), 0);
  EXPECT_EQ(inner(x, dx), inner(y, dy));
  EXPECT_EQ(inner(w, dw), inner(y, dy));
}

TEST(Backward, IsTheAdjointOfForward) {
  const Window window{{2, 1, 1, 0}, {1, 2, 3, 2}, {3, 1, 0, -1}};
  for (const bool transposed : {false, true}) {
    for (const Int groups : {1, 2, 6}) {
      for (Int axes = 1; axes <= 3; ++axes) {
        expect_adjoint(Conv{Window(window.begin(), window.begin() + axes), groups, transposed},
                       dims({2, 6, 7, 5, 6}, 0, axes + 2),
                       dims({12, 6 / groups, 3, 2, 2}, 0, axes + 2));
      }
    }
  }
  expect_adjoint(InnerProduct(), {3, 4, 2}, {5, 4, 2});
}

}  // namespace
}  // namespace tensorcheck
