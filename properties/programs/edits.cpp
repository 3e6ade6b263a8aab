#include "properties/programs/edits.h"

#include <algorithm>

namespace tensorcheck::programs {

void redirect(Program& program, Int from, Int to) {
  for (Step& step : program.steps) {
    if (step.part == 0) std::ranges::replace(step.operands, from, to);
  }
  std::ranges::replace(program.results, from, to);
}

void inline_region(Program& program, Int at, const Program& region) {
  const List inputs = program.steps[at].operands;
  const Int arguments = std::ranges::count_if(region.steps, &Step::is_argument);
  const Int added = std::ssize(region.steps) - arguments;
  const auto shift = [&](List& values) {
    for (Int& value : values) value += value >= at ? added : 0;
  };
  for (Step& step : program.steps) shift(step.operands);
  shift(program.results);
  const auto moved = [&](Int value) {
    return value < arguments ? inputs[value] : at + value - arguments;
  };
  for (Int value = arguments; value < arguments + added; ++value) {
    Step step = region.steps[value];
    std::ranges::transform(step.operands, step.operands.begin(), moved);
    program.steps.insert(program.steps.begin() + moved(value), std::move(step));
  }
  redirect(program, at + added, moved(region.results[0]));
}

void erase_axis(List& list, Int axis, Int each) {
  list.erase(list.begin() + axis * each, list.begin() + (axis + 1) * each);
}

void drop_axis(Step& step, Int axes, Int axis) {
  if (rank(step.type.shape) == axes) {
    erase_axis(step.type.shape, axis);
    step.hidden = (step.hidden & ((1 << axis) - 1)) | (step.hidden >> (axis + 1) << axis);
  }
  for (auto& [key, list] : step.parameters) {
    if (key.kind == Key::Kind::axis) {
      for (Int& d : list) d -= d >= axis && d > 0 ? 1 : 0;
    }
    if (key.per_axis == 0 || std::ssize(list) != key.per_axis * axes) continue;
    const Int source = list[axis];
    erase_axis(list, axis, key.per_axis);
    if (key.kind != Key::Kind::permutation) continue;
    for (Int& d : list) d -= d > source ? 1 : 0;
  }
  for (AffineMap& map : step.maps) {
    if (map.dimensions == axes) map = without_dimension(map, axis);
  }
}

List simpler_entries(const Key& key, Int entry, Int size) {
  using enum Key::Kind;
  const Int neutral = key.neutral;
  List entries;
  if (key.kind == flags) {
    for (Int bit = 1; bit <= entry; bit *= 2) entries.push_back(entry & ~bit);
  } else if (key.kind == choice) {
    // Failures that several words give then meet at the first.
    for (Int earlier = 0; earlier < entry; ++earlier) entries.push_back(earlier);
  } else if ((key.kind == amount || key.kind == axis) && entry != neutral) {
    entries = {neutral, neutral + (entry > neutral ? 1 : -1), neutral + (entry - neutral) / 2};
  } else if ((key.kind == extents || key.kind == shape) && entry == open_size) {
    entries = {size};
  } else if (key.kind == extents) {
    entries = {1, std::max<Int>(entry - 1, 1)};
  }
  return entries;
}

}  // namespace tensorcheck::programs
