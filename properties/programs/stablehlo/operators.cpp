#include "properties/programs/stablehlo/operators.h"

#include <fmt/core.h>

#include <array>

#include "properties/engine/draw.h"

namespace tensorcheck::programs::stablehlo {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

namespace key {
constexpr Key direction{"direction", Key::Kind::choice, 0, 0, "GT GE LT LE"};
constexpr Key low{.name = "edge_padding_low", .per_axis = 1};
constexpr Key high{.name = "edge_padding_high", .per_axis = 1};
constexpr Key interior{.name = "interior_padding", .per_axis = 1};
constexpr Key start{.name = "start_indices", .per_axis = 1};
constexpr Key strides{.name = "strides", .neutral = 1, .per_axis = 1};
constexpr Key permutation{"permutation", Key::Kind::permutation, 0, 1};
constexpr Key added{"added"};  ///< The size of a new last dimension, or 0 for none.
constexpr Key axis{"axis", Key::Kind::axis};
constexpr Key pad{"pad"};
constexpr Key stride{.name = "stride", .neutral = 1};
}  // namespace key

Type input_of(const Builder& builder, const Step& step) { return builder.type(step.operands[0]); }

Int operand_of(Builder& builder, const Type& type) {
  return percent(15) ? builder.argument(type) : small_constant(builder, type);
}

/// A function that jumps gets an exact operand, so that its result is one number.
void draw_jumping(Builder& builder, Step& step) {
  const Step& x = builder.program().steps[step.operands[0]];
  require(x.is_leaf() || !is_float(x.type.dtype), "its operand is not exact");
}

void draw_binary(Builder& builder, Step& step) {
  step.operands.push_back(operand_of(builder, input_of(builder, step)));
}

void draw_division(Builder& builder, Step& step) {
  if (step.op->name == "stablehlo.remainder") draw_jumping(builder, step);
  step.operands.push_back(small_constant(builder, input_of(builder, step), /*nonzero=*/true));
}

Type infer_binary(Step& /*step*/, const Operands& operands) {
  require(operands[0] == operands[1], "the types differ");
  return operands[0];
}

Type infer_convert(Step& /*step*/, const Operands& operands) {
  return {DType::s32, operands[0].shape};
}

Type infer_compare(Step& step, const Operands& operands) {
  return {DType::boolean, infer_binary(step, operands).shape};
}

void spell_compare(Statement& s) {
  s.attribute("comparison_direction",
              "#stablehlo<comparison_direction " + s.words(key::direction) + ">");
}

/// The predicate comes last, so that the first operand has the result's type.
void draw_select(Builder& builder, Step& step) {
  draw_binary(builder, step);
  step.operands.push_back(builder.append("stablehlo.compare", step.operands,
                                         {.parameters = {{key::direction, {between(0, 3)}}}}));
}

Type infer_select(Step& step, const Operands& operands) {
  require(operands[2] == infer_compare(step, operands), "the predicate does not fit");
  return operands[0];
}

void spell_select(Statement& s) { s.operands = {s.operands[2], s.operands[0], s.operands[1]}; }

const List& per_axis(const Step& step, const Key& key, const Operands& operands) {
  const List& list = step.parameters.at(key);
  require(std::ssize(list) == rank(operands[0].shape), "the rank has changed");
  return list;
}

void spell_arrays(Statement& s) {
  for (const auto& [key, list] : s.step.parameters) s.array(key);
  if (s.name == "stablehlo.slice") s.array("limit_indices", s.input.shape);
}

void draw_pad(Builder& builder, Step& step) {
  const Type x = input_of(builder, step);
  for (const Int size : x.shape) {
    step.parameters[key::interior].push_back(size > 4 ? 0 : between(0, 1));
    for (const Key& end : {key::low, key::high})
      step.parameters[end].push_back(one_of<Int>({0, 1, size > 1 ? -1 : 2}));
  }
  step.operands.push_back(small_constant(builder, x.with_shape({})));
}

Type infer_pad(Step& step, const Operands& operands) {
  Type type = operands[0];
  require(operands[1] == type.with_shape({}), "the padding value does not fit");
  for (Int d = 0; d < rank(type.shape); ++d) {
    type.shape[d] += (type.shape[d] - 1) * per_axis(step, key::interior, operands)[d] +
                     per_axis(step, key::low, operands)[d] + per_axis(step, key::high, operands)[d];
  }
  return type;
}

void draw_slice(Builder& builder, Step& step) {
  for (const Int size : input_of(builder, step).shape) {
    step.parameters[key::start].push_back(between(0, size - 1));
    step.parameters[key::strides].push_back(between(1, 3));
  }
}

Type infer_slice(Step& step, const Operands& operands) {
  Type type = operands[0];
  for (Int d = 0; d < rank(type.shape); ++d) {
    const Int stride = per_axis(step, key::strides, operands)[d];
    type.shape[d] = (type.shape[d] - per_axis(step, key::start, operands)[d] + stride - 1) / stride;
  }
  return type;
}

/// For a transpose, and for a broadcast that permutes and may add a dimension.
void draw_permutation(Builder& builder, Step& step) {
  const Int axes = rank(input_of(builder, step).shape);
  step.parameters[key::permutation] = draw::permutation(axes);
  if (step.op->name != "stablehlo.transpose" && axes < 3)
    step.parameters[key::added] = {between(1, 3)};
}

Type infer_permutation(Step& step, const Operands& operands) {
  Shape shape = per_axis(step, key::permutation, operands);
  for (Int& size : shape) size = operands[0].shape[size];
  if (step.number(key::added) > 0) shape.push_back(step.number(key::added));
  return operands[0].with_shape(shape);
}

void spell_broadcast(Statement& s) {
  const List& from = s.step.parameters.at(key::permutation);
  List to(from.size());
  for (Int d = 0; d < std::ssize(from); ++d) to[from[d]] = d;
  s.array("broadcast_dimensions", to);
}

void draw_axis(Builder& builder, Step& step) {
  step.parameters[key::axis] = {between(0, rank(input_of(builder, step).shape) - 1)};
}

Type without_axis(Step& step, const Operands& operands) {
  Type type = operands[0];
  require(step.number(key::axis) < rank(type.shape), "there is no such axis");
  type.shape.erase(type.shape.begin() + step.number(key::axis));
  return type;
}

Type infer_reverse(Step& step, const Operands& operands) {
  without_axis(step, operands);
  return operands[0];
}

void spell_reverse(Statement& s) { s.array("dimensions", {s.step.number(key::axis)}); }

void draw_concatenate(Builder& builder, Step& step) {
  draw_axis(builder, step);
  step.operands.push_back(builder.append("stablehlo.reverse", step.operands, step));
}

Type infer_concatenate(Step& step, const Operands& operands) {
  Type type = infer_reverse(step, operands);
  type.shape[step.number(key::axis)] += infer_binary(step, operands).shape[step.number(key::axis)];
  return type;
}

void spell_concatenate(Statement& s) {
  s.attribute("dimension", fmt::format("{} : i64", s.step.number(key::axis)));
}

void draw_dot(Builder& builder, Step& step) {
  draw_axis(builder, step);
  const Type x = input_of(builder, step);
  step.operands.push_back(
      operand_of(builder, x.with_shape({x.shape[step.number(key::axis)], between(1, 3)})));
}

Type infer_dot(Step& step, const Operands& operands) {
  Type type = without_axis(step, operands);
  const Shape& matrix = operands[1].shape;
  require(operands[1].dtype == type.dtype && rank(matrix) == 2 &&
              matrix[0] == operands[0].shape[step.number(key::axis)],
          "the factors do not fit");
  type.shape.push_back(matrix[1]);
  return type;
}

void spell_dot(Statement& s) {
  s.attribute("dot_dimension_numbers",
              fmt::format("#stablehlo.dot<lhs_contracting_dimensions = [{}], "
                          "rhs_contracting_dimensions = [0]>",
                          s.step.number(key::axis)));
}

/// To a batch of one signal, with a feature for each index of the first dimension.
Type infer_reshape(Step& /*step*/, const Operands& operands) {
  const Shape& shape = operands[0].shape;
  const Int features = shape.empty() ? 1 : shape[0];
  return operands[0].with_shape({1, features, element_count(shape) / features});
}

void draw_convolution(Builder& builder, Step& step) {
  step.operands = {builder.append("stablehlo.reshape", step.operands)};
  const Type x = input_of(builder, step);
  const Shape kernel{between(1, std::min<Int>(x.shape[2], 3)), x.shape[1], between(1, 3)};
  step.operands.push_back(small_constant(builder, x.with_shape(kernel)));
  step.parameters = {{key::stride, {between(1, 3)}}, {key::pad, {between(0, 1)}}};
}

Type infer_convolution(Step& step, const Operands& operands) {
  const Shape& x = operands[0].shape;
  const Shape& kernel = operands[1].shape;
  require(operands[0].dtype == operands[1].dtype && rank(x) == 3 && rank(kernel) == 3 &&
              kernel[1] == x[1] && kernel[0] <= x[2],
          "the kernel does not fit");
  const Int span = x[2] + step.number(key::pad) - kernel[0];
  return operands[0].with_shape({x[0], span / step.number(key::stride) + 1, kernel[2]});
}

void spell_convolution(Statement& s) {
  s.attribute("batch_group_count", "1 : i64");
  s.attribute("feature_group_count", "1 : i64");
  s.attribute("dimension_numbers", "#stablehlo.conv<[b, f, 0]x[0, i, o]->[b, 0, f]>");
  s.attribute("padding",
              fmt::format("dense<[[{}, 0]]> : tensor<1x2xi64>", s.step.number(key::pad)));
  s.array("window_strides", {s.step.number(key::stride)});
}

/// The initial value is the identity, without which the result would be up to the implementation.
void spell_sum(Statement& s) {
  s.operands.push_back(s.printer.constant(s.input.with_shape({}), {0}));
  s.write(
      fmt::format("stablehlo.reduce({} init: {}) applies stablehlo.add across dimensions = [{}]{}",
                  s.operands[0].name, s.operands[1].name, s.step.number(key::axis), s.signature()));
}

constexpr Types both = float32 | int32;

constexpr auto table = std::to_array<OperatorInfo>({
    {"stablehlo.abs", 2, both, {}, 0, 6, nullptr, same_type},
    {"stablehlo.add", 2, both, {}, 0, 6, draw_binary, infer_binary},
    {"stablehlo.and", 1, int32, {}, 0, 6, draw_binary, infer_binary},
    {"stablehlo.broadcast_in_dim",
     4,
     both,
     {},
     1,
     6,
     draw_permutation,
     infer_permutation,
     spell_broadcast},
    {"stablehlo.ceil", 2, float32, {}, 0, 6, draw_jumping, same_type},
    {"stablehlo.compare", 0, both, {}, 0, 6, nullptr, infer_compare, spell_compare},
    {"stablehlo.concatenate",
     6,
     both,
     {},
     1,
     6,
     draw_concatenate,
     infer_concatenate,
     spell_concatenate},
    {"stablehlo.convert", 4, float32, {}, 0, 6, draw_jumping, infer_convert},
    {"stablehlo.convolution",
     8,
     both,
     {},
     0,
     6,
     draw_convolution,
     infer_convolution,
     spell_convolution},
    {"stablehlo.cosine", 1, float32, {}, 0, 6, nullptr, same_type},
    {"stablehlo.divide", 2, both, {}, 0, 6, draw_division, infer_binary},
    {"stablehlo.dot_general", 8, both, {}, 1, 6, draw_dot, infer_dot, spell_dot},
    {"stablehlo.exponential", 2, float32, {}, 0, 6, draw_jumping, same_type},
    {"stablehlo.floor", 2, float32, {}, 0, 6, draw_jumping, same_type},
    {"stablehlo.logistic", 1, float32, {}, 0, 6, nullptr, same_type},
    {"stablehlo.maximum", 2, both, {}, 0, 6, draw_binary, infer_binary},
    {"stablehlo.minimum", 2, both, {}, 0, 6, draw_binary, infer_binary},
    {"stablehlo.multiply", 2, both, {}, 0, 6, draw_binary, infer_binary},
    {"stablehlo.negate", 2, both, {}, 0, 6, nullptr, same_type},
    {"stablehlo.not", 2, int32, {}, 0, 6, nullptr, same_type},
    {"stablehlo.or", 1, int32, {}, 0, 6, draw_binary, infer_binary},
    {"stablehlo.pad", 8, both, {}, 1, 6, draw_pad, infer_pad, spell_arrays},
    {"stablehlo.reduce", 8, both, {}, 1, 6, draw_axis, without_axis, spell_sum},
    {"stablehlo.remainder", 2, both, {}, 0, 6, draw_division, infer_binary},
    {"stablehlo.reshape", 1, both, {}, 0, 6, nullptr, infer_reshape},
    {"stablehlo.reverse", 2, both, {}, 1, 6, draw_axis, infer_reverse, spell_reverse},
    {"stablehlo.round_nearest_even", 2, float32, {}, 0, 6, draw_jumping, same_type},
    {"stablehlo.select", 8, both, {}, 0, 6, draw_select, infer_select, spell_select},
    {"stablehlo.sign", 2, both, {}, 0, 6, draw_jumping, same_type},
    {"stablehlo.sine", 1, float32, {}, 0, 6, nullptr, same_type},
    {"stablehlo.slice", 8, both, {}, 1, 6, draw_slice, infer_slice, spell_arrays},
    {"stablehlo.subtract", 2, both, {}, 0, 6, draw_binary, infer_binary},
    {"stablehlo.tanh", 1, float32, {}, 0, 6, nullptr, same_type},
    {"stablehlo.transpose", 4, both, {}, 1, 6, draw_permutation, infer_permutation, spell_arrays},
    {"stablehlo.xor", 1, int32, {}, 0, 6, draw_binary, infer_binary},
});

}  // namespace

std::span<const OperatorInfo> operator_table() { return table; }

Int small_constant(Builder& builder, const Type& type, bool nonzero) {
  if (is_float(type.dtype)) return plain_constant(builder, type.shape, nonzero);
  return builder.constant(type, integers_between(element_count(type.shape), nonzero ? 1 : -5, 5));
}

}  // namespace tensorcheck::programs::stablehlo
