// The vector kernels for programs must give the bounds of the naive kernels, bit for bit.

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <sstream>

#include "properties/values/fill.h"
#include "reference/fast/programs/stored_bounds.h"
#include "reference/fast/programs/vector_kernels.h"
#include "reference/kernels/graph_kernels.h"
#include "tests/oracle/on_vector_target.h"

namespace tensorcheck {
namespace {

struct DrawnOperator {
  Operator op;
  std::vector<Shape> shapes;
  bool may_accumulate = false;  ///< In another type than that of its result.
  std::optional<DType> result;
};

class OperandDrawer {
 public:
  explicit OperandDrawer(std::uint64_t seed) : state_(seed) {}

  Int from(Int low, Int high) {
    return low + static_cast<Int>((state_ = mix(state_, 1)) % (high - low + 1));
  }
  bool one_in(Int n) { return from(1, n) == 1; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[from(0, std::ssize(choices) - 1)];
  }
  DType float_type() {
    return one_of({DType::f32, DType::f32, DType::f64, DType::f16, DType::bf16});
  }
  NanMode nan_mode() { return one_of({NanMode::propagate, NanMode::ignore}); }

  /// With enough elements for the vector kernels.
  Shape shape() {
    Shape sizes(from(1, 4));
    for (Int& size : sizes) size = from(1, 7);
    while (element_count(sizes) < 64) sizes[from(0, rank(sizes) - 1)] += from(1, 9);
    return sizes;
  }
  Shape broadcasting_to(const Shape& shape) {
    return one_in(2) ? shape : dims(masked(shape, from(0, 15)), from(0, rank(shape)), rank(shape));
  }
  std::vector<Int> permutation(Int count) {
    std::vector<Int> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (Int i = 1; i < count; ++i) std::swap(order[i], order[from(0, i)]);
    return order;
  }

  BoundTensor bounds(const TensorType& type) {
    BoundTensor tensor(type);
    const bool integers = one_in(3);
    const Int intervals = one_of<Int>({0, 0, 1, 20});
    const Int specials = one_of<Int>({0, 0, 0, 1, 3, 50});
    // Some have one kind of special element alone, as most tensors of a deep graph do.
    const std::optional<Bound> only =
        is_float(type.dtype) && one_in(2) ? std::optional(special(type.dtype)) : std::nullopt;
    for (Bound& element : tensor.elements) {
      if (type.dtype == DType::boolean) {
        element = Bound::exactly_integer(from(0, 1));
        if (intervals > 0 && one_in(3)) element.include(1 - element.value);
        if (specials > 0 && one_in(specials)) element = unpredictable(element);
      } else if (specials > 0 && one_in(specials)) {
        element = only ? *only : special(type.dtype);
      } else {
        element = Bound::exactly(integers ? static_cast<double>(from(-4, 4)) : real(type.dtype));
        if (intervals > 0 && one_in(intervals)) element = blurred(element);
      }
    }
    return tensor;
  }

  /// As a view whose dimensions lie in memory in any order.
  StoredBounds in_any_form(const BoundTensor& tensor) {
    if (one_in(8)) return StoredBounds(tensor);
    const std::vector<Int> order = permutation(rank(tensor.shape()));
    std::vector<Int> back(order.size());
    for (Int d = 0; d < std::ssize(order); ++d) back[order[d]] = d;
    return StoredBounds(fast::packed(tensor).transposed(order).dense().transposed(back));
  }

 private:
  double real(DType type) {
    const auto significand = static_cast<double>(from(-(Int{1} << 52), Int{1} << 52));
    return round_to(std::ldexp(significand, static_cast<int>(from(-56, -48))), type);
  }

  Bound blurred(Bound bound) {
    bound.low -= std::ldexp(std::abs(real(DType::f64)), -one_of({0, 10, 24, 2000}));
    bound.high += std::ldexp(std::abs(real(DType::f64)), -one_of({0, 10, 24, 2000}));
    return bound;
  }

  double edge(DType type) {
    const FloatFormat& format = float_format(type);
    return one_of({1, -1}) *
           one_of({0.0, 0.0, 1.0, 6.0, ulp(0, type), format.min_normal, format.min_normal / 2,
                   format.max_finite, format.max_finite / 2,
                   round_to(std::sqrt(format.max_finite), type), infinity});
  }

  Bound special(DType type) {
    if (one_in(4)) {
      // What the bounds of a deep graph grow to.
      Bound wide = Bound::exactly(real(type));
      wide.include(one_of({infinity, -infinity}));
      wide.include(one_of({infinity, -infinity, 0.0}));
      return one_in(3) ? unpredictable(wide) : wide;
    }
    Bound bound = Bound::exactly(one_in(5) ? std::nan("") : edge(type));
    if (one_in(3)) bound.include(edge(type));
    if (one_in(6)) bound.include(edge(type));
    bound.nan = bound.nan || one_in(8);
    if (one_in(12)) bound.nan = bound.unpredictable = true;
    return one_in(8) ? unpredictable(bound) : bound;
  }

  std::uint64_t state_;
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
  return function == "max" || function == "min" || function == "clip" || function == "relu";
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
  const DType type = draw.float_type();
  const DType result = drawn.result.value_or(type);
  const Numerics numerics{
      .subnormals = draw.one_of(
          {Subnormals::kept, Subnormals::kept, Subnormals::may_flush, Subnormals::unspecified}),
      .accuracy = draw.one_of({Accuracy::tosa, Accuracy::library}),
      .non_finite = !draw.one_in(3)};
  const std::optional<DType> accumulator =
      drawn.may_accumulate && draw.one_in(3) ? std::optional(draw.float_type()) : std::nullopt;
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
    ASSERT_NE(found.packed(), nullptr);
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
    Reduce op{.kind = draw.one_of({sum, sum, max, min}), .nan_mode = draw.nan_mode()};
    for (Int d = 0; d < rank(shape); ++d) {
      if (draw.one_in(2)) op.axes.push_back(d);
    }
    return {op, {shape}, op.kind == sum};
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
    return {op, shapes, true};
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
    if (draw.one_in(3)) return {conv, {x, w}, true};
    return {conv, {x, w, {w[0]}}, true};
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
