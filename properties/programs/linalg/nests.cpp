#include "properties/programs/linalg/nests.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "properties/engine/draw.h"
#include "properties/programs/features.h"
#include "support/text.h"

namespace tensorcheck::programs::linalg {
namespace {

using draw::between;
using draw::percent;

constexpr Int most_iterations = 2048;

const AffineMap& map_of_operand(const Step& step, Int k) {
  return step.maps[std::min(k, input_count(step))];
}

/// The least and the greatest value that `index` may take.
std::pair<Int, Int> range_of(const AffineIndex& index, const Shape& trips) {
  Int low = index.offset;
  Int high = index.offset;
  for (Int d = 0; d < rank(trips); ++d)
    (index.factors[d] < 0 ? low : high) += index.factors[d] * (trips[d] - 1);
  if (index.divisor == 1 && index.modulus == 0) return {low, high};
  // MLIR would simplify any other to a loop of its own, whose size must then match.
  require(std::ranges::all_of(index.factors, [](Int f) { return f == 0 || f == 1; }),
          "only sums of loops are divided");
  high /= index.divisor;
  return {std::min<Int>(low, 0), index.modulus == 0 ? high : std::min(high, index.modulus - 1)};
}

/// A dimension of an operand.
struct Place {
  Int operand;
  Int d;
};

/// The dimensions of the first `count` operands that `loop` runs along.
std::vector<Place> places_of(const Step& step, Int loop, Int count) {
  std::vector<Place> places;
  for (Int k = 0; k < count; ++k) {
    const List loops = loops_of(map_of_operand(step, k));
    for (Int d = 0; d < std::ssize(loops); ++d) {
      if (loops[d] == loop) places.push_back({k, d});
    }
  }
  return places;
}

/// Calls `change` on each shape and axis that `loop` runs along, the later axes first.
void change_along(Program& program, Int value, Int loop,
                  const std::function<void(Shape&, Int d)>& change) {
  const Step& step = program.steps[value];
  std::set<std::pair<Int, Int>, std::greater<>> axes;
  for (const auto [k, d] : places_of(step, loop, std::ssize(step.operands)))
    axes.emplace(step.operands[k], d);
  const List output = loops_of(step.maps.back());
  if (const auto found = std::ranges::find(output, loop); found != output.end())
    axes.emplace(value, found - output.begin());
  for (const auto& [owner, d] : axes) change(program.steps[owner].type.shape, d);
}

}  // namespace

AffineMap identity_map(Int loops) { return picking(loops, axes_up_to(loops)); }

List loops_of(const AffineMap& map) {
  List loops(map.results.size());
  std::ranges::transform(map.results, loops.begin(), plain_dimension);
  return loops;
}

bool is_projection(const AffineMap& map) {
  return std::ssize(loops_missing_from(map)) + std::ssize(map.results) == map.dimensions;
}

List loops_missing_from(const AffineMap& map) {
  const List present = loops_of(map);
  List missing = axes_up_to(map.dimensions);
  std::erase_if(missing, [&](Int loop) { return std::ranges::count(present, loop) > 0; });
  return missing;
}

Shape draw_trips(const Step& step, const Shape& first) {
  const AffineMap& map = step.maps[0];
  require(std::ssize(map.results) == rank(first), "the first input has another rank");
  Shape trips(map.dimensions, 0);
  for (Int d = 0; d < rank(first); ++d) {
    // The last loops of a window run over the kernel, and the first gets the room that is left.
    const AffineIndex& index = map.results[d];
    const Int leading =
        std::ranges::find_if(index.factors, [](Int f) { return f > 0; }) - index.factors.begin();
    Int room = std::max<Int>(first[d] - 1 - index.offset, 0);
    for (Int loop = map.dimensions - 1; loop >= leading; --loop) {
      const Int factor = index.factors[loop];
      if (factor <= 0) continue;
      trips[loop] = std::min(room / factor + 1, loop == leading ? first[d] : between(1, 3));
      room -= (trips[loop] - 1) * factor;
    }
  }
  for (Int& count : trips) count = count > 0 ? count : std::min<Int>(draw_size(), 4);
  return trips;
}

Shape reach_of(const AffineMap& map, const Shape& trips) {
  Shape shape;
  for (const AffineIndex& index : map.results) shape.push_back(range_of(index, trips).second + 1);
  return shape;
}

Int draw_input(Builder& builder, const Type& type) {
  if (is_scalar(type) || percent(90)) return builder.operand(type);
  return builder.append("linalg.fill", {builder.leaf(type.element(), {0, 1})}, {.type = type});
}

void draw_destination(Builder& builder, Step& step, const Type& type, bool is_read) {
  step.type = type;
  if (!is_read && percent(80)) {
    step.hidden = draw_hidden(rank(type.shape), 2);
  } else if (percent(35)) {
    const Int start = percent(70) ? builder.constant(type.element(), {0})
                                  : builder.leaf(type.element(), {1, -0.0});
    step.operands.push_back(builder.append("linalg.fill", {start}, {.type = type}));
  } else {
    step.operands.push_back(builder.operand(type, {0}));
  }
}

Type nest_type(Step& step, const Operands& operands) {
  const AffineMap& output = step.maps.back();
  require(std::ssize(operands.types) >= input_count(step) && is_projection(output),
          "the inputs or the outputs' map do not fit");
  Shape trips(output.dimensions, 0);
  for (Int k = 0; k < std::ssize(operands.types); ++k) {
    const AffineMap& map = map_of_operand(step, k);
    require(
        map.dimensions == output.dimensions && std::ssize(map.results) == rank(operands[k].shape),
        "a map does not fit its operand");
    require(k < input_count(step) || !is_scalar(operands[k]), "a destination is a tensor");
    for (Int d = 0; d < rank(operands[k].shape); ++d) {
      const Int loop = plain_dimension(map.results[d]);
      if (loop < 0) continue;
      require(trips[loop] == 0 || trips[loop] == operands[k].shape[d], "the sizes differ");
      trips[loop] = operands[k].shape[d];
    }
  }
  const List kept = loops_of(output);
  for (Int d = 0; d < std::ssize(kept); ++d) {
    if (trips[kept[d]] == 0) trips[kept[d]] = d < rank(step.type.shape) ? step.type.shape[d] : 1;
  }
  require(std::ranges::all_of(trips, [](Int count) { return count > 0; }) &&
              element_count(trips) <= most_iterations,
          "a loop has no size, or the nest is too long");
  for (Int k = 0; k < input_count(step); ++k) {
    for (Int d = 0; d < rank(operands[k].shape); ++d) {
      const auto [low, high] = range_of(step.maps[k].results[d], trips);
      require(low >= 0 && high < operands[k].shape[d], "a map leaves its operand");
    }
  }
  if (!has_destination(step)) return tensor_of(step.type, reach_of(output, trips));
  step.hidden = 0;
  return operands[input_count(step)];
}

void require_convertible(const Type& from, const Type& to) {
  const bool rivals = is_float(from.dtype) && is_float(to.dtype) && from.width() == to.width();
  require(from.element() == to.element() || (!rivals && !from.is_index && !to.is_index),
          "there is no such conversion");
}

Int nest_dynamic(const Step& step, const Program& program) {
  if (has_destination(step)) {
    const Int dynamic = dynamic_of(step, program, input_count(step));
    require(program.steps[step.operands.back()].dynamic == dynamic, "the destinations differ");
    return dynamic;
  }
  const List kept = loops_of(step.maps.back());
  Int dynamic = 0;
  for (Int d = 0; d < std::ssize(kept); ++d) {
    const std::vector<Place> places = places_of(step, kept[d], input_count(step));
    const auto is_dynamic = [&](Place at) {
      return has_bit(dynamic_of(step, program, at.operand), at.d);
    };
    if (!places.empty() && std::ranges::all_of(places, is_dynamic)) dynamic |= Int{1} << d;
  }
  return dynamic;
}

Int strict_nest_dynamic(const Step& step, const Program& program) {
  const Int dynamic = nest_dynamic(step, program);
  const List kept = loops_of(step.maps.back());
  for (Int d = 0; d < std::ssize(kept); ++d) {
    for (const Place at : places_of(step, kept[d], input_count(step))) {
      require(
          has_bit(dynamic_of(step, program, at.operand), at.d) == has_bit(dynamic | step.hidden, d),
          "a loop is dynamic in only some operands");
    }
  }
  return dynamic;
}

void renumber(Program& program, Int first, Int shift) {
  const auto move = [&](List& values) {
    for (Int& value : values) value += value >= first ? shift : 0;
  };
  for (Step& step : program.steps) move(step.operands);
  move(program.results);
}

void give_own_argument(Program& program, Int value, Int k) {
  const Step& old = program.steps[program.steps[value].operands[k]];
  const Step argument{.type = old.type, .hidden = old.dynamic};
  renumber(program, 0, 1);
  program.steps[value].operands[k] = 0;
  program.steps.insert(program.steps.begin(), argument);
}

void simplify_nest(const Program& program, Int value, const Offer& offer) {
  const Step& step = program.steps[value];
  offer([&](Program& changed) { changed.steps[value].operands.resize(input_count(step)); });
  for (Int k = 0; k < std::ssize(step.operands) && !program.is_region; ++k) {
    if (use_count(program, step.operands[k]) > 1)
      offer([&](Program& changed) { give_own_argument(changed, value, k); });
  }
  for (Int loop = 0; loop < step.maps.back().dimensions; ++loop) {
    offer([&](Program& changed) {
      change_along(changed, value, loop,
                   [](Shape& shape, Int d) { shape.erase(shape.begin() + d); });
      for (AffineMap& map : changed.steps[value].maps) map = without_dimension(map, loop);
    });
    for (const Int trips : {1, 2}) {
      offer([&](Program& changed) {
        change_along(changed, value, loop,
                     [&](Shape& shape, Int d) { shape[d] = std::min(shape[d], trips); });
      });
    }
  }
}

void describe_nest(Description& d) {
  d.add_if(has_destination(d.step), "destination");
  const auto is_lone = [&](Int operand) { return is_scalar(d.program.steps[operand].type); };
  d.add_if(std::ranges::any_of(d.step.operands, is_lone), "scalar-input");
  d.add_if(!loops_missing_from(d.step.maps.back()).empty(), "reduces");
}

std::string ins_and_outs(Statement& s, Int left_out) {
  const Step& step = s.step;
  std::vector<Symbol> inputs;
  for (Int k = 0; k < input_count(step); ++k) {
    if (!has_bit(left_out, k)) inputs.push_back(s.operands[k]);
  }
  std::vector<Symbol> outputs(s.operands.begin() + input_count(step), s.operands.end());
  if (outputs.empty()) {
    const std::string sizes = dynamic_sizes(s, nest_dynamic(step, s.program), [&](Int d) {
      const Place at = places_of(step, loops_of(step.maps.back())[d], input_count(step))[0];
      return size_of(s, at.operand, at.d);
    });
    outputs.push_back(empty_result(s, step.type, sizes));
    for (const Type& type : step.further) outputs.push_back(empty_result(s, type, sizes));
  }
  const auto group = [](std::string_view word, const std::vector<Symbol>& symbols) {
    return fmt::format("{}({} : {})", word, names_of(symbols), types_of(symbols));
  };
  return (inputs.empty() ? "" : group("ins", inputs) + " ") + group("outs", outputs);
}

std::string maps_text(const std::vector<AffineMap>& maps) {
  std::vector<std::string> texts(maps.size());
  std::ranges::transform(maps, texts.begin(), map_text);
  return "indexing_maps = [" + join(texts, ", ") + "]";
}

void write_named(Statement& s, std::string_view head) {
  if (s.step.number(cast_key) != 0) s.attribute("cast", "#linalg.type_fn<cast_unsigned>");
  const std::string operands = ins_and_outs(s);
  s.write(fmt::format("{}{}{}{} {} -> {}", s.name, head.empty() ? "" : " ", head,
                      s.attributes.empty() ? "" : " {" + s.attributes + "}", operands,
                      s.result_types()));
}

}  // namespace tensorcheck::programs::linalg
