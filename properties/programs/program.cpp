#include "properties/programs/program.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "properties/programs/operator.h"

namespace tensorcheck::programs {
namespace {

constexpr Int most_elements = 4096;
constexpr Int highest_rank = 6;

std::vector<Type> operand_types(const Step& step, const Program& program) {
  std::vector<Type> types;
  types.reserve(step.operands.size());
  for (const Int operand : step.operands) types.push_back(program.steps[operand].type);
  return types;
}

/// The dimensions of the result that change when the operands' dynamic dimensions `d` grow. None
/// when the operation is valid for one size only, since its result is then known.
Int dimensions_following(const Step& step, const Program& program, Int d) {
  constexpr Int growth = 12;  // Every stride and scale that is drawn divides it.
  std::vector<Type> types = operand_types(step, program);
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (has_bit(program.steps[step.operands[i]].dynamic, d)) types[i].shape[d] += growth;
  }
  Step grown = step;
  try {
    const Shape shape = step.op->infer(grown, {types, program.release, 0, program}).shape;
    Int mask = 0;
    for (Int k = 0; k < rank(shape); ++k) mask |= shape[k] != step.type.shape[k] ? 1 << k : 0;
    return grown.parameters == step.parameters ? mask : 0;
  } catch (const ShapeError&) {
    return 0;
  }
}

/// The dimensions that are dynamic because those of an operand are.
Int inherited_dimensions(const Step& step, const Program& program) {
  if (step.op == nullptr) return step.part > 0 ? program.steps[step.operands[0]].dynamic : 0;
  if (step.op->dynamic != nullptr) return step.op->dynamic(step, program);
  Int of_operands = 0;
  bool unranked = step.unranked;
  for (const Int operand : step.operands) {
    of_operands |= program.steps[operand].dynamic;
    unranked = unranked || program.steps[operand].unranked;
  }
  require(!step.op->needs_static_types || ((of_operands | step.hidden) == 0 && !unranked),
          "its types must be static");
  Int inherited = 0;
  for (Int d = 0; d < highest_rank; ++d) {
    if (has_bit(of_operands, d)) inherited |= dimensions_following(step, program, d);
  }
  return inherited;
}

}  // namespace

Int Step::number(const Key& key) const {
  const auto found = parameters.find(key);
  return found == parameters.end() ? key.neutral : found->second[0];
}

bool Step::operator==(const Step& other) const {
  const auto is_same = [](Number a, Number b) {
    return (a == b || (std::isnan(a) && std::isnan(b))) && std::signbit(a) == std::signbit(b);
  };
  return op == other.op && operands == other.operands && type == other.type &&
         parameters == other.parameters && hidden == other.hidden && unranked == other.unranked &&
         regions == other.regions && maps == other.maps && part == other.part &&
         std::ranges::equal(values, other.values, is_same);
}

void infer(Step& step, const Program& program) {
  const Step* const first = step.operands.empty() ? nullptr : &program.steps[step.operands[0]];
  if (step.op != nullptr) {
    require(step.op->is_in(program.release), "the release lacks this operator");
    require(first == nullptr || step.op->takes(first->type, true),
            "the operator does not take this type");
    step.further.clear();
    step.type = step.op->infer(step, {operand_types(step, program), program.release,
                                      first == nullptr ? 0 : first->dynamic, program});
  } else if (first != nullptr) {
    require(step.part <= std::ssize(first->further), "there is no such result");
    step.type = first->further[step.part - 1];
    step.hidden = 0;
    step.unranked = first->unranked;
  }
  const Shape& shape = step.type.shape;
  require(rank(shape) <= highest_rank && std::ranges::all_of(shape, [](Int n) { return n > 0; }) &&
              element_count(shape) <= most_elements,
          "the result is empty or too large");
  require(shape.empty() || step.type.container != Container::scalar, "a scalar has no shape");
  const std::optional<Quantization>& steps = step.type.quantized;
  require(!steps || steps->axis < rank(shape), "the axis of its scales is gone");
  const bool may_hide = !step.is_constant() && step.type.container == Container::tensor;
  const Int all = may_hide ? (1 << rank(shape)) - 1 : 0;
  step.unranked = step.unranked && may_hide;
  step.hidden = step.unranked ? all : step.hidden & all;
  step.dynamic = (step.hidden | inherited_dimensions(step, program)) & all;
}

std::vector<Type> infer_region(Program& region, const std::vector<Type>& arguments) {
  require(std::ranges::count_if(region.steps, &Step::is_argument) == std::ssize(arguments),
          "a region has other arguments");
  for (std::size_t i = 0; i < arguments.size(); ++i) region.steps[i].type = arguments[i];
  require(infer(region), "a region is not valid");
  std::vector<Type> results;
  results.reserve(region.results.size());
  for (const Int result : region.results) results.push_back(region.steps[result].type);
  return results;
}

bool infer(Program& program) {
  try {
    for (Step& step : program.steps) infer(step, program);
    return true;
  } catch (const ShapeError&) {
    return false;
  }
}

Program pruned(const Program& program) {
  const Int count = std::ssize(program.steps);
  std::vector<bool> needed(count);
  for (const Int result : program.results) needed[result] = true;
  for (Int i = count - 1; i >= 0; --i) {
    if (!needed[i]) continue;
    for (const Int operand : program.steps[i].operands) needed[operand] = true;
  }
  Program rest = program;
  rest.steps.clear();
  rest.results.clear();
  List position(count);
  for (Int i = 0; i < count; ++i) {
    if (!needed[i] && !(program.is_region && program.steps[i].is_argument())) continue;
    position[i] = std::ssize(rest.steps);
    for (Int& operand : rest.steps.emplace_back(program.steps[i]).operands) {
      operand = position[operand];
    }
  }
  for (const Int result : program.results) {
    if (program.is_region || std::ranges::count(rest.results, position[result]) == 0)
      rest.results.push_back(position[result]);
  }
  return rest;
}

Program side_by_side(const std::vector<Program>& sites) {
  if (sites.size() == 1) return sites[0];
  Program whole{sites.at(0).dialect, sites[0].release};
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

std::optional<Type> first_argument(const Program& program) {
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
  for (const Step& step : program.steps)
    count += step.part > 0 ? 0 : std::ranges::count(step.operands, value);
  return count;
}

bool is_computable(const Program& program, Int value) {
  const Step& step = program.steps[value];
  if (step.operands.empty()) return step.is_constant();
  return std::ranges::all_of(step.operands,
                             [&](Int operand) { return is_computable(program, operand); });
}

std::string type_text(const Step& step) {
  return step.unranked ? "tensor<*x" + element_name(step.type) + ">"
                       : type_text(step.type, step.dynamic);
}

}  // namespace tensorcheck::programs
