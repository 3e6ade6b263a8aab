#include "properties/programs/shrinker.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <set>

#include "properties/programs/features.h"
#include "properties/programs/operators/operator.h"

namespace tensorcheck::programs {
namespace {

/// From the simplest on. 0 and 1 are not here: directories treat them apart, so they would lead to
/// another fault.
constexpr std::array plain_numbers{2.0, 3.0, -2.0, 100.0, 0.5, 1.5};
constexpr std::array plain_types{DType::f32, DType::s32, DType::s8};

void for_each_step(Program& program, const std::function<void(Step&)>& visit) {
  for (Step& step : program.steps) {
    visit(step);
    for (Program& region : step.regions) for_each_step(region, visit);
  }
}

Int nonstandard_operations(const Program& program) {
  return std::ranges::count_if(program.steps, [&](const Step& step) {
    return step.op != nullptr && !step.op->standard.has(program.steps[step.operands[0]].type.dtype);
  });
}

void redirect(Program& program, Int from, Int to) {
  for (Step& step : program.steps) std::ranges::replace(step.operands, from, to);
  std::ranges::replace(program.results, from, to);
}

/// Puts the steps of `region` in front of the operation `at`, and gives their result to its users.
void inline_region(Program& program, Int at, const Program& region) {
  const Int input = program.steps[at].operands[0];
  const Int added = std::ssize(region.steps) - 1;
  const auto shift = [&](List& values) {
    for (Int& value : values) value += value >= at ? added : 0;
  };
  for (Step& step : program.steps) shift(step.operands);
  shift(program.results);
  const auto moved = [&](Int value) { return value == 0 ? input : at + value - 1; };
  for (Int value = 1; value <= added; ++value) {
    Step step = region.steps[value];
    std::ranges::transform(step.operands, step.operands.begin(), moved);
    program.steps.insert(program.steps.begin() + moved(value), std::move(step));
  }
  redirect(program, at + added, moved(region.results[0]));
}

void erase_axis(List& list, Int axis, Int each = 1) {
  list.erase(list.begin() + axis * each, list.begin() + (axis + 1) * each);
}

/// Removes `axis` from whatever in `step` is written for `axes` axes.
void drop_axis(Step& step, Int axes, Int axis) {
  if (rank(step.type.shape) == axes) {
    erase_axis(step.type.shape, axis);
    step.hidden = (step.hidden & ((1 << axis) - 1)) | (step.hidden >> (axis + 1) << axis);
  }
  for (auto& [key, list] : step.parameters) {
    const Int each = key == Key::padding ? 2 : 1;
    if (key == Key::axis) list[0] -= list[0] >= axis && list[0] > 0 ? 1 : 0;
    if (key == Key::axis || key > Key::padding || std::ssize(list) != each * axes) continue;
    const Int source = list[axis];
    erase_axis(list, axis, each);
    if (key != Key::perms) continue;
    for (Int& d : list) d -= d > source ? 1 : 0;
  }
}

/// Collects the valid variants of one program.
class Variants {
 public:
  /// `kept` is 1 for a region, whose argument must stay.
  explicit Variants(const Program& program, Int kept = 0) : program_(program), kept_(kept) {}

  std::vector<Program> take() { return std::move(found_); }

  void drop_operations() {
    offer([](Program&) {});
    for (Int value = 0; value < std::ssize(program_.steps); ++value) {
      if (program_.steps[value].op != nullptr) drop_operation(value);
    }
    std::ranges::stable_sort(found_, {}, operation_count);
  }

  void simplify() {
    simplify_types();
    simplify_shapes();
    for (Int value = 0; value < std::ssize(program_.steps); ++value) {
      simplify_step(value);
      simplify_parameters(value);
      simplify_values(value);
    }
  }

 private:
  void offer(const std::function<void(Program&)>& change) {
    Program variant = program_;
    change(variant);
    variant = pruned(variant, kept_);
    if (!infer(variant) || (kept_ == 0 && operation_count(variant) == 0)) return;
    for_each_step(variant, [](Step& step) {
      if (!step.is_constant()) return;
      step.values.resize(std::min(std::ssize(step.values), element_count(step.type.shape)));
    });
    // A fault within the specification must not turn into one beyond it.
    if (variant != program_ && std::ranges::count(found_, variant) == 0 &&
        nonstandard_operations(variant) <= nonstandard_operations(program_))
      found_.push_back(std::move(variant));
  }

  void offer_at(Int value, const std::function<void(Step&)>& change) {
    offer([&](Program& program) { change(program.steps[value]); });
  }

  void offer_everywhere(const std::function<void(Step&)>& change) {
    offer([&](Program& program) { for_each_step(program, change); });
  }

  void offer_argument(Int value) {
    if (kept_ > 0) return;
    offer_at(value, [](Step& step) { step = {.type = step.type, .hidden = step.dynamic}; });
  }

  void drop_operation(Int value) {
    const Step& step = program_.steps[value];
    offer([&](Program& program) { program.results = {value}; });
    offer_argument(value);
    if (const std::optional<Step> constant = as_constant(program_, value))
      offer_at(value, [&](Step& replaced) { replaced = *constant; });
    for (const Int operand : step.operands)
      offer([&](Program& program) { redirect(program, value, operand); });
    for (std::size_t r = 0; r < step.regions.size(); ++r) {
      offer([&](Program& program) { inline_region(program, value, step.regions[r]); });
      Variants inner(step.regions[r], 1);
      inner.drop_operations();
      for (const Program& region : inner.take())
        offer_at(value, [&](Step& owner) { owner.regions[r] = region; });
    }
  }

