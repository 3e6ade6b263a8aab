// Reductions, and the operators that move elements.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "properties/engine/draw.h"
#include "properties/programs/tosa/operators.h"

namespace tensorcheck::programs::tosa {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

Shape input_shape(const Builder& builder, const Step& step) {
  return builder.type(step.operands[0]).shape;
}

/// Mostly that of the operand's own operation, if it has one.
void draw_axis(Builder& builder, Step& step) {
  const Step& source = builder.program().steps[step.operands[0]];
  const Int last = rank(source.type.shape) - 1;
  const bool follows = source.parameters.contains(key::axis) && percent(55);
  Int axis = between(0, last);
  // Along a size of 1 there is little to get wrong, and it would be a third of all.
  if (source.type.shape[axis] == 1) axis = between(0, last);
  step.parameters[key::axis] = {follows ? std::min(source.number(key::axis), last) : axis};
}

void draw_ordered_axis(Builder& builder, Step& step) {
  draw_axis(builder, step);
  draw_nan_mode(builder, step);
}

Int axis_of(const Step& step, const Operands& operands) {
  require(step.number(key::axis) < rank(operands[0].shape), "there is no such axis");
  return step.number(key::axis);
}

void spell_axis(Statement& s) {
  if (s.name == "reduce_product" && s.release() < 21) s.name = "reduce_prod";
  s.attribute("axis", std::to_string(s.step.number(key::axis)) + " : i32");
  spell_nan_mode(s);
}

Type infer_reduction(Step& step, const Operands& operands) {
  Type type = operands[0];
  type.shape[axis_of(step, operands)] = 1;
  return type;
}

Type infer_argmax(Step& step, const Operands& operands) {
  Shape shape = operands[0].shape;
  shape.erase(shape.begin() + axis_of(step, operands));
  return {DType::s32, shape};
}

Type infer_reverse(Step& step, const Operands& operands) {
  axis_of(step, operands);
  return operands[0];
}

void draw_concat(Builder& builder, Step& step) {
  draw_axis(builder, step);
  Type type = builder.type(step.operands[0]);
  for (Int more = draw::weighted<Int>({{1, 0}, {6, 1}, {3, 2}, {1, 3}}); more > 0; --more) {
    if (percent(60)) type.shape[step.number(key::axis)] = between(1, 3);
    const Int other = builder.operand(type);
    step.operands.insert(step.operands.begin() + between(0, std::ssize(step.operands)), other);
  }
}

Type infer_concat(Step& step, const Operands& operands) {
  const Int axis = axis_of(step, operands);
  Type type = operands[0];
  Int total = 0;
  for (const Type& part : operands.types) {
    require(rank(part.shape) == rank(type.shape), "the ranks differ");
    total += type.shape[axis] = part.shape[axis];
    require(part == type, "the operands differ off the axis");
  }
  type.shape[axis] = total;
  return type;
}

/// A parameter with `each` entries for every axis.
List& per_axis(Step& step, const Key& key, const Operands& operands, Int each = 1) {
  List& list = step.parameters[key];
  require(std::ssize(list) == each * rank(operands[0].shape), "the rank has changed");
  return list;
}

Number pad_value(Builder& builder, const Step& step) {
  const DType type = builder.type(step.operands[0]).dtype;
  const std::optional<Step> inner = builder.producer(step.operands[0], "pad");
  if (inner && percent(65)) return inner->values[0];
  if (builder.consumer() == "max_pool2d" && percent(75)) {
    return builder.palette().finite || percent(60) ? lowest_value({type}) : -HUGE_VAL;
  }
  return percent(is_float(type) ? 55 : 35) ? 0 : builder.element({type});
}

void draw_pad(Builder& builder, Step& step) {
  const Int axes = rank(input_shape(builder, step));
  const bool spatial =
      builder.consumer().ends_with("d") && builder.consumer() != "pad" && percent(90);
  const Int chance = percent(8) ? 0 : spatial || axes < 3 ? 50 : 25;
  for (Int i = 0; i < 2 * axes; ++i) {
    const bool allowed = !spatial || (i >= 2 && i < 2 * axes - 2);
    step.parameters[key::padding].push_back(allowed && percent(chance) ? one_of<Int>({1, 1, 2})
                                                                       : 0);
  }
  step.values = {pad_value(builder, step)};
}

Type infer_pad(Step& step, const Operands& operands) {
  const List& padding = per_axis(step, key::padding, operands, 2);
  Type type = operands[0];
  for (Int i = 0; i < std::ssize(padding); ++i) type.shape[i / 2] += padding[i];
  step.values[0] = fitted(step.values[0], type);
  return type;
}

void spell_pad(Statement& s) {
  const List& padding = s.step.parameters.at(key::padding);
  const Number value = s.step.values[0];
  s.operands.push_back(s.release() > 19 ? write_shape(s.printer, padding)
                                        : s.printer.constant({DType::s32, {rank(s.input.shape), 2}},
                                                             {padding.begin(), padding.end()}));
  if (s.release() >= 21) return spell_scalar(s, s.input.dtype, value);
  if (value != 0) s.operands.push_back(s.printer.constant({s.input.dtype, {}}, {value}));
}

void draw_reshape(Builder& builder, Step& step) {
  Shape shape = input_shape(builder, step);
  const std::optional<Step> inner = builder.producer(step.operands[0], "reshape");
  if (inner && percent(30)) {
    shape = input_shape(builder, *inner);
  } else if (percent(85)) {
    Int left = element_count(shape);
    shape.assign(between(left == 1 ? 0 : 1, 4), 1);
    for (Int factor = 2; left > 1; ++factor) {
      for (; left % factor == 0; left /= factor) shape[between(0, rank(shape) - 1)] *= factor;
    }
  }
  if (builder.style().extended && !shape.empty() && percent(70))
    shape[between(0, rank(shape) - 1)] = open_size;
  step.parameters[key::new_shape] = shape;
}

/// After the operand has shrunk, each size keeps what it can and one takes the rest.
Type infer_reshape(Step& step, const Operands& operands) {
  List& sizes = step.parameters[key::new_shape];
  Int left = element_count(operands[0].shape);
  for (Int& size : sizes) {
    if (size != open_size) left /= size = std::gcd(size, left);
  }
  require(left == 1 || !sizes.empty(), "a scalar has one element");
  if (left > 1 && std::ranges::count(sizes, open_size) == 0) sizes.back() *= left;
  Shape shape = sizes;
  std::ranges::replace(shape, open_size, left);
  return {operands[0].dtype, shape};
}

void spell_reshape(Statement& s) { spell_list(s, key::new_shape, 21); }

/// The shape of an operand from which the operation before has made a tensor at least as large.
std::optional<Shape> part_shape(Builder& builder, const Step& step) {
  const Step& source = builder.program().steps[step.operands[0]];
  if (source.op == nullptr) return std::nullopt;
  const Shape part = builder.type(one_of(source.operands)).shape;
  return std::ranges::equal(part, source.type.shape, std::less_equal()) ? std::optional(part)
                                                                        : std::nullopt;
}

void draw_slice(Builder& builder, Step& step) {
  // It looks like undoing the operation before, and does so from one start only.
  if (const std::optional<Shape> part = percent(25) ? part_shape(builder, step) : std::nullopt) {
    step.parameters[key::size] = *part;
    for (Int d = 0; d < rank(*part); ++d)
      step.parameters[key::start].push_back(between(0, input_shape(builder, step)[d] - (*part)[d]));
    return;
  }
  const Int whole_percent = draw::weighted<Int>({{1, 100}, {7, 45}, {2, 0}});
  const bool single = percent(12);
  const bool open = builder.style().extended && percent(85);
  for (const Int extent : input_shape(builder, step)) {
    const bool whole = !single && percent(whole_percent);
    const Int start = whole ? 0 : between(0, extent - 1);
    const Int size = whole ? extent : single ? 1 : between(1, extent - start);
    step.parameters[key::start].push_back(start);
    step.parameters[key::size].push_back(open && percent(50) ? open_size : size);
  }
}

Type infer_slice(Step& step, const Operands& operands) {
  List& starts = per_axis(step, key::start, operands);
  List& sizes = per_axis(step, key::size, operands);
  Type type = operands[0];
  for (Int d = 0; d < rank(type.shape); ++d) {
    starts[d] = std::min(starts[d], type.shape[d] - 1);
    type.shape[d] -= starts[d];
    if (sizes[d] != open_size) type.shape[d] = sizes[d] = std::min(sizes[d], type.shape[d]);
  }
  return type;
}

void spell_slice(Statement& s) {
  spell_list(s, key::start, 21);
  spell_list(s, key::size, 21);
}

void draw_tile(Builder& builder, Step& step) {
  List& multiples = step.parameters[key::multiples];
  multiples.resize(input_shape(builder, step).size());
  for (Int& multiple : multiples) multiple = draw::weighted<Int>({{6, 1}, {3, 2}, {1, 3}});
}

Type infer_tile(Step& step, const Operands& operands) {
  Type type = operands[0];
  std::ranges::transform(type.shape, per_axis(step, key::multiples, operands), type.shape.begin(),
                         std::multiplies());
  return type;
}

void spell_tile(Statement& s) { spell_list(s, key::multiples, 20); }

void draw_transpose(Builder& builder, Step& step) {
  List& perms = step.parameters[key::perms] = draw::permutation(rank(input_shape(builder, step)));
  const std::optional<Step> earlier = builder.latest("transpose");
  if (!earlier || earlier->type.shape.size() != perms.size() || percent(35)) return;
  for (Int d = 0; d < std::ssize(perms); ++d) perms[earlier->parameters.at(key::perms)[d]] = d;
}

Type infer_transpose(Step& step, const Operands& operands) {
  Type type{operands[0].dtype};
  for (const Int d : per_axis(step, key::perms, operands))
    type.shape.push_back(operands[0].shape[d]);
  return type;
}

void spell_transpose(Statement& s) {
  const List& perms = s.step.parameters.at(key::perms);
  if (s.release() >= 21) return s.array("perms", perms, "i32");
  s.operands.push_back(
      s.printer.constant({DType::s32, {std::ssize(perms)}}, {perms.begin(), perms.end()}));
}

void draw_gather(Builder& builder, Step& step) {
  const Shape shape = input_shape(builder, step);
  step.operands.push_back(
      builder.bounded_leaf({DType::s32, {shape[0], draw_size()}}, 0, shape[1] - 1));
}

Type infer_gather(Step& /*step*/, const Operands& operands) {
  Type type = operands[0];
  const Type& indices = operands[1];
  require(
      indices.dtype == DType::s32 && rank(indices.shape) == 2 && indices.shape[0] == type.shape[0],
      "the indices do not fit");
  type.shape[1] = indices.shape[1];
  return type;
}

/// No index may be repeated within a batch.
void draw_scatter(Builder& builder, Step& step) {
  Type updates = builder.type(step.operands[0]);
  const Int rows = updates.shape[1];
  const Int written = updates.shape[1] = between(1, rows);
  Numbers indices;
  for (Int batch = 0; batch < updates.shape[0]; ++batch) {
    const List order = draw::permutation(rows);
    indices.insert(indices.end(), order.begin(), order.begin() + written);
  }
  step.operands.push_back(builder.constant({DType::s32, {updates.shape[0], written}}, indices));
  step.operands.push_back(builder.operand(updates));
}

Type infer_scatter(Step& step, const Operands& operands) {
  require(
      infer_gather(step, operands) == operands[2] && operands[2].shape[1] <= operands[0].shape[1],
      "the updates do not fit");
  return operands[0];
}

constexpr Types ordered = integers | floats;
constexpr Types movable = ordered | booleans;
constexpr Types others = unsigned_integers | wide_types;

constexpr OperatorInfo variadic(OperatorInfo op) {
  op.variadic = true;
  return op;
}

constexpr auto layout_table = std::to_array<OperatorInfo>({
    {"argmax", 2, narrow_integers | floats, int32 | wide_types, 1, 6, draw_ordered_axis,
     infer_argmax, spell_axis},
    variadic({"concat", 4, movable, others, 1, 6, draw_concat, infer_concat, spell_axis}),
    {"gather", 1, ordered, wide_types, 3, 3, draw_gather, infer_gather},
    {"pad", 4, movable, others, 1, 6, draw_pad, infer_pad, spell_pad},
    {"reduce_all", 1, booleans, {}, 1, 6, draw_axis, infer_reduction, spell_axis},
    {"reduce_any", 1, booleans, {}, 1, 6, draw_axis, infer_reduction, spell_axis},
    {"reduce_max", 2, ordered, others, 1, 6, draw_ordered_axis, infer_reduction, spell_axis},
    {"reduce_min", 2, ordered, others, 1, 6, draw_ordered_axis, infer_reduction, spell_axis},
    {"reduce_product", 1, floats, int32 | wide_types, 1, 6, draw_axis, infer_reduction, spell_axis,
     true},
    {"reduce_sum", 2, int32 | floats, narrow_integers | wide_types, 1, 6, draw_axis,
     infer_reduction, spell_axis, true},
    {"reshape", 4, movable, others, 0, 6, draw_reshape, infer_reshape, spell_reshape},
    {"reverse", 2, movable, others, 1, 6, draw_axis, infer_reverse, spell_axis},
    {"scatter", 1, ordered, wide_types, 3, 3, draw_scatter, infer_scatter},
    {"slice", 4, movable, others, 1, 6, draw_slice, infer_slice, spell_slice},
    {"tile", 2, movable, others, 1, 6, draw_tile, infer_tile, spell_tile},
    {"transpose", 5, movable, others, 1, 6, draw_transpose, infer_transpose, spell_transpose},
});

}  // namespace

std::span<const OperatorInfo> layout_operators() { return layout_table; }

}  // namespace tensorcheck::programs::tosa
