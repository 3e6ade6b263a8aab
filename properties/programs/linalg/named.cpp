// The named operators of linalg that have neither a region nor a sum of products.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "properties/engine/draw.h"
#include "properties/programs/linalg/nests.h"

namespace tensorcheck::programs::linalg {
namespace {

using draw::between;
using draw::percent;

constexpr Key function_kind{
    .name = "kind",
    .kind = Key::Kind::choice,
    .words =
        "add sub mul div max_signed min_signed div_unsigned max_unsigned min_unsigned powf "
        "select abs ceil floor negf exp log sqrt rsqrt square tanh erf round reciprocal"};

/// A function that an operator is named after, or that `linalg.elementwise` has as its kind.
struct NamedFunction {
  Int arity;
  Types types;
};

std::string function_name(const Step& step) {
  if (step.op->name == "linalg.elementwise")
    return function_kind.words_for(step.number(function_kind))[0];
  return std::string(step.op->name.substr(step.op->name.find('.') + 1));
}

constexpr NamedFunction named_function(std::string_view name) {
  if (name == "select") return {3, numbers};
  if (name == "add" || name == "mul") return {2, numbers};
  if (name == "powf") return {2, reals};
  if (name.ends_with("unsigned")) return {2, arith::wide_words};
  if (name == "sub" || name == "div" || name.starts_with("max") || name.starts_with("min"))
    return {2, arith::wide_words | reals};
  return {1, reals};
}

void draw_function(Builder& builder, Step& step) {
  const Int value = step.operands[0];
  const Type type = builder.type(value);
  const Int loops = rank(type.shape);
  const bool has_own_maps = step.op->name == "linalg.elementwise";
  while (has_own_maps &&
         (step.parameters.empty() || !named_function(function_name(step)).types.has(type.dtype)))
    step.parameters[function_kind] = {between(0, std::ranges::count(function_kind.words, ' '))};
  const std::string name = function_name(step);
  const Int arity = named_function(name).arity;
  step.maps.assign(arity + 1, identity_map(loops));
  for (Int k = 0; k < arity && has_own_maps; ++k) {
    List picked = percent(30) ? draw::permutation(loops) : axes_up_to(loops);
    if (k > 0 && percent(25)) std::erase_if(picked, [](Int) { return percent(50); });
    step.maps[k] = picking(loops, picked);
  }
  const Shape trips = draw_trips(step, type.shape);
  const bool divides = name.starts_with("div") && !is_float(type.dtype);
  for (Int k = 1; k < arity; ++k) {
    const Type other = tensor_of(k == 2 ? integer_type(1) : type, reach_of(step.maps[k], trips));
    step.operands.push_back(divides ? arith::nonzero_constant(builder, other)
                                    : draw_input(builder, other));
  }
  if (arity == 3 || (!divides && percent(30))) {
    std::swap(step.operands.front(), step.operands.back());
    std::swap(step.maps[0], step.maps[arity - 1]);
  }
  draw_destination(builder, step, type.with_shape(trips), false);
}

/// For an operator with so many inputs and one result, all tensors of one rank.
void set_identity_maps(Step& step, const Operands& operands, Int inputs) {
  step.maps.assign(inputs + 1, identity_map(rank(operands[0].shape)));
}

/// The type of a result that has the elements of the inputs from `first` on.
Type uniform_type(Step& step, const Operands& operands, Int first = 0) {
  const Int count = std::ssize(operands.types);
  require(count >= input_count(step) && count <= input_count(step) + 1, "the operands do not fit");
  for (Int k = first; k < count; ++k) {
    require(operands[k].element() == operands[first].element() && !is_scalar(operands[k]),
            "the operands differ in their elements");
  }
  step.type = step.type.with_element(operands[first]);
  return nest_type(step, operands);
}

Type function_type(Step& step, const Operands& operands) {
  const auto [arity, types] = named_function(function_name(step));
  if (step.op->name != "linalg.elementwise") set_identity_maps(step, operands, arity);
  require(input_count(step) == arity && std::ranges::all_of(step.maps, is_projection) &&
              (arity < 3 || operands[0].dtype == DType::boolean),
          "the inputs do not fit the function");
  const Type result = uniform_type(step, operands, arity == 3 ? 1 : 0);
  require(types.has(result.dtype) && !result.is_index, "the function does not take this type");
  return result;
}

void spell_plainly(Statement& s) { write_named(s); }

void spell_elementwise(Statement& s) {
  const bool plain = std::ranges::count(s.step.maps, identity_map(rank(s.step.type.shape))) ==
                     std::ssize(s.step.maps);
  write_named(s, fmt::format("kind=#linalg.elementwise_kind<{}>{}", s.words(function_kind),
                             plain ? "" : " " + maps_text(s.step.maps)));
}

void draw_copy(Builder& builder, Step& step) {
  const Type type = builder.type(step.operands[0]);
  const bool converts = percent(40);
  if (converts && percent(40)) step.parameters[cast_key] = {1};
  draw_destination(builder, step, converts ? type.with_element(arith::draw_element_type()) : type,
                   false);
}

Type copy_type(Step& step, const Operands& operands) {
  set_identity_maps(step, operands, 1);
  const Type result = nest_type(step, operands);
  require_convertible(operands[0], result);
  return result;
}

/// A tensor is taken for the destination, or else only lends its shape.
void draw_fill(Builder& builder, Step& step) {
  const Type type = builder.type(step.operands[0]);
  if (is_scalar(type))
    return draw_destination(builder, step, tensor_of(type, draw_sizes(between(0, 4))), false);
  step.operands.insert(step.operands.begin(), builder.leaf(type.element(), {0, 1}));
  step.type = type;
  if (percent(50)) step.operands.pop_back();
}

Type fill_type(Step& step, const Operands& operands) {
  const Type& whole = operands.types.size() > 1 ? operands[1] : step.type;
  const Int loops = rank(whole.shape);
  require(is_scalar(operands[0]) && (operands.types.size() == 1 || whole.element() == operands[0]),
          "the value does not fit");
  step.maps = {picking(loops, {}), identity_map(loops)};
  step.type = step.type.with_element(operands[0]);
  return nest_type(step, operands);
}

void draw_transpose(Builder& builder, Step& step) {
  const Type type = builder.type(step.operands[0]);
  const Int loops = rank(type.shape);
  List order = draw::permutation(loops);
  if (const auto earlier = builder.producer(step.operands[0], "linalg.transpose");
      earlier && percent(40)) {
    const List undone = loops_of(earlier->maps[1]);
    for (Int d = 0; d < loops; ++d) order[undone[d]] = d;
  }
  step.maps = {identity_map(loops), picking(loops, order)};
  draw_destination(builder, step, type.with_shape(reach_of(step.maps[1], type.shape)), false);
}

Type transpose_type(Step& step, const Operands& operands) {
  require(step.maps[0] == identity_map(step.maps[1].dimensions) &&
              loops_missing_from(step.maps[1]).empty(),
          "the maps are no transposition");
  return uniform_type(step, operands);
}

void spell_transpose(Statement& s) {
  const std::string operands = ins_and_outs(s);
  s.write(fmt::format("linalg.transpose {} permutation = [{}]", operands,
                      list_text(loops_of(s.step.maps[1]))));
}

void draw_broadcast(Builder& builder, Step& step) {
  const Type type = builder.type(step.operands[0]);
  const Int loops = rank(type.shape) + draw::weighted<Int>({{1, 0}, {6, 1}, {3, 2}});
  List kept = draw::permutation(loops);
  kept.resize(type.shape.size());
  std::ranges::sort(kept);
  step.maps = {picking(loops, kept), identity_map(loops)};
  draw_destination(builder, step, type.with_shape(draw_trips(step, type.shape)), false);
}

Type broadcast_type(Step& step, const Operands& operands) {
  require(is_projection(step.maps[0]) && std::ranges::is_sorted(loops_of(step.maps[0])) &&
              step.maps[1] == identity_map(step.maps[0].dimensions),
          "the maps are no broadcast");
  return uniform_type(step, operands);
}

void spell_broadcast(Statement& s) {
  const std::string operands = ins_and_outs(s);
  s.write(fmt::format("linalg.broadcast {} dimensions = [{}]", operands,
                      list_text(loops_missing_from(s.step.maps[0]))));
}

void draw_softmax(Builder& builder, Step& step) {
  const Type type = builder.type(step.operands[0]);
  step.parameters[axis_key] = {between(0, rank(type.shape) - 1)};
  draw_destination(builder, step, type, false);
}

Type softmax_type(Step& step, const Operands& operands) {
  require(step.number(axis_key) < rank(operands[0].shape), "there is no such axis");
  set_identity_maps(step, operands, 1);
  return uniform_type(step, operands);
}

void spell_softmax(Statement& s) {
  write_named(s, fmt::format("dimension({})", s.step.number(axis_key)));
}

constexpr OperatorInfo named_after(std::string_view name, Int weight = 1) {
  OperatorInfo op = structured(name, weight, draw_function, function_type, spell_plainly);
  op.standard = named_function(name.substr(name.find('.') + 1)).types;
  op.elementwise = true;
  return op;
}

std::vector<OperatorInfo> named_table() {
  OperatorInfo elementwise =
      structured("linalg.elementwise", 8, draw_function, function_type, spell_elementwise);
  elementwise.first_release = 21;
  elementwise.elementwise = true;
  OperatorInfo fill = structured("linalg.fill", 4, draw_fill, fill_type, spell_plainly);
  fill.containers = {Container::tensor, Container::scalar};
  OperatorInfo softmax = structured("linalg.softmax", 1, draw_softmax, softmax_type, spell_softmax);
  softmax.standard = reals;
  softmax.least_rank = 1;
  OperatorInfo transpose = structured("linalg.transpose", 6, draw_transpose, transpose_type,
                                      spell_transpose, strict_nest_dynamic);
  transpose.least_rank = 1;
  // clang-format off
  return {elementwise, fill, softmax, transpose,
          structured("linalg.copy", 3, draw_copy, copy_type, spell_plainly),
          structured("linalg.broadcast", 5, draw_broadcast, broadcast_type, spell_broadcast,
                     strict_nest_dynamic),
          named_after("linalg.add", 3), named_after("linalg.sub"), named_after("linalg.mul"),
          named_after("linalg.div"), named_after("linalg.div_unsigned"), named_after("linalg.max"),
          named_after("linalg.min"), named_after("linalg.powf"), named_after("linalg.select"),
          named_after("linalg.abs"), named_after("linalg.ceil"), named_after("linalg.floor"),
          named_after("linalg.negf"), named_after("linalg.exp"), named_after("linalg.log"),
          named_after("linalg.sqrt"), named_after("linalg.rsqrt"), named_after("linalg.square"),
          named_after("linalg.tanh"), named_after("linalg.erf"), named_after("linalg.round"),
          named_after("linalg.reciprocal")};
  // clang-format on
}

}  // namespace

std::span<const OperatorInfo> named_operators() {
  static const std::vector<OperatorInfo> table = named_table();
  return table;
}

}  // namespace tensorcheck::programs::linalg