  void simplify_types() {
    std::set<DType> types;
    for (const Step& step : program_.steps) types.insert(step.type.dtype);
    for (const DType from : types) {
      for (const DType to : plain_types) {
        if (to == from) break;
        offer_everywhere([&](Step& step) {
          if (step.type.dtype != from) return;
          step.type.dtype = to;
          for (double& value : step.values) {
            const bool lowest = value == lowest_value(from) && value != 0;
            value = lowest ? lowest_value(to) : round_to(value, to);
          }
        });
      }
    }
  }

  /// Offers smaller sizes in place of `size`, wherever `chosen` says so.
  void reduce_size(Int size, const std::function<bool(const Step&, Int axis)>& chosen) {
    for (const Int smaller : std::set<Int>{1, 2, size / 2, size - 1}) {
      if (smaller < 1 || smaller >= size) continue;
      offer_everywhere([&](Step& step) {
        for (Int d = 0; d < rank(step.type.shape) && step.op == nullptr; ++d) {
          if (step.type.shape[d] == size && chosen(step, d)) step.type.shape[d] = smaller;
        }
      });
    }
  }

  void simplify_shapes() {
    offer_everywhere([](Step& step) { step.hidden = 0; });
    offer_everywhere([](Step& step) { std::ranges::fill(step.type.shape, 1); });
    for (const Step& leaf : program_.steps) {
      if (leaf.op != nullptr) continue;
      const Shape& shape = leaf.type.shape;
      for (Int axis = 0; axis < rank(shape); ++axis) {
        if (rank(shape) > 1)
          offer_everywhere([&](Step& step) { drop_axis(step, rank(shape), axis); });
        reduce_size(shape[axis], [](const Step&, Int) { return true; });
        reduce_size(shape[axis], [&](const Step&, Int d) { return d == axis; });
        reduce_size(shape[axis],
                    [&](const Step& step, Int d) { return d == axis && step == leaf; });
      }
    }
  }

  void simplify_step(Int value) {
    const Step& step = program_.steps[value];
    if (step.is_constant()) offer_argument(value);
    if (program_.results.size() > 1)
      offer([&](Program& program) { std::erase(program.results, value); });
    for (Int d = 0; d < rank(step.type.shape); ++d) {
      if (has_bit(step.hidden, d)) offer_at(value, [&](Step& s) { s.hidden &= ~(1 << d); });
    }
    // The choices of a select need not keep the type of its condition.
    if (step.op != nullptr && step.op->name == "select" && step.type.dtype == DType::boolean) {
      offer([&](Program& program) {
        for (Int k = 0; k < 2; ++k) program.steps[step.operands[k]].type.dtype = plain_types[0];
      });
    }
    for (Int k = 0; k < std::ssize(step.operands); ++k) {
      if (step.op->name == "concat" && step.operands.size() > 1)
        offer_at(value, [&](Step& s) { s.operands.erase(s.operands.begin() + k); });
      // Where no broadcast is needed, none is left.
      const Step& operand = program_.steps[step.operands[k]];
      if (step.op->elementwise && operand.op == nullptr && step.operands.size() > 1)
        offer_at(step.operands[k], [&](Step& s) { s.type.shape = step.type.shape; });
    }
  }

  void simplify_parameters(Int value) {
    const Step& step = program_.steps[value];
    for (const auto& entry : step.parameters) {
      const Key key = entry.first;
      const List& list = entry.second;
      const std::optional<Int> neutral = neutral_entry(key);
      if (neutral)
        offer_at(value, [&](Step& s) { std::ranges::fill(s.parameters[key], *neutral); });
      for (Int i = 0; i < std::ssize(list) && key != Key::perms; ++i) {
        const auto set = [&](Int number) {
          offer_at(value, [&](Step& s) { s.parameters[key][i] = number; });
        };
        if (neutral) {
          set(*neutral);
          if (list[i] != *neutral) set(*neutral + (list[i] > *neutral ? 1 : -1));
          set(*neutral + (list[i] - *neutral) / 2);
        } else if (list[i] == open_size) {
          set(step.type.shape[i]);
        } else if (key == Key::size) {
          set(1);
          set(std::max<Int>(list[i] - 1, 1));
        } else if (list[i] == 1 && list.size() > 1) {
          offer_at(value, [&](Step& s) { erase_axis(s.parameters[key], i); });
        }
      }
    }
  }

  void simplify_values(Int value) {
    const Step& step = program_.steps[value];
    const std::vector<double>& values = step.values;
    constexpr std::size_t most_tried = 6;
    if (step.is_constant() && values.size() > 1) {
      for (std::size_t i = 0; i < std::min(values.size(), most_tried); ++i)
        offer_at(value, [&](Step& s) { s.values = {values[i]}; });
      offer_at(value, [](Step& s) { s.values = {plain_numbers[0], plain_numbers[1]}; });
      offer_at(value, [&](Step& s) { s.values.resize(values.size() / 2); });
      offer_at(value, [&](Step& s) {
        s.values.assign(values.begin() + std::ssize(values) / 2, values.end());
      });
    }
    for (std::size_t i = 0; i < values.size() && values.size() <= most_tried; ++i) {
      for (const double number : plain_numbers) {
        if (number == values[i]) break;
        if (round_to(number, step.type.dtype) == number)
          offer_at(value, [&](Step& s) { s.values[i] = number; });
      }
    }
  }

  const Program& program_;
  Int kept_;
  std::vector<Program> found_;
};

}  // namespace

std::vector<Program> fewer_operations(const Program& program) {
  Variants variants(program);
  variants.drop_operations();
  return variants.take();
}

std::vector<Program> simpler_programs(const Program& program) {
  Variants variants(program);
  variants.drop_operations();
  variants.simplify();
  return variants.take();
}

}  // namespace tensorcheck::programs
