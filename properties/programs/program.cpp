#include "properties/programs/program.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "properties/programs/operators/operator.h"

namespace tensorcheck::programs {
namespace {

constexpr Int most_elements = 4096;
constexpr Int highest_rank = 6;

std::vector<TensorType> operand_types(const Step& step, const Program& program) {
  std::vector<TensorType> types;
  types.reserve(step.operands.size());
  for (const Int operand : step.operands) types.push_back(program.steps[operand].type);
  return types;
}

/// The dimensions of the result that change when the operands' dynamic dimensions `d` grow. None
/// when the operation is valid for one size only, since its result is then known.
Int dimensions_following(const Step& step, const Program& program, Int d) {
  constexpr Int growth = 12;  // Every stride and scale that is drawn divides it.
  std::vector<TensorType> types = operand_types(step, program);
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (has_bit(program.steps[step.operands[i]].dynamic, d)) types[i].shape[d] += growth;
  }
  Step grown = step;
  try {
    const Shape shape = step.op->infer(grown, {types, program.release, 0}).shape;
    Int mask = 0;
    for (Int k = 0; k < rank(shape); ++k) mask |= shape[k] != step.type.shape[k] ? 1 << k : 0;
    return grown.parameters == step.parameters ? mask : 0;
  } catch (const ShapeError&) {
    return 0;
  }
}

void infer_regions(Step& step, const TensorType& type) {
  for (Program& region : step.regions) {
    region.steps[0].type = type;
    require(infer(region), "a region is not valid");
    const Step& result = region.steps[region.results[0]];
    require(result.type == type && result.dynamic == 0, "a region must keep the type");
  }
}

}  // namespace

std::optional<Int> neutral_entry(Key key) {
  switch (key) {
    case Key::perms:
    case Key::new_shape:
    case Key::size: return std::nullopt;
    case Key::multiples:
    case Key::kernel:
    case Key::stride:
    case Key::dilation:
    case Key::scale:
    case Key::trips: return 1;
    case Key::multiplier: return 1 << 14;
    case Key::scale_shift: return 14;
    default: return 0;
  }
}

Int Step::number(Key key) const {
  const auto found = parameters.find(key);
  return found == parameters.end() ? 0 : found->second[0];
}

bool Step::operator==(const Step& other) const {
  const auto same_bits = [](double a, double b) {
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
  };
  return op == other.op && operands == other.operands && type == other.type &&
         parameters == other.parameters && hidden == other.hidden && regions == other.regions &&
         std::ranges::equal(values, other.values, same_bits);
}

void infer(Step& step, const Program& program) {
  if (step.op != nullptr) {
    const std::vector<TensorType> types = operand_types(step, program);
    require(step.op->takes(types[0], true), "the operator does not take this type");
    step.type =
        step.op->infer(step, {types, program.release, program.steps[step.operands[0]].dynamic});
    infer_regions(step, types[0]);
  }
  const Shape& shape = step.type.shape;
  require(rank(shape) <= highest_rank && std::ranges::all_of(shape, [](Int n) { return n > 0; }) &&
              element_count(shape) <= most_elements,
          "the result is empty or too large");
  step.hidden &= step.is_constant() ? 0 : (1 << rank(shape)) - 1;
  Int inherited = 0;
  for (const Int operand : step.operands) inherited |= program.steps[operand].dynamic;
  step.dynamic = step.hidden;
  for (Int d = 0; d < highest_rank; ++d) {
    if (has_bit(inherited, d)) step.dynamic |= dimensions_following(step, program, d);
  }
  require(step.op == nullptr || !step.op->needs_static_types || (inherited | step.dynamic) == 0,
          "its types must be static");
}

bool infer(Program& program) {
  try {
    for (Step& step : program.steps) infer(step, program);
    return true;
  } catch (const ShapeError&) {
    return false;
  }
}

Program pruned(const Program& program, Int kept) {
  const Int count = std::ssize(program.steps);
  std::vector<bool> needed(count);
  for (const Int result : program.results) needed[result] = true;
  for (Int i = count - 1; i >= 0; --i) {
    if (!needed[i]) continue;
    for (const Int operand : program.steps[i].operands) needed[operand] = true;
  }
  Program rest{.release = program.release};
  List position(count);
  for (Int i = 0; i < count; ++i) {
    if (!needed[i] && i >= kept) continue;
    position[i] = std::ssize(rest.steps);
    for (Int& operand : rest.steps.emplace_back(program.steps[i]).operands) {
      operand = position[operand];
    }
  }
  for (const Int result : program.results) {
    if (std::ranges::count(rest.results, position[result]) == 0)
      rest.results.push_back(position[result]);
  }
  return rest;
}

Program side_by_side(const std::vector<Program>& sites) {
  Program whole{.release = sites.at(0).release};
  for (const Program& site : sites) {
    const Int shared = std::ranges::find_if(whole.steps, &Step::is_argument) - whole.steps.begin();
    bool shares = first_argument(whole) == first_argument(site);
    List position;
    for (const Step& step : site.steps) {
      if (step.is_argument() && std::exchange(shares, false)) {
        position.push_back(shared);
        continue;
      }
      position.push_back(std::ssize(whole.steps));
      for (Int& operand : whole.steps.emplace_back(step).operands) operand = position[operand];
    }
    for (const Int result : site.results) whole.results.push_back(position[result]);
  }
  return whole;
}

std::optional<TensorType> first_argument(const Program& program) {
  const auto found = std::ranges::find_if(program.steps, &Step::is_argument);
  return found == program.steps.end() ? std::nullopt : std::optional(found->type);
}

Int operation_count(const Program& program) {
  Int count = 0;
  for (const Step& step : program.steps) {
    count += step.op != nullptr ? 1 : 0;
    for (const Program& region : step.regions) count += operation_count(region);
  }
  return count;
}

Int use_count(const Program& program, Int value) {
  Int count = std::ranges::count(program.results, value);
  for (const Step& step : program.steps) count += std::ranges::count(step.operands, value);
  return count;
}

bool is_computable(const Program& program, Int value) {
  const Step& step = program.steps[value];
  return !step.is_argument() && std::ranges::all_of(step.operands, [&](Int operand) {
    return is_computable(program, operand);
  });
}

std::string element_name(DType type) {
  if (is_float(type)) return name(type);
  const bool signless = type == DType::boolean || is_signed_integer(type);
  return (signless ? "i" : "ui") + std::to_string(bit_width(type));
}

double lowest_value(DType type) {
  return is_float(type) ? -float_format(type).max_finite : static_cast<double>(min_integer(type));
}

double highest_value(DType type) {
  return is_float(type) ? float_format(type).max_finite : static_cast<double>(max_integer(type));
}

}  // namespace tensorcheck::programs
