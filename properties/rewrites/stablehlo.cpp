#include <fmt/format.h>

#include <array>
#include <cmath>
#include <limits>

#include "properties/rewrites/patterns.h"

namespace tensorcheck::rewrites {
namespace {

Shape small_shape(Sketch& sketch) {
  Shape shape(sketch.between(1, 3));
  for (Int& size : shape) size = sketch.between(1, 4);
  return shape;
}

std::string array(const std::vector<Int>& entries) {
  return fmt::format("array<i64{}{}>", entries.empty() ? "" : ": ", fmt::join(entries, ", "));
}

/// Of f32 or i32, as `element` says.
Value constant(Sketch& sketch, const Shape& shape, const std::string& element,
               bool nonzero = false) {
  return sketch.constant("stablehlo.constant",
                         element == "f32"
                             ? sketch.numbers(shape, nonzero)
                             : sketch.integers({DType::s32, shape}, nonzero ? 1 : -5, 5));
}

Value operand_for(Sketch& sketch, const Value& x, const Shape& shape, bool nonzero = false) {
  return sketch.percent(15) ? sketch.argument(shape, x.element)
                            : constant(sketch, shape, x.element, nonzero);
}

Value apply(Sketch& sketch, const std::string& name, const std::vector<Value>& operands,
            const std::string& attributes, const Shape& shape) {
  return sketch.op("stablehlo." + name, operands, attributes, shape, operands.back().element);
}

Value unary(Sketch& sketch, const Value& x) {
  const char* const name =
      x.element == "f32" ? sketch.one_of({"negate", "abs", "tanh", "logistic", "sine", "cosine"})
                         : sketch.one_of({"negate", "abs", "sign", "not"});
  return apply(sketch, name, {x}, "", x.shape);
}

Value binary(Sketch& sketch, const Value& x) {
  const char* const name =
      x.element == "i32" && sketch.percent(40)
          ? sketch.one_of({"and", "or", "xor", "remainder"})
          : sketch.one_of({"add", "subtract", "multiply", "maximum", "minimum", "divide"});
  const bool divides = name == std::string_view("divide") || name == std::string_view("remainder");
  return apply(
      sketch, name,
      {x, divides ? constant(sketch, x.shape, x.element, true) : operand_for(sketch, x, x.shape)},
      "", x.shape);
}

Value select(Sketch& sketch, const Value& x) {
  const Value other = operand_for(sketch, x, x.shape);
  const Value predicate =
      sketch.op("stablehlo.compare", {x, other},
                fmt::format("comparison_direction = #stablehlo<comparison_direction {}>",
                            sketch.one_of({"GT", "GE", "LT", "LE"})),
                x.shape, "i1");
  return apply(sketch, "select", {predicate, x, other}, "", x.shape);
}

Value pad(Sketch& sketch, const Value& x) {
  std::array<std::vector<Int>, 3> lists;
  Shape shape = x.shape;
  for (Int& size : shape) {
    const Int interior = lists[2].emplace_back(size > 4 ? 0 : sketch.between(0, 1));
    size += (size - 1) * interior;
    size += lists[0].emplace_back(sketch.one_of<Int>({0, 1, size > 1 ? -1 : 2}));
    size += lists[1].emplace_back(sketch.one_of<Int>({0, 1, size > 1 ? -1 : 2}));
  }
  return apply(sketch, "pad", {x, constant(sketch, {}, x.element)},
               fmt::format("edge_padding_low = {}, edge_padding_high = {}, interior_padding = {}",
                           array(lists[0]), array(lists[1]), array(lists[2])),
               shape);
}

Value slice(Sketch& sketch, const Value& x) {
  std::vector<Int> starts;
  std::vector<Int> strides;
  Shape shape = x.shape;
  for (Int& size : shape) {
    size -= starts.emplace_back(sketch.between(0, size - 1));
    size = (size - 1) / strides.emplace_back(sketch.between(1, 3)) + 1;
  }
  return apply(sketch, "slice", {x},
               fmt::format("start_indices = {}, limit_indices = {}, strides = {}", array(starts),
                           array(x.shape), array(strides)),
               shape);
}

/// Rotates the dimensions, by a transpose or by a broadcast that may add one.
Value rotate(Sketch& sketch, const Value& x) {
  const Int axes = rank(x.shape);
  std::vector<Int> from;
  std::vector<Int> to;
  Shape shape;
  for (Int d = 0; d < axes; ++d) {
    shape.push_back(x.shape[from.emplace_back((d + 1) % axes)]);
    to.push_back((d + axes - 1) % axes);
  }
  if (!sketch.percent(50))
    return apply(sketch, "transpose", {x}, "permutation = " + array(from), shape);
  if (axes < 3) shape.push_back(sketch.between(1, 3));
  return apply(sketch, "broadcast_in_dim", {x}, "broadcast_dimensions = " + array(to), shape);
}

Value reverse_and_join(Sketch& sketch, const Value& x) {
  const Int axis = sketch.between(0, rank(x.shape) - 1);
  const Value reversed = apply(sketch, "reverse", {x}, "dimensions = " + array({axis}), x.shape);
  Shape shape = x.shape;
  shape[axis] *= 2;
  return apply(sketch, "concatenate", {x, reversed}, fmt::format("dimension = {} : i64", axis),
               shape);
}

Value dot(Sketch& sketch, const Value& x) {
  const Int axis = sketch.between(0, rank(x.shape) - 1);
  Shape shape = x.shape;
  shape.erase(shape.begin() + axis);
  shape.push_back(sketch.between(1, 3));
  return apply(sketch, "dot_general", {x, operand_for(sketch, x, {x.shape[axis], shape.back()})},
               fmt::format("dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = "
                           "[{}], rhs_contracting_dimensions = [0]>",
                           axis),
               shape);
}

Value convolution(Sketch& sketch, const Value& input) {
  const Int length = element_count(dims(input.shape, 1, rank(input.shape)));
  const Value x = apply(sketch, "reshape", {input}, "", {1, input.shape[0], length});
  const Int kernel = sketch.between(1, std::min<Int>(length, 3));
  const Int outputs = sketch.between(1, 3);
  const Int stride = sketch.between(1, 3);
  const Int low = sketch.between(0, 1);
  return apply(sketch, "convolution",
               {x, constant(sketch, {kernel, x.shape[1], outputs}, x.element)},
               fmt::format("batch_group_count = 1 : i64, dimension_numbers = #stablehlo.conv<[b, "
                           "f, 0]x[0, i, o]->[b, 0, f]>, "
                           "feature_group_count = 1 : i64, padding = dense<[[{}, 0]]> : "
                           "tensor<1x2xi64>, window_strides = {}",
                           low, array({stride})),
               {1, (length + low - kernel) / stride + 1, outputs});
}

/// The initial value is the identity, without which the result would be up to the implementation.
Value sum(Sketch& sketch, const Value& x) {
  const Int axis = sketch.between(0, rank(x.shape) - 1);
  const Value zero = sketch.constant("stablehlo.constant",
                                     Tensor({x.element == "f32" ? DType::f32 : DType::s32, {}}));
  Value y{"", x.shape, x.element};
  y.shape.erase(y.shape.begin() + axis);
  y = sketch.line(fmt::format("stablehlo.reduce({} init: {}) applies stablehlo.add across "
                              "dimensions = [{}] : ({}, {}) -> {}",
                              x.name, zero.name, axis, x.type(), zero.type(), y.type()),
                  y.shape, y.element);
  return y.shape.empty() ? apply(sketch, "reshape", {y}, "", {1}) : y;
}

/// Functions that jump come first, where their operand is exact and so their result is one number.
Value start(Sketch& sketch) {
  Value x = constant(sketch, small_shape(sketch), sketch.one_of({"f32", "i32"}));
  if (x.element == "i32" || !sketch.percent(40)) return x;
  if (sketch.percent(25)) return sketch.op("stablehlo.convert", {x}, "", x.shape, "i32");
  if (sketch.percent(25))
    return apply(sketch, "remainder", {x, constant(sketch, x.shape, "f32", true)}, "", x.shape);
  return apply(sketch,
               sketch.one_of({"floor", "ceil", "round_nearest_even", "sign", "exponential"}), {x},
               "", x.shape);
}

void stablehlo_on_constants(Sketch& sketch) {
  constexpr std::array steps{unary,  binary,           select, pad,         slice,
                             rotate, reverse_and_join, dot,    convolution, sum};
  Value x = start(sketch);
  for (Int left = sketch.between(1, 4); left > 0; --left) {
    x = steps[sketch.between(0, std::ssize(steps) - 1)](sketch, x);
  }
  sketch.result(x);
}

/// The operators are ones through which half a step of the constant stays a narrow bound.
void with_weights(Sketch& sketch) {
  const Value x = sketch.argument(small_shape(sketch));
  Tensor weights = sketch.numbers(x.shape);
  if (sketch.misses("finite")) {
    constexpr double infinite = std::numeric_limits<double>::infinity();
    weights.set(sketch.between(0, weights.size() - 1),
                sketch.one_of({-infinite, infinite, std::nan("")}));
  }
  const Value w = sketch.constant("stablehlo.constant", weights);
  const Value y =
      apply(sketch, sketch.one_of({"add", "subtract", "multiply", "maximum"}), {x, w}, "", x.shape);
  sketch.result(sketch.percent(30) ? dot(sketch, y) : y);
}

}  // namespace

std::vector<Pattern> stablehlo_patterns() {
  return {{PassKind::fold_constants, stablehlo_on_constants, /*assumes_finite=*/false},
          {PassKind::stablehlo_prepare_quantize, with_weights, /*assumes_finite=*/false}};
}

}  // namespace tensorcheck::rewrites
