#include <fmt/format.h>

#include <array>
#include <cmath>
#include <limits>

#include "properties/rewrites/patterns.h"

namespace tensorcheck::rewrites {
namespace {

Shape small_shape(FunctionWriter& writer) {
  Shape shape(writer.between(1, 3));
  for (Int& size : shape) size = writer.between(1, 4);
  return shape;
}

std::string array(const std::vector<Int>& entries) {
  return fmt::format("array<i64{}{}>", entries.empty() ? "" : ": ", fmt::join(entries, ", "));
}

/// Of f32 or i32, as `element` says.
Value constant(FunctionWriter& writer, const Shape& shape, const std::string& element,
               bool nonzero = false) {
  return writer.constant("stablehlo.constant",
                         element == "f32"
                             ? writer.numbers(shape, nonzero)
                             : writer.integers({DType::s32, shape}, nonzero ? 1 : -5, 5));
}

Value operand_for(FunctionWriter& writer, const Value& x, const Shape& shape,
                  bool nonzero = false) {
  return writer.percent(15) ? writer.argument(shape, x.element)
                            : constant(writer, shape, x.element, nonzero);
}

Value apply(FunctionWriter& writer, const std::string& name, const std::vector<Value>& operands,
            const std::string& attributes, const Shape& shape) {
  return writer.op("stablehlo." + name, operands, attributes, shape, operands.back().element);
}

Value unary(FunctionWriter& writer, const Value& x) {
  const char* const name =
      x.element == "f32" ? writer.one_of({"negate", "abs", "tanh", "logistic", "sine", "cosine"})
                         : writer.one_of({"negate", "abs", "sign", "not"});
  return apply(writer, name, {x}, "", x.shape);
}

Value binary(FunctionWriter& writer, const Value& x) {
  const char* const name =
      x.element == "i32" && writer.percent(40)
          ? writer.one_of({"and", "or", "xor", "remainder"})
          : writer.one_of({"add", "subtract", "multiply", "maximum", "minimum", "divide"});
  const bool divides = name == std::string_view("divide") || name == std::string_view("remainder");
  return apply(
      writer, name,
      {x, divides ? constant(writer, x.shape, x.element, true) : operand_for(writer, x, x.shape)},
      "", x.shape);
}

Value select(FunctionWriter& writer, const Value& x) {
  const Value other = operand_for(writer, x, x.shape);
  const Value predicate =
      writer.op("stablehlo.compare", {x, other},
                fmt::format("comparison_direction = #stablehlo<comparison_direction {}>",
                            writer.one_of({"GT", "GE", "LT", "LE"})),
                x.shape, "i1");
  return apply(writer, "select", {predicate, x, other}, "", x.shape);
}

Value pad(FunctionWriter& writer, const Value& x) {
  std::array<std::vector<Int>, 3> lists;
  Shape shape = x.shape;
  for (Int& size : shape) {
    const Int interior = lists[2].emplace_back(size > 4 ? 0 : writer.between(0, 1));
    size += (size - 1) * interior;
    size += lists[0].emplace_back(writer.one_of<Int>({0, 1, size > 1 ? -1 : 2}));
    size += lists[1].emplace_back(writer.one_of<Int>({0, 1, size > 1 ? -1 : 2}));
  }
  return apply(writer, "pad", {x, constant(writer, {}, x.element)},
               fmt::format("edge_padding_low = {}, edge_padding_high = {}, interior_padding = {}",
                           array(lists[0]), array(lists[1]), array(lists[2])),
               shape);
}

Value slice(FunctionWriter& writer, const Value& x) {
  std::vector<Int> starts;
  std::vector<Int> strides;
  Shape shape = x.shape;
  for (Int& size : shape) {
    size -= starts.emplace_back(writer.between(0, size - 1));
    size = (size - 1) / strides.emplace_back(writer.between(1, 3)) + 1;
  }
  return apply(writer, "slice", {x},
               fmt::format("start_indices = {}, limit_indices = {}, strides = {}", array(starts),
                           array(x.shape), array(strides)),
               shape);
}

/// Rotates the dimensions, by a transpose or by a broadcast that may add one.
Value rotate(FunctionWriter& writer, const Value& x) {
  const Int axes = rank(x.shape);
  std::vector<Int> from;
  std::vector<Int> to;
  Shape shape;
  for (Int d = 0; d < axes; ++d) {
    shape.push_back(x.shape[from.emplace_back((d + 1) % axes)]);
    to.push_back((d + axes - 1) % axes);
  }
  if (!writer.percent(50))
    return apply(writer, "transpose", {x}, "permutation = " + array(from), shape);
  if (axes < 3) shape.push_back(writer.between(1, 3));
  return apply(writer, "broadcast_in_dim", {x}, "broadcast_dimensions = " + array(to), shape);
}

Value reverse_and_join(FunctionWriter& writer, const Value& x) {
  const Int axis = writer.between(0, rank(x.shape) - 1);
  const Value reversed = apply(writer, "reverse", {x}, "dimensions = " + array({axis}), x.shape);
  Shape shape = x.shape;
  shape[axis] *= 2;
  return apply(writer, "concatenate", {x, reversed}, fmt::format("dimension = {} : i64", axis),
               shape);
}

Value dot(FunctionWriter& writer, const Value& x) {
  const Int axis = writer.between(0, rank(x.shape) - 1);
  Shape shape = x.shape;
  shape.erase(shape.begin() + axis);
  shape.push_back(writer.between(1, 3));
  return apply(writer, "dot_general", {x, operand_for(writer, x, {x.shape[axis], shape.back()})},
               fmt::format("dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = "
                           "[{}], rhs_contracting_dimensions = [0]>",
                           axis),
               shape);
}

Value convolution(FunctionWriter& writer, const Value& input) {
  const Int length = element_count(dims(input.shape, 1, rank(input.shape)));
  const Value x = apply(writer, "reshape", {input}, "", {1, input.shape[0], length});
  const Int kernel = writer.between(1, std::min<Int>(length, 3));
  const Int outputs = writer.between(1, 3);
  const Int stride = writer.between(1, 3);
  const Int low = writer.between(0, 1);
  return apply(writer, "convolution",
               {x, constant(writer, {kernel, x.shape[1], outputs}, x.element)},
               fmt::format("batch_group_count = 1 : i64, dimension_numbers = #stablehlo.conv<[b, "
                           "f, 0]x[0, i, o]->[b, 0, f]>, "
                           "feature_group_count = 1 : i64, padding = dense<[[{}, 0]]> : "
                           "tensor<1x2xi64>, window_strides = {}",
                           low, array({stride})),
               {1, (length + low - kernel) / stride + 1, outputs});
}

/// The initial value is the identity, without which the result would be up to the implementation.
Value sum(FunctionWriter& writer, const Value& x) {
  const Int axis = writer.between(0, rank(x.shape) - 1);
  const Value zero = writer.constant("stablehlo.constant",
                                     Tensor({x.element == "f32" ? DType::f32 : DType::s32, {}}));
  Value y{"", x.shape, x.element};
  y.shape.erase(y.shape.begin() + axis);
  y = writer.line(fmt::format("stablehlo.reduce({} init: {}) applies stablehlo.add across "
                              "dimensions = [{}] : ({}, {}) -> {}",
                              x.name, zero.name, axis, x.type(), zero.type(), y.type()),
                  y.shape, y.element);
  return y.shape.empty() ? apply(writer, "reshape", {y}, "", {1}) : y;
}

/// Functions that jump come first, where their operand is exact and so their result is one number.
Value start(FunctionWriter& writer) {
  Value x = constant(writer, small_shape(writer), writer.one_of({"f32", "i32"}));
  if (x.element == "i32" || !writer.percent(40)) return x;
  if (writer.percent(25)) return writer.op("stablehlo.convert", {x}, "", x.shape, "i32");
  if (writer.percent(25))
    return apply(writer, "remainder", {x, constant(writer, x.shape, "f32", true)}, "", x.shape);
  return apply(writer,
               writer.one_of({"floor", "ceil", "round_nearest_even", "sign", "exponential"}), {x},
               "", x.shape);
}

void stablehlo_on_constants(FunctionWriter& writer) {
  constexpr std::array steps{unary,  binary,           select, pad,         slice,
                             rotate, reverse_and_join, dot,    convolution, sum};
  Value x = start(writer);
  for (Int left = writer.between(1, 4); left > 0; --left) {
    x = steps[writer.between(0, std::ssize(steps) - 1)](writer, x);
  }
  writer.result(x);
}

/// The operators are ones through which half a step of the constant stays a narrow bound.
void with_weights(FunctionWriter& writer) {
  const Value x = writer.argument(small_shape(writer));
  Tensor weights = writer.numbers(x.shape);
  if (writer.misses("finite")) {
    constexpr double infinite = std::numeric_limits<double>::infinity();
    weights.set(writer.between(0, weights.size() - 1),
                writer.one_of({-infinite, infinite, std::nan("")}));
  }
  const Value w = writer.constant("stablehlo.constant", weights);
  const Value y =
      apply(writer, writer.one_of({"add", "subtract", "multiply", "maximum"}), {x, w}, "", x.shape);
  writer.result(writer.percent(30) ? dot(writer, y) : y);
}

}  // namespace

std::vector<Pattern> stablehlo_patterns() {
  return {{PassKind::fold_constants, stablehlo_on_constants, /*assumes_finite=*/false},
          {PassKind::stablehlo_prepare_quantize, with_weights, /*assumes_finite=*/false}};
}

}  // namespace tensorcheck::rewrites
