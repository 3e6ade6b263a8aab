// The operators of tensor that change or ask for a shape.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "properties/engine/draw.h"
#include "properties/programs/linalg/operators.h"
#include "support/text.h"

namespace tensorcheck::programs::linalg {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

/// For each dimension of the expanded form, that of the collapsed one. Empty if that has rank 0.
constexpr Key groups{.name = "groups", .kind = Key::Kind::permutation};
/// The sizes of the expanded form. In each group one is 0, and follows from the operand.
constexpr Key factors{.name = "factors", .kind = Key::Kind::permutation};
constexpr Key new_shape{.name = "shape", .kind = Key::Kind::shape};
/// The cast goes through `tensor<*x...>`.
constexpr Key through_unranked{.name = "unranked"};

Int group_count(const Step& step) {
  const List& owners = step.parameters.at(groups);
  return owners.empty() ? 0 : owners.back() + 1;
}

/// "[[0, 1], [2]]".
std::string groups_text(const Step& step) {
  const List& owners = step.parameters.at(groups);
  std::vector<List> members(group_count(step));
  for (Int d = 0; d < std::ssize(owners); ++d) members[owners[d]].push_back(d);
  std::vector<std::string> texts;
  texts.reserve(members.size());
  for (const List& group : members) texts.push_back("[" + list_text(group) + "]");
  return "[" + join(texts, ", ") + "]";
}

/// Sizes whose product is `size`.
List draw_factors(Int size, Int count) {
  List sizes(count, 1);
  for (Int prime = 2; size > 1; ++prime) {
    for (; size % prime == 0; size /= prime) sizes[between(0, count - 1)] *= prime;
  }
  return sizes;
}

void draw_collapse(Builder& builder, Step& step) {
  const Shape shape = builder.type(step.operands[0]).shape;
  List& owners = step.parameters[groups];
  if (const auto earlier = builder.producer(step.operands[0], "tensor.expand_shape");
      earlier && percent(30)) {
    owners = earlier->parameters.at(groups);
  } else if (element_count(shape) > 1 || percent(60)) {
    for (Int d = 0; d < rank(shape); ++d)
      owners.push_back(d == 0 ? 0 : owners.back() + between(0, 1));
  }
}

Type collapse_type(Step& step, const Operands& operands) {
  const Shape& shape = operands[0].shape;
  const List& owners = step.parameters.at(groups);
  require(owners.empty() ? element_count(shape) == 1 && operands.dynamic == 0
                         : owners.size() == shape.size(),
          "the groups do not fit");
  Shape collapsed(group_count(step), 1);
  for (Int d = 0; d < std::ssize(owners); ++d) collapsed[owners[d]] *= shape[d];
  step.hidden = 0;
  return operands[0].with_shape(collapsed);
}

Int collapse_dynamic(const Step& step, const Program& program) {
  const List& owners = step.parameters.at(groups);
  Int dynamic = 0;
  for (Int d = 0; d < std::ssize(owners); ++d)
    dynamic |= has_bit(dynamic_of(step, program), d) ? Int{1} << owners[d] : 0;
  return dynamic;
}

void spell_collapse(Statement& s) {
  s.write(fmt::format("tensor.collapse_shape {} {} : {} into {}", s.operands[0].name,
                      groups_text(s.step), s.operands[0].type, s.result_types()));
}

void draw_expand(Builder& builder, Step& step) {
  const Shape shape = builder.type(step.operands[0]).shape;
  List& owners = step.parameters[groups];
  List& sizes = step.parameters[factors];
  const auto earlier = builder.producer(step.operands[0], "tensor.collapse_shape");
  const bool undoes = earlier && percent(35);
  if (shape.empty()) sizes.assign(between(1, 2), 1);
  for (Int d = 0; d < rank(shape); ++d) {
    List parts = draw_factors(shape[d], one_of<Int>({1, 1, 2, 2, 2, 3}));
    if (undoes) {
      const Shape before = builder.type(earlier->operands[0]).shape;
      parts.clear();
      for (Int k = 0; k < rank(before); ++k) {
        if (earlier->parameters.at(groups)[k] == d) parts.push_back(before[k]);
      }
    }
    parts[between(0, std::ssize(parts) - 1)] = 0;
    sizes.insert(sizes.end(), parts.begin(), parts.end());
    owners.resize(sizes.size(), d);
  }
}

/// The product of the sizes that are given in the group of dimension `d`.
Int given_product(const Step& step, Int d) {
  const List& owners = step.parameters.at(groups);
  Int product = 1;
  for (Int k = 0; k < std::ssize(owners); ++k)
    product *= owners[k] == owners[d] ? std::max<Int>(step.parameters.at(factors)[k], 1) : 1;
  return product;
}

Type expand_type(Step& step, const Operands& operands) {
  require(group_count(step) == rank(operands[0].shape), "the groups do not fit");
  Shape shape = step.parameters.at(factors);
  for (Int d = 0; d < rank(shape); ++d) {
    if (shape[d] != 0) continue;
    const Int whole = operands[0].shape[step.parameters.at(groups)[d]];
    require(whole % given_product(step, d) == 0, "the factors do not divide the size");
    shape[d] = whole / given_product(step, d);
  }
  step.hidden = 0;
  return operands[0].with_shape(shape);
}

Int expand_dynamic(const Step& step, const Program& program) {
  const List& owners = step.parameters.at(groups);
  Int dynamic = 0;
  for (Int d = 0; d < std::ssize(owners); ++d) {
    if (step.parameters.at(factors)[d] == 0 && has_bit(dynamic_of(step, program), owners[d]))
      dynamic |= Int{1} << d;
  }
  return dynamic;
}

void spell_expand(Statement& s) {
  std::vector<std::string> sizes;
  for (Int d = 0; d < rank(s.step.type.shape); ++d) {
    sizes.push_back(std::to_string(s.step.type.shape[d]));
    if (!has_bit(s.step.dynamic, d)) continue;
    sizes.back() = size_of(s, 0, s.step.parameters.at(groups)[d]);
    if (const Int others = given_product(s.step, d); others > 1)
      sizes.back() = index_operation(s, "divui", sizes.back(), index_constant(s, others));
  }
  s.write(fmt::format("tensor.expand_shape {} {} output_shape [{}] : {} into {}",
                      s.operands[0].name, groups_text(s.step), join(sizes, ", "),
                      s.operands[0].type, s.result_types()));
}

void simplify_expand(const Program& program, Int value, const Offer& offer) {
  const List& sizes = program.steps[value].parameters.at(factors);
  for (Int d = 0; d < std::ssize(sizes); ++d) {
    if (sizes[d] == 0) continue;
    offer([&](Program& changed) { changed.steps[value].parameters.at(factors)[d] = 1; });
    offer([&](Program& changed) {
      for (auto& [key, list] : changed.steps[value].parameters) {
        if (!list.empty()) list.erase(list.begin() + d);
      }
    });
  }
}

void draw_reshape(Builder& builder, Step& step) {
  List shape = draw_factors(element_count(builder.type(step.operands[0]).shape), between(1, 4));
  shape[between(0, rank(shape) - 1)] = open_size;
  step.hidden = draw_hidden(rank(shape), 20);
  step.parameters[new_shape] = shape;
}

Type reshape_type(Step& step, const Operands& operands) {
  Shape shape = step.parameters.at(new_shape);
  const Int count = element_count(operands[0].shape);
  const Int given = std::abs(std::reduce(shape.begin(), shape.end(), Int{1}, std::multiplies()));
  std::ranges::replace(shape, open_size, count / given);
  require(count >= given && element_count(shape) == count, "the elements do not fill the shape");
  return operands[0].with_shape(shape);
}

void spell_reshape(Statement& s) {
  const Shape& shape = s.step.type.shape;
  const Symbol sizes =
      s.printer.constant(tensor_of(index_type(), {rank(shape)}), {shape.begin(), shape.end()});
  s.write(fmt::format("tensor.reshape {}({}) : ({}, {}) -> {}", s.operands[0].name, sizes.name,
                      s.operands[0].type, sizes.type, s.result_types()));
}

void draw_tensor_cast(Builder& builder, Step& step) {
  const Step source = builder.program().steps[step.operands[0]];
  step.hidden = draw_hidden(rank(source.type.shape), source.dynamic == 0 ? 60 : 30);
  if (percent(12)) step.parameters[through_unranked] = {1};
}

void spell_tensor_cast(Statement& s) {
  Symbol source = s.operands[0];
  const auto cast_to = [&](const std::string& type) {
    return fmt::format("tensor.cast {} : {} to {}", source.name, source.type, type);
  };
  if (s.step.number(through_unranked) != 0) {
    const std::string unranked = type_text(Step{.type = s.input, .unranked = true});
    source = s.printer.define(cast_to(unranked), unranked);
  }
  s.write(cast_to(s.result_types()));
}

void draw_concat(Builder& builder, Step& step) {
  const Type type = builder.type(step.operands[0]);
  const auto earlier = builder.producer(step.operands[0], "tensor.concat");
  const Int axis =
      earlier && percent(50) ? earlier->number(axis_key) : between(0, rank(type.shape) - 1);
  step.parameters[axis_key] = {axis};
  const auto fill = builder.producer(step.operands[0], "linalg.fill");
  for (Int more = draw::weighted<Int>({{1, 0}, {7, 1}, {3, 2}}); more > 0; --more) {
    Type other = type;
    if (percent(60)) other.shape[axis] = draw_size();
    const Int added =
        fill && percent(80)
            ? builder.append("linalg.fill",
                             {percent(75) ? fill->operands[0] : builder.leaf(type.element())},
                             {.type = other})
            : builder.operand(other);
    step.operands.insert(step.operands.begin() + between(0, std::ssize(step.operands)), added);
  }
  step.hidden = draw_hidden(rank(type.shape), 8);
}

Type concat_type(Step& step, const Operands& operands) {
  const Int axis = step.number(axis_key);
  Type type = operands[0];
  require(axis < rank(type.shape), "there is no such axis");
  Int total = 0;
  for (const Type& part : operands.types) {
    require(rank(part.shape) == rank(type.shape), "the ranks differ");
    total += type.shape[axis] = part.shape[axis];
    require(part == type, "the parts differ");
  }
  type.shape[axis] = total;
  return type;
}

Int concat_dynamic(const Step& step, const Program& program) {
  Int in_all = ~Int{0};
  Int in_any = 0;
  for (const Int operand : step.operands) {
    in_all &= program.steps[operand].dynamic;
    in_any |= program.steps[operand].dynamic;
  }
  return in_all | (in_any & (Int{1} << step.number(axis_key)));
}

void spell_concat(Statement& s) {
  s.write(fmt::format("tensor.concat dim({}) {}{}", s.step.number(axis_key), s.operand_names(),
                      s.signature()));
}

/// Mostly of a dimension that is dynamic, since any other is folded at once.
void draw_dim(Builder& builder, Step& step) {
  const Step source = builder.program().steps[step.operands[0]];
  const List order = draw::permutation(rank(source.type.shape));
  const auto found = std::ranges::find_if(order, [&](Int d) { return has_bit(source.dynamic, d); });
  step.parameters[axis_key] = {found == order.end() ? order[0] : *found};
}

Type dim_type(Step& step, const Operands& operands) {
  require(step.number(axis_key) < rank(operands[0].shape), "there is no such axis");
  return index_type();
}

void spell_dim(Statement& s) { s.written = {size_of(s, 0, s.step.number(axis_key)), "index"}; }

constexpr auto shape_table = [] {
  OperatorInfo expand =
      on_tensors("tensor.expand_shape", 5, draw_expand, expand_type, spell_expand, expand_dynamic);
  expand.simplify = simplify_expand;
  OperatorInfo concat =
      on_tensors("tensor.concat", 4, draw_concat, concat_type, spell_concat, concat_dynamic, 1);
  concat.variadic = true;
  return std::array{
      expand,
      concat,
      on_tensors("tensor.collapse_shape", 5, draw_collapse, collapse_type, spell_collapse,
                 collapse_dynamic, 1),
      on_tensors("tensor.reshape", 2, draw_reshape, reshape_type, spell_reshape, no_dynamic),
      on_tensors("tensor.cast", 5, draw_tensor_cast, same_type, spell_tensor_cast, no_dynamic, 1),
      on_tensors("tensor.dim", 1, draw_dim, dim_type, spell_dim, no_dynamic, 1)};
}();

}  // namespace

std::span<const OperatorInfo> shape_operators() { return shape_table; }

}  // namespace tensorcheck::programs::linalg
