// The vector kernels for programs must give the bounds of the naive kernels, bit for bit.

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <sstream>

#include "reference/fast/programs/program_interpreter.h"
#include "reference/fast/programs/vector_kernels.h"
#include "reference/kernels/graph_kernels.h"
#include "tests/oracle/on_vector_target.h"
#include "tests/oracle/operand_drawer.h"

namespace tensorcheck {
namespace {

struct DrawnOperator {
  Operator op;
  std::vector<Shape> shapes;
  bool may_accumulate = false;  ///< In another type than that of its result.
  std::optional<DType> result;
  bool of_integers = false;
};

std::string in_full(const Bound& bound) {
  std::ostringstream text;
  text << std::hexfloat << bound.value << " in [" << bound.low << ", " << bound.high << "], nan "
       << bound.nan << ", unpredictable " << bound.unpredictable;
  return text.str();
}

/// C leaves open which of two zeros fmax gives.
bool takes_maxima(const Operator& op) {
  const std::string function =
      kernel_if<Reduce>(op) != nullptr ? name(kernel_if<Reduce>(op)->kind) : operator_name(op);
  return function == "max" || function == "min" || function == "clip" || function == "relu" ||
         function == "pool";
}

testing::AssertionResult have_same_bits(const BoundsView& vectorized, const BoundTensor& naive,
                                        bool either_zero = false) {
  if (vectorized.type != naive.type) return testing::AssertionFailure() << "another type";
  const auto bits = [](double number) { return std::bit_cast<std::uint64_t>(number); };
  for (Int i = 0; i < naive.size(); ++i) {
    const Bound a = vectorized[i];
    const Bound& b = naive[i];
    const bool same_value = bits(a.value) == bits(b.value) || (either_zero && a.value == b.value) ||
                            (std::isnan(a.value) && std::isnan(b.value));
    if (!same_value || bits(a.low) != bits(b.low) || bits(a.high) != bits(b.high) ||
        a.nan != b.nan || a.unpredictable != b.unpredictable || a.integer != b.integer) {
      return testing::AssertionFailure()
             << "element " << i << " is " << in_full(a) << ", not " << in_full(b);
    }
  }
  return testing::AssertionSuccess();
}

void expect_naive_bounds(OperandDrawer& draw, const DrawnOperator& drawn) {
  const auto any_type = [&] {
    return drawn.of_integers ? draw.one_of({DType::s8, DType::s32, DType::s48, DType::s64})
                             : draw.float_type();
  };
  const DType type = any_type();
  const DType result = drawn.result.value_or(type);
  const Numerics numerics{
      .subnormals = draw.one_of(
          {Subnormals::kept, Subnormals::kept, Subnormals::may_flush, Subnormals::unspecified}),
      .accuracy = draw.one_of({Accuracy::tosa, Accuracy::library}),
      .non_finite = !draw.one_in(3),
      .integers_wrap = drawn.of_integers && draw.one_in(2)};
  const std::optional<DType> accumulator =
      drawn.may_accumulate && draw.one_in(3) ? std::optional(any_type()) : std::nullopt;
  std::vector<BoundTensor> operands;
  for (const Shape& shape : drawn.shapes) {
    const bool is_condition = kernel_if<Select>(drawn.op) != nullptr && operands.size() == 2;
    operands.push_back(draw.bounds({is_condition ? DType::boolean : type, shape}));
  }
  SCOPED_TRACE(operator_name(drawn.op) + " of " + to_string(operands[0].type) + " in " +
               name(accumulator.value_or(result)));
  Operands plain;
  for (const BoundTensor& operand : operands) plain.push_back(&operand);
  const BoundTensor naive = evaluate(drawn.op, plain, result, numerics, accumulator)[0];
  for (const std::int64_t target : vector_targets()) {
    const OnVectorTarget on(target);
    std::vector<StoredBounds> forms;
    forms.reserve(operands.size());
    std::vector<const StoredBounds*> pointers;
    pointers.reserve(operands.size());
    for (const BoundTensor& operand : operands)
      pointers.push_back(&forms.emplace_back(draw.in_any_form(operand)));
    const StoredBounds found =
        evaluate(drawn.op, pointers, result, {numerics, Kernels::vectorized}, accumulator)[0];
    ASSERT_EQ(found.packed() == nullptr, drawn.of_integers);
    ASSERT_TRUE(have_same_bits(found, naive, takes_maxima(drawn.op)));
    ASSERT_TRUE(have_same_bits(unpacked(found), naive, takes_maxima(drawn.op)));
    ASSERT_EQ(has_unpredictable(found), has_unpredictable(StoredBounds(naive)));
  }
}

void for_drawn_operators(Int cases, const std::function<DrawnOperator(OperandDrawer&)>& drawn) {
  if (const char* const factor = std::getenv("TENSORCHECK_TEST_FACTOR")) cases *= std::stoi(factor);
  for (Int seed = 0; seed < cases && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    OperandDrawer draw(seed);
    expect_naive_bounds(draw, drawn(draw));
  }
}

TEST(ProgramKernels, Unary) {
  for_drawn_operators(1000, [](OperandDrawer& draw) -> DrawnOperator {
    using enum UnaryFunction;
    const Unary op{draw.one_of({clip, clip, relu, negate, abs, square, exp, tanh, rsqrt, gelu_erf}),
                   draw.one_of({0.0, 0.0, -0.1, -infinity}), draw.one_of({0.0, 6.0, 0.3, infinity}),
                   draw.nan_mode()};
    return {op, {draw.shape()}, true};
  });
}

TEST(ProgramKernels, Binary) {
  for_drawn_operators(3000, [](OperandDrawer& draw) -> DrawnOperator {
    const auto function =
        static_cast<BinaryFunction>(draw.from(0, static_cast<Int>(BinaryFunction::pow)));
    const bool compares = function >= BinaryFunction::ge && function <= BinaryFunction::ne;
    const Shape shape = draw.shape();
    std::vector shapes{shape, draw.broadcasting_to(shape)};
    if (draw.one_in(3)) std::swap(shapes[0], shapes[1]);
    return {Binary{function, draw.nan_mode()}, shapes, true,
            compares && !draw.one_in(4) ? std::optional(DType::boolean) : std::nullopt};
  });
}

TEST(ProgramKernels, SelectAndCast) {
  for_drawn_operators(800, [](OperandDrawer& draw) -> DrawnOperator {
    const Shape shape = draw.shape();
    if (draw.one_in(2)) return {Cast{}, {shape}, false, draw.float_type()};
    return {Select{}, {draw.broadcasting_to(shape), draw.broadcasting_to(shape), shape}};
  });
}

TEST(ProgramKernels, BatchNormalization) {
  for_drawn_operators(600, [](OperandDrawer& draw) -> DrawnOperator {
    const Normalization norm{.scale = !draw.one_in(4),
                             .shift = !draw.one_in(4),
                             .epsilon = draw.one_of({0.0, 1e-3, 16.0}),
                             .rms = draw.one_in(8)};
    return {norm, norm.operand_shapes(joined({draw.from(1, 2)}, draw.shape())), true};
  });
}

TEST(ProgramKernels, Reductions) {
  for_drawn_operators(1000, [](OperandDrawer& draw) -> DrawnOperator {
    using enum ReduceKind;
    const Shape shape = draw.shape();
    Reduce op{.kind = draw.one_of({sum, mean, max, min}), .nan_mode = draw.nan_mode()};
    for (Int d = 0; d < rank(shape); ++d) {
      if (draw.one_in(2)) op.axes.push_back(d);
    }
    return {op, {shape}, op.kind == sum || op.kind == mean};
  });
}

TEST(ProgramKernels, MatrixProducts) {
  for_drawn_operators(800, [](OperandDrawer& draw) -> DrawnOperator {
    const Int depth = draw.from(1, 12);
    const Int columns = draw.from(1, 20);
    const Int rows = 64 / std::max(depth, columns) + draw.from(1, draw.one_in(8) ? 60 : 4);
    if (draw.one_in(5)) return {InnerProduct{}, {{rows, depth, 2}, {columns, depth, 2}, {columns}}};
    const MatMul op{draw.one_in(2), draw.one_in(2)};
    const Shape batch{draw.from(1, 2), draw.from(1, 3)};
    std::vector shapes{joined(draw.broadcasting_to(batch),
                              op.transpose_a ? Shape{depth, rows} : Shape{rows, depth}),
                       joined(draw.broadcasting_to(batch),
                              op.transpose_b ? Shape{columns, depth} : Shape{depth, columns})};
    if (draw.one_in(2)) shapes.push_back(draw.broadcasting_to({rows, columns}));
    return {op, shapes, true, {}, draw.one_in(6)};
  });
}

TEST(ProgramKernels, Convolutions) {
  for_drawn_operators(800, [](OperandDrawer& draw) -> DrawnOperator {
    const bool depthwise = draw.one_in(3);
    Conv conv{.groups = draw.from(1, depthwise ? 19 : 2), .transposed = draw.one_in(4)};
    const Int depth = depthwise ? 1 : draw.from(1, 5);
    Shape x{1, conv.groups * depth};
    Shape w{conv.groups * draw.from(1, depthwise ? 2 : 10), depth};
    for (Int axes = draw.from(1, 2); axes > 0; --axes) {
      conv.window.push_back({draw.from(1, 2), draw.from(1, 2), draw.from(-1, 2), draw.from(0, 2)});
      x.push_back(draw.from(6, 8));
      w.push_back(draw.from(1, 3));
    }
    x[0] = 64 / element_count(x) + 1;
    std::vector shapes{x, w};
    if (!draw.one_in(3)) shapes.push_back({w[0]});
    return {conv, shapes, true, {}, draw.one_in(6)};
  });
}

TEST(ProgramKernels, Pooling) {
  for_drawn_operators(500, [](OperandDrawer& draw) -> DrawnOperator {
    using enum PoolKind;
    Pool pool{.kind = draw.one_of({max, average, average_padded}),
              .ceil_mode = draw.one_in(3),
              .nan_mode = draw.nan_mode()};
    const bool adaptive = draw.one_in(5);
    Shape x{1, draw.from(1, draw.one_in(5) ? 40 : 6)};
    for (Int axes = draw.from(1, 2); axes > 0; --axes) {
      x.push_back(draw.from(5, 7));
      (adaptive ? pool.adaptive : pool.kernel).push_back(draw.from(1, 3));
      if (!adaptive)
        pool.window.push_back({draw.from(1, 3), draw.from(1, 2), draw.from(0, 2), draw.from(0, 2)});
    }
    x[0] = 64 / element_count(x) + 1;
    return {pool, {x}, pool.kind != max};
  });
}

TEST(ProgramKernels, Softmax) {
  for_drawn_operators(500, [](OperandDrawer& draw) -> DrawnOperator {
    const Shape x = draw.shape();
    return {Softmax{draw.from(0, rank(x) - 1)}, {x}, true};
  });
}

TEST(ProgramKernels, Movements) {
  for_drawn_operators(1000, [](OperandDrawer& draw) -> DrawnOperator {
    const Shape x = draw.shape();
    const Int axis = draw.from(0, rank(x) - 1);
    const auto for_each_size = [&](const std::function<Int(Int)>& function) {
      Shape numbers;
      for (const Int size : x) numbers.push_back(function(size));
      return numbers;
    };
    const auto padding = [&](Int) { return draw.from(0, 2); };
    switch (draw.from(0, 6)) {
      case 0: return {Transpose{draw.permutation(rank(x))}, {x}};
      case 1: return {Reshape{{x[axis], 1, -1}}, {x}};
      case 2: return {Reverse{axis}, {x}};
      case 3: return {Tile{for_each_size([&](Int) { return draw.from(1, 2); })}, {x}};
      case 4: return {Pad{for_each_size(padding), for_each_size(padding)}, {x, {1}}};
      case 5:
        return {Slice{for_each_size([&](Int size) { return draw.from(0, size / 2); }),
                      for_each_size([&](Int size) { return draw.from(1, (size + 1) / 2); })},
                {x}};
      default: return {Concat{axis}, {x, masked(x, ~(Int{1} << axis)), x}};
    }
  });
}

TEST(ProgramKernels, SettlingRoundsEachPredictableValue) {
  for (Int seed = 0; seed < 200; ++seed) {
    OperandDrawer draw(seed);
    const DType type = draw.float_type();
    BoundTensor tensor = draw.bounds({DType::f64, draw.shape()});
    const fast::PackedBounds before = fast::packed(tensor);
    for (Bound& element : tensor.elements) {
      if (!element.unpredictable) element = Bound::exactly(round_to(element.value, type));
    }
    for (const std::int64_t target : vector_targets()) {
      const OnVectorTarget on(target);
      ASSERT_TRUE(have_same_bits(StoredBounds(fast::settled(before, type)), tensor)) << seed;
    }
  }
}

TEST(ProgramKernels, SlackWidensEitherFormAlike) {
  for (Int seed = 0; seed < 100; ++seed) {
    OperandDrawer draw(seed);
    const BoundTensor tensor = draw.bounds({draw.float_type(), draw.shape()});
    const Slack slack{draw.one_of({0.0, 0x1p-149}), draw.one_of({0.0, 0x1p-24, 0.3})};
    StoredBounds naive(tensor);
    allow(slack, naive);
    for (const std::int64_t target : vector_targets()) {
      const OnVectorTarget on(target);
      StoredBounds vectorized(fast::packed(tensor));
      allow(slack, vectorized);
      ASSERT_TRUE(have_same_bits(vectorized, *naive.plain())) << seed;
    }
  }
}

TEST(ProgramKernels, TensorsArePackedExactly) {
  for (Int seed = 0; seed < 100; ++seed) {
    OperandDrawer draw(seed);
    const Tensor tensor =
        draw.bounds({draw.one_in(5) ? DType::boolean : draw.float_type(), draw.shape()}).values();
    ASSERT_TRUE(have_same_bits(StoredBounds(fast::packed(tensor)), BoundTensor(tensor))) << seed;
  }
}

TEST(ProgramKernels, IdenticalBoundsAreToldFromOthersInAnyForm) {
  for (Int seed = 0; seed < 300; ++seed) {
    OperandDrawer draw(seed);
    BoundTensor tensor = draw.bounds({DType::f32, joined({3}, draw.shape())});
    const StoredBounds before = draw.in_any_form(tensor);
    ASSERT_TRUE(identical(before, draw.in_any_form(tensor))) << seed;
    Bound& element = tensor[draw.from(0, tensor.size() - 1)];
    if (draw.one_in(2)) {
      element.nan = !element.nan;
    } else {
      double& number = *draw.one_of({&element.value, &element.low, &element.high});
      number = -number;
    }
    ASSERT_FALSE(identical(before, draw.in_any_form(tensor))) << seed;
  }
}

}  // namespace
}  // namespace tensorcheck
