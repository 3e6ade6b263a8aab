#include "properties/programs/shrinker.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <set>

#include "properties/programs/dialect.h"
#include "properties/programs/edits.h"
#include "properties/programs/features.h"

namespace tensorcheck::programs {
namespace {

/// From the simplest on. 0 and 1 are not here: rewrites treat them apart, so they would lead to
/// another fault.
constexpr std::array simple_numbers{2.0, 3.0, -2.0, 100.0, 0.5, 1.5};

void for_each_step(Program& program, const std::function<void(Step&)>& visit) {
  for (Step& step : program.steps) {
    visit(step);
    for (Program& region : step.regions) for_each_step(region, visit);
  }
}

Int nonstandard_operations(const Program& program) {
  return std::ranges::count_if(program.steps, [&](const Step& step) {
    return step.op != nullptr && !step.operands.empty() &&
           !step.op->standard.has(program.steps[step.operands[0]].type.dtype);
  });
}

std::vector<std::string> near_misses(const Program& program) {
  if (program.pattern == nullptr) return {};
  std::vector<std::string> features = features_of(program);
  std::erase_if(features, std::not_fn(is_near_miss));
  return features;
}

/// Collects the valid variants of one program.
class Variants {
 public:
  explicit Variants(const Program& program) : program_(program) {}

  std::vector<Program> take() { return std::move(found_); }

  void drop_operations() {
    offer([](Program&) {});
    for (Int value = 0; value < std::ssize(program_.steps); ++value) {
      if (!program_.steps[value].is_leaf()) drop_operation(value);
    }
    std::ranges::stable_sort(found_, {}, operation_count);
  }

  void simplify() {
    simplify_types();
    simplify_shapes();
    simplify_steps();
  }

 private:
  void simplify_steps() {
    for (Int value = 0; value < std::ssize(program_.steps); ++value) {
      simplify_step(value);
      simplify_parameters(value);
      simplify_values(value);
      offer_regions(value, &Variants::simplify_steps);
    }
  }

  void offer_regions(Int value, void (Variants::*vary)()) {
    const std::vector<Program>& regions = program_.steps[value].regions;
    for (std::size_t r = 0; r < regions.size(); ++r) {
      Variants inner(regions[r]);
      (inner.*vary)();
      for (const Program& region : inner.take())
        offer_at(value, [&](Step& owner) { owner.regions[r] = region; });
    }
  }

  void offer(const std::function<void(Program&)>& change) {
    Program variant = program_;
    change(variant);
    variant = pruned(variant);
    if (!infer(variant) || (!variant.is_region && operation_count(variant) == 0)) return;
    for_each_step(variant, [](Step& step) {
      if (!step.is_constant()) return;
      step.values.resize(std::min(std::ssize(step.values), element_count(step.type.shape)));
    });
    // A fault within the specification must not turn into one beyond it, nor may a
    // finding name a precondition that only shrinking has broken.
    if (variant != program_ && std::ranges::count(found_, variant) == 0 &&
        nonstandard_operations(variant) <= nonstandard_operations(program_) &&
        std::ranges::includes(near_misses(program_), near_misses(variant)))
      found_.push_back(std::move(variant));
  }

  void offer_at(Int value, const std::function<void(Step&)>& change) {
    offer([&](Program& program) { change(program.steps[value]); });
  }

  void offer_everywhere(const std::function<void(Step&)>& change) {
    offer([&](Program& program) { for_each_step(program, change); });
  }

  void offer_argument(Int value) {
    if (!program_.is_region) {
      return offer_at(value, [](Step& step) {
        step = {.type = step.type, .hidden = step.dynamic, .unranked = step.unranked};
      });
    }
    for (Int argument = 0; argument < value && program_.steps[argument].is_argument(); ++argument)
      offer([&](Program& program) { redirect(program, value, argument); });
  }

  void drop_operation(Int value) {
    const Step& step = program_.steps[value];
    if (program_.is_region) {
      for (std::size_t r = 0; r < program_.results.size(); ++r) {
        if (value < program_.results[r])
          offer([&](Program& program) { program.results[r] = value; });
      }
    } else {
      offer([&](Program& program) { program.results = {value}; });
    }
    offer_argument(value);
    if (const std::optional<Step> constant = as_constant(program_, value))
      offer_at(value, [&](Step& replaced) { replaced = *constant; });
    if (step.op == nullptr) return;
    for (const Int operand : step.operands)
      offer([&](Program& program) { redirect(program, value, operand); });
    for (const Program& region : step.regions) {
      if (step.op->inlines) offer([&](Program& program) { inline_region(program, value, region); });
    }
    offer_regions(value, &Variants::drop_operations);
  }

  void replace_element_type(const Type& from, const Type& to) {
    const auto replace = [&](int shift) {
      offer_everywhere([&](Step& step) {
        if (step.type.element() != from) return;
        step.type = step.type.with_element(to);
        for (Number& value : step.values) {
          value = value == lowest_value(from) && value != 0 ? lowest_value(to)
                                                            : fitted(std::ldexp(value, shift), to);
        }
      });
    };
    replace(0);
    // A constant that makes a sum overflow must keep its place in the range.
    if (is_signed_integer(from.dtype) && is_signed_integer(to.dtype))
      replace(to.width() - from.width());
  }

