// The structured operators that spell out their body: generic, map and reduce.

#include <fmt/core.h>

#include <algorithm>

#include "properties/engine/draw.h"
#include "properties/programs/linalg/bodies.h"
#include "support/text.h"

namespace tensorcheck::programs::linalg {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

/// The body takes its scalar inputs from outside, and they are no operands.
constexpr Key captures{.name = "captures"};

Type draw_result_element(const Type& input) {
  return percent(80) ? input.element() : arith::draw_element_type();
}

/// Mostly in order.
List draw_picked(Int loops, Int percent_dropped) {
  List picked = percent(35) ? draw::permutation(loops) : axes_up_to(loops);
  std::erase_if(picked, [&](Int) { return percent(percent_dropped); });
  return picked;
}

/// Turns one result of a map into more than a loop.
void complicate(AffineMap& map, const Shape& trips) {
  if (map.results.empty()) return;
  AffineIndex& index = map.results[between(0, std::ssize(map.results) - 1)];
  const Int loop = std::max<Int>(plain_dimension(index), 0);
  const AffineIndex constant{.factors = List(map.dimensions), .offset = one_of<Int>({0, 0, 1})};
  switch (between(0, 7)) {
    case 0: index.offset += between(1, 2); break;
    case 1: index.factors[loop] *= 2; break;
    case 2: index.factors[between(0, map.dimensions - 1)] += 1; break;
    case 3: (percent(50) ? index.divisor : index.modulus) = between(2, 3); break;
    case 4:
      index.factors[loop] = -1;
      index.offset = trips[loop] - 1;
      break;
    case 5: index = picking(map.dimensions, {between(0, map.dimensions - 1)}).results[0]; break;
    default: index = constant;
  }
}

/// Changes the maps of a named operator a little: in a way that keeps it that operator, or not.
void disturb(std::vector<AffineMap>& maps) {
  const Int loops = maps[0].dimensions;
  const Int k = between(0, std::ssize(maps) - 1);
  std::vector<AffineIndex>& results = maps[k].results;
  const Int last = std::ssize(results) - 1;
  if (percent(25) || last < 0) {
    const List order = draw::permutation(loops);
    for (AffineMap& map : maps) {
      for (AffineIndex& index : map.results) index.factors = permuted(index.factors, order);
    }
  } else if (last > 0 && percent(65)) {
    std::swap(results[percent(60) ? last - 1 : between(0, last - 1)], results[last]);
  } else if (k > 0 && percent(50)) {
    results.erase(results.begin() + between(0, last));
  } else if (k + 1 < std::ssize(maps)) {
    AffineIndex& index = results[between(0, last)];
    (percent(50) ? index.offset : index.factors[between(0, loops - 1)]) += 1;
  }
}

void draw_like_product(Builder& builder, Step& step, const Form& form) {
  for (Int changes = draw::weighted<Int>({{6, 0}, {3, 1}, {1, 2}}); changes > 0; --changes)
    disturb(step.maps);
  draw_product_operands(builder, step, form);
  draw_product_body(builder, step, form);
}

/// A copy, fill, transposition, broadcast or one elementwise operator.
void draw_like_function(Builder& builder, Step& step) {
  const Type type = builder.type(step.operands[0]);
  const Int loops = rank(type.shape) + (percent(20) ? 1 : 0);
  List picked = percent(30) ? draw::permutation(loops) : axes_up_to(loops);
  if (loops > rank(type.shape)) picked.erase(picked.begin() + between(0, loops - 1));
  step.maps = {picking(loops, picked)};
  const Shape trips = draw_trips(step, type.shape);
  const Int inputs = draw::weighted<Int>({{1, 0}, {6, 1}, {4, 2}});
  if (inputs == 0) {
    step.operands = {builder.leaf(type.element(), {0})};
    step.maps = {picking(loops, {})};
  } else if (inputs == 2) {
    step.maps.push_back(percent(70) ? step.maps[0] : picking(loops, draw_picked(loops, 30)));
    const Type other = type.with_shape(reach_of(step.maps[1], trips));
    step.operands.push_back(draw_input(builder, other.shape.empty() ? other.element() : other));
  }
  step.maps.push_back(percent(80) ? identity_map(loops) : picking(loops, draw::permutation(loops)));
  const Type result = percent(90) ? type.element() : arith::draw_element_type();
  draw_simple_body(builder, step, result);
  draw_destination(builder, step, tensor_of(result, reach_of(step.maps.back(), trips)),
                   reads_outputs(step));
}

void draw_destinations(Builder& builder, Step& step, const std::vector<Type>& results,
                       const Shape& trips) {
  const Shape shape = reach_of(step.maps.back(), trips);
  draw_destination(builder, step, tensor_of(results[0], shape), reads_outputs(step));
  if (results.size() > 1 && has_destination(step))
    step.operands.push_back(builder.operand(tensor_of(results[1], shape)));
}

void draw_free_generic(Builder& builder, Step& step) {
  const Type type = builder.type(step.operands[0]);
  const Int loops = rank(type.shape) + (percent(25) ? 1 : 0);
  List picked = draw_picked(loops, 0);
  picked.resize(type.shape.size());
  step.maps = {picking(loops, picked)};
  const Shape trips = draw_trips(step, type.shape);
  for (Int more = draw::weighted<Int>({{4, 0}, {5, 1}, {2, 2}}); more > 0; --more) {
    AffineMap map = picking(loops, draw_picked(loops, one_of<Int>({0, 0, 0, 40, 100})));
    if (percent(25)) complicate(map, trips);
    const Type other = tensor_of(draw_result_element(type), reach_of(map, trips));
    const Int input =
        draw_input(builder, other.shape.empty() && percent(60) ? other.element() : other);
    const Int place = percent(30) ? 0 : std::ssize(step.maps);
    step.operands.insert(step.operands.begin() + place, input);
    step.maps.insert(step.maps.begin() + place, std::move(map));
  }
  if (percent(4)) {
    step.operands.clear();
    step.maps.clear();
  }
  step.maps.push_back(picking(loops, draw_picked(loops, percent(25) ? 45 : 0)));
  std::vector<Type> results{draw_result_element(type)};
  if (percent(12)) results.push_back(draw_result_element(type));
  draw_free_body(builder, step, results, true);
  draw_destinations(builder, step, results, trips);
}

void draw_generic(Builder& builder, Step& step) {
  const Int input_rank = rank(builder.type(step.operands[0]).shape);
  const Int kind = between(0, 99);
  if (kind < 10 && input_rank > 0) {
    step.maps = draw_contraction_maps(input_rank);
    return draw_like_product(builder, step, forms[0]);
  }
  (kind < 45 ? draw_like_function : draw_free_generic)(builder, step);
  const auto is_lone = [&](Int operand) { return is_scalar(builder.type(operand)); };
  if (std::ranges::any_of(step.operands, is_lone) && percent(50)) step.parameters[captures] = {1};
}

void spell_generic(Statement& s) {
  const Step& step = s.step;
  std::vector<Symbol> arguments(input_count(step) + step.further.size() + 1);
  std::vector<AffineMap> maps;
  Int captured = 0;
  for (Int k = 0; k < std::ssize(arguments); ++k) {
    if (k < input_count(step) && step.number(captures) != 0 &&
        is_scalar(s.program.steps[step.operands[k]].type)) {
      captured |= Int{1} << k;
      arguments[k] = s.operands[k];
    } else {
      maps.push_back(step.maps[std::min(k, input_count(step))]);
    }
  }
  std::vector<std::string> iterators(step.maps[0].dimensions, "\"parallel\"");
  for (const Int loop : loops_missing_from(step.maps.back())) iterators[loop] = "\"reduction\"";
  const std::string operands = ins_and_outs(s, captured);
  s.write(fmt::format("linalg.generic {{{}, iterator_types = [{}]}} {} {{", maps_text(maps),
                      join(iterators, ", "), operands));
  write_block(s.printer, step.regions[0], arguments, "linalg.yield");
  s.printer.close("} -> " + s.result_types());
}

void draw_map(Builder& builder, Step& step) {
  const Type type = builder.type(step.operands[0]);
  if (percent(50))
    step.operands.push_back(draw_input(builder, type.with_element(draw_result_element(type))));
  step.maps.assign(step.operands.size() + 1, identity_map(rank(type.shape)));
  const std::vector<Type> results{draw_result_element(type)};
  draw_free_body(builder, step, results, false);
  draw_destinations(builder, step, results, type.shape);
}

Type map_type(Step& step, const Operands& operands) {
  require(std::ranges::none_of(operands.types, is_scalar) && !operands.types.empty() &&
              std::ranges::count(step.maps, identity_map(step.maps[0].dimensions)) ==
                  std::ssize(step.maps) &&
              input_count(step) > 0 && !reads_outputs(step),
          "a map takes tensors of one shape");
  return body_type(step, operands);
}

void draw_reduce(Builder& builder, Step& step) {
  const Type type = builder.type(step.operands[0]);
  const Int loops = rank(type.shape);
  List kept = axes_up_to(loops);
  kept.erase(kept.begin() + between(0, loops - 1));
  std::erase_if(kept, [](Int) { return percent(25); });
  step.maps = {identity_map(loops), picking(loops, kept)};
  const std::vector<Type> results{draw_result_element(type)};
  draw_free_body(builder, step, results, false);
  draw_destinations(builder, step, results, type.shape);
}

Type reduce_type(Step& step, const Operands& operands) {
  require(input_count(step) == 1 && step.maps[0] == identity_map(step.maps[1].dimensions) &&
              std::ranges::is_sorted(loops_of(step.maps[1])),
          "the maps are no reduction");
  return body_type(step, operands);
}

/// These two list the arguments of their body ahead of it.
void spell_map_or_reduce(Statement& s) {
  const Program& region = s.step.regions[0];
  const bool reduces = s.name == "linalg.reduce";
  const std::string operands = ins_and_outs(s);
  std::vector<Symbol> arguments;
  for (Int k = 0; k <= input_count(s.step); ++k)
    arguments.push_back(s.printer.fresh(type_text(region.steps[k])));
  const std::string dimensions =
      fmt::format(" dimensions = [{}]", list_text(loops_missing_from(s.step.maps.back())));
  s.write(fmt::format("{} {}{} ({}) {{", s.name, operands, reduces ? dimensions : "",
                      declarations_of(arguments)));
  write_block(s.printer, region, arguments, "linalg.yield");
  s.printer.close("}");
}

std::vector<OperatorInfo> generic_table() {
  OperatorInfo generic = structured("linalg.generic", 50, draw_generic, body_type, spell_generic);
  generic.containers = {Container::tensor, Container::scalar};
  OperatorInfo map =
      structured("linalg.map", 4, draw_map, map_type, spell_map_or_reduce, strict_nest_dynamic);
  OperatorInfo reduce = structured("linalg.reduce", 4, draw_reduce, reduce_type,
                                   spell_map_or_reduce, strict_nest_dynamic);
  reduce.least_rank = 1;
  // Before, its body had no argument for the output, and our parser does not read that.
  map.first_release = 22;
  std::vector<OperatorInfo> table{generic, map, reduce};
  for (OperatorInfo& op : table) op.simplify = simplify_with_body;
  return table;
}

}  // namespace

Int draw_product_lookalike(Builder& builder, Int input) {
  const Form& form =
      forms[percent(55) ? one_of<Int>({0, 0, 1}) : between(0, std::ssize(forms) - 1)];
  Step& leaf = builder.program().steps[input];
  require(builder.palette().has(leaf.type.dtype), "the palette lacks the type");
  leaf.type = tensor_of(leaf.type, draw_sizes(form.input_rank()));
  Step step{.op = generic_operators().data(), .operands = {input}};
  draw_maps(form, step);
  step.parameters.clear();
  draw_like_product(builder, step, form);
  return builder.append(std::move(step));
}

std::span<const OperatorInfo> generic_operators() {
  static const std::vector<OperatorInfo> table = generic_table();
  return table;
}

}  // namespace tensorcheck::programs::linalg