  void simplify_types() {
    if (program_.dialect->has_scalars)
      offer_everywhere([](Step& step) { step.type = step.type.element(); });
    offer_everywhere([](Step& step) {
      if (std::optional<Quantization>& steps = step.type.quantized)
        steps = {{steps->scales[0]}, step.type.dtype == DType::u8 ? 128 : 0, {}, steps->range};
    });
    std::vector<Type> elements;
    Program visited = program_;
    for_each_step(visited, [&](const Step& step) {
      if (std::ranges::count(elements, step.type.element()) == 0)
        elements.push_back(step.type.element());
    });
    for (const Type& from : elements) {
      for (const Type& to : program_.dialect->plain_types) {
        if (to.element() == from) break;
        replace_element_type(from, to);
      }
    }
  }

  /// Offers smaller sizes in place of `size`, wherever `chosen` says so.
  void reduce_size(Int size, const std::function<bool(const Step&, Int axis)>& chosen) {
    for (const Int smaller : std::set<Int>{1, 2, size / 2, size - 1}) {
      if (smaller < 1 || smaller >= size) continue;
      offer_everywhere([&](Step& step) {
        for (Int d = 0; d < rank(step.type.shape) && step.operands.empty(); ++d) {
          if (step.type.shape[d] == size && chosen(step, d)) step.type.shape[d] = smaller;
        }
      });
    }
  }

  void simplify_shapes() {
    offer_everywhere([](Step& step) {
      step.hidden = 0;
      step.unranked = false;
    });
    offer_everywhere([](Step& step) { std::ranges::fill(step.type.shape, 1); });
    for (const Step& leaf : program_.steps) {
      if (!leaf.operands.empty()) continue;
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
    if (step.unranked) offer_at(value, [](Step& s) { s.unranked = false; });
    if (program_.results.size() > 1 && !program_.is_region)
      offer([&](Program& program) { std::erase(program.results, value); });
    for (Int d = 0; d < rank(step.type.shape); ++d) {
      if (has_bit(step.hidden, d)) offer_at(value, [&](Step& s) { s.hidden &= ~(1 << d); });
    }
    if (step.op == nullptr) return;
    if (step.op->simplify != nullptr)
      step.op->simplify(program_, value, std::bind_front(&Variants::offer, this));
    for (Int k = 0; k < std::ssize(step.operands); ++k) {
      if (step.op->variadic && step.operands.size() > 1)
        offer_at(value, [&](Step& s) { s.operands.erase(s.operands.begin() + k); });
      // Where no broadcast is needed, none is left.
      const Step& operand = program_.steps[step.operands[k]];
      if (step.op->elementwise && operand.is_leaf() && step.operands.size() > 1)
        offer_at(step.operands[k], [&](Step& s) { s.type.shape = step.type.shape; });
    }
  }

  void simplify_parameters(Int value) {
    const Step& step = program_.steps[value];
    for (const auto& entry : step.parameters) {
      using enum Key::Kind;
      const Key& key = entry.first;
      const List& list = entry.second;
      if (key.kind != permutation && key.kind != extents && key.kind != shape)
        offer_at(value, [&](Step& s) { std::ranges::fill(s.parameters[key], key.neutral); });
      for (Int i = 0; i < std::ssize(list); ++i) {
        const Int size = i < rank(step.type.shape) ? step.type.shape[i] : 1;
        for (const Int simpler : simpler_entries(key, list[i], size))
          offer_at(value, [&](Step& s) { s.parameters[key][i] = simpler; });
        if (key.kind == shape && list[i] == 1 && list.size() > 1)
          offer_at(value, [&](Step& s) { erase_axis(s.parameters[key], i); });
      }
    }
    for (std::size_t m = 0; m < step.maps.size(); ++m) {
      for (const AffineMap& map : simpler_maps(step.maps[m]))
        offer_at(value, [&](Step& s) { s.maps[m] = map; });
    }
  }

  void simplify_values(Int value) {
    const Step& step = program_.steps[value];
    const Numbers& values = step.values;
    constexpr std::size_t most_tried = 6;
    if (step.is_constant() && values.size() > 1) {
      for (std::size_t i = 0; i < std::min(values.size(), most_tried); ++i)
        offer_at(value, [&](Step& s) { s.values = {values[i]}; });
      offer_at(value, [](Step& s) { s.values = {simple_numbers[0], simple_numbers[1]}; });
      offer_at(value, [&](Step& s) { s.values.resize(values.size() / 2); });
      offer_at(value, [&](Step& s) {
        s.values.assign(values.begin() + std::ssize(values) / 2, values.end());
      });
    }
    for (std::size_t i = 0; i < values.size() && values.size() <= most_tried; ++i) {
      for (const double number : simple_numbers) {
        if (number == values[i]) break;
        if (fitted(number, step.type) == number)
          offer_at(value, [&](Step& s) { s.values[i] = number; });
      }
    }
  }

  const Program& program_;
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
