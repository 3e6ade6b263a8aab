#include "properties/programs/features.h"

#include <algorithm>
#include <cmath>

#include "ir/program.h"
#include "properties/programs/dialect.h"
#include "properties/programs/printer.h"
#include "reference/fast/programs/executors.h"
#include "reference/interpreter/interpreter.h"

namespace tensorcheck::programs {
namespace {

constexpr std::string_view near_miss = "misses-";

const char* kind_of(DType type) {
  return is_float(type) ? "float" : type == DType::boolean ? "bool" : "integer";
}

/// A word for the numbers that rewrites single out, or "".
std::string_view landmark(Number value, const Type& type) {
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value > 0 ? "infinity" : "minus-infinity";
  if (type.dtype == DType::boolean) return "";
  if (value == 0) return "zero";
  if (value == 1) return "one";
  return value == lowest_value(type) ? "lowest" : value == highest_value(type) ? "highest" : "";
}

void describe_types(Description& d) {
  const Type& to = d.step.type;
  const Type& from = d.step.operands.empty() ? to : d.operand(0).type;
  d.add_if(true, kind_of(from.dtype));
  d.add_if(from.dtype != DType::boolean && from.width() < 32, "narrow");
  d.add_if(from.width() == 16, "16-bit");
  d.add_if(from.width() > 32, "wide");
  d.add_if(from.odd_width != 0, "odd-width");
  d.add_if(from.quantized.has_value(), "quantized");
  d.add_if(from.is_index, "index");
  d.add_if(from.container == Container::vector, "vector");
  d.add_if(unsigned_integers.has(from.dtype) || unsigned_integers.has(to.dtype), "unsigned");
  d.add_if(from.element() != to.element(), "to-", kind_of(to.dtype));
}

void describe_operand(Description& d, Int value) {
  const auto& [program, step, features] = d;
  const Step& operand = program.steps[value];
  const Step& source = operand.part > 0 ? program.steps[operand.operands[0]] : operand;
  if (source.op != nullptr) d.add_if(true, "of-", source.op->name);
  d.add_if(operand.dynamic != 0, "dynamic-operand");
  d.add_if(operand.unranked, "unranked-operand");
  // Optimizers merge equal constants.
  const auto is_same = [&](Int other) {
    return other == value || (operand.is_constant() && d.program.steps[other] == operand);
  };
  d.add_if(std::ranges::count_if(step.operands, is_same) > 1, "of-same");
  d.add_if(use_count(program, value) > std::ranges::count(step.operands, value), "of-shared");
  if (!operand.is_constant()) return;
  const auto is_first = [&](Number element) {
    return element == operand.values[0] || (std::isnan(element) && std::isnan(operand.values[0]));
  };
  const bool splat = std::ranges::all_of(operand.values, is_first);
  d.add_if(true, splat ? "of-splat" : "of-dense");
  if (splat) d.add_landmark("of-", operand.values[0], operand.type);
}

void describe_parameters(Description& d) {
  using enum Key::Kind;
  for (const auto& [key, list] : d.step.parameters) {
    if (key.kind == amount || key.kind == axis) {
      d.add_if(std::ranges::count(list, key.neutral) < std::ssize(list), key.name);
    } else if (key.kind == flags || (key.kind == choice && list[0] != key.neutral)) {
      for (const std::string& word : key.words_for(list[0])) d.add_if(true, word);
    } else {
      d.add_if(std::ranges::count(list, open_size) > 0, "open-size");
    }
  }
  for (const AffineMap& map : d.step.maps) {
    for (const std::string_view trait : traits_of(map)) d.add_if(true, trait);
  }
}

void describe(Description d) {
  const Step& step = d.step;
  d.features.emplace_back(step.op->name);
  describe_types(d);
  for (const Int operand : step.operands) describe_operand(d, operand);
  const auto computable = [&](Int operand) { return is_computable(d.program, operand); };
  d.add_if(std::ranges::all_of(step.operands, computable), "of-constants");
  d.add_if(step.dynamic != 0, "dynamic-result");
  d.add_if(step.hidden != 0, "hidden-size");
  d.add_if(step.unranked, "unranked-result");
  describe_parameters(d);
  if (step.values.size() == 1) d.add_landmark("with-", step.values[0], step.type);
  if (step.op->describe != nullptr) step.op->describe(d);
}

/// With `fold`, each operation is described again with its computable operands as constants.
void collect(const Program& program, bool fold, std::vector<std::string>& features) {
  std::optional<Program> folded;
  for (Int value = 0; value < std::ssize(program.steps); ++value) {
    const Step& step = program.steps[value];
    if (step.is_leaf()) continue;
    if (step.op != nullptr) describe({program, step, features});
    if (Description d{program, step, features}; program.pattern != nullptr && step.op != nullptr)
      program.pattern->note_misses(d);
    for (const Program& region : step.regions) collect(region, fold, features);
    if (folded && step.op != nullptr) describe({*folded, step, features});
    if (std::optional<Step> constant =
            fold ? as_constant(folded && step.part == 0 ? *folded : program, value)
                 : std::nullopt) {
      if (!folded) folded = program;
      folded->steps[value] = *std::move(constant);
    }
  }
}

std::vector<std::string> sorted_features(const Program& program, bool fold) {
  std::vector<std::string> features;
  collect(program, fold, features);
  std::ranges::sort(features);
  features.erase(std::ranges::unique(features).begin(), features.end());
  return features;
}

}  // namespace

void Description::add_if(bool holds, std::string_view word, std::string_view suffix) {
  if (holds) features.emplace_back(step.op->name).append(":").append(word).append(suffix);
}

void Description::add_landmark(std::string_view prefix, Number value, const Type& type) {
  const std::string_view word = landmark(value, type);
  add_if(!word.empty(), prefix, word);
}

void Description::misses_if(bool holds, std::string_view precondition) {
  if (holds) features.emplace_back(near_miss).append(precondition);
}

bool is_near_miss(std::string_view feature) { return feature.starts_with(near_miss); }

std::vector<std::string> features_of(const Program& program) {
  return sorted_features(program, false);
}

std::vector<std::string> folded_features_of(const Program& program) {
  return sorted_features(program, true);
}

std::vector<std::string> operators_in(const std::vector<std::string>& features) {
  std::vector<std::string> ops;
  for (const std::string& feature : features) {
    if (feature.find(':') == std::string::npos && !is_near_miss(feature))
      ops.push_back(feature.find('.') == std::string::npos ? "tosa." + feature : feature);
  }
  return ops;
}

std::optional<Step> as_constant(const Program& program, Int value) {
  const Step& step = program.steps[value];
  if (step.is_leaf()) return std::nullopt;
  if (!is_computable(program, value)) {
    if (step.op == nullptr || program.dialect->settled_value == nullptr) return std::nullopt;
    const std::optional<Number> settled = program.dialect->settled_value(program, step);
    return settled ? std::optional(Step{.type = step.type, .values = {*settled}}) : std::nullopt;
  }
  Program part = program;
  part.results = {value};
  part.is_region = false;
  try {
    const Module module(Source{program_text(pruned(part))});
    ReferenceExecutor executor;
    const Tensor tensor = execute(functions_of(module)[0].import({}), executor, {})[0];
    Step constant{.type = step.type};
    for (Int i = 0; i < tensor.size(); ++i) {
      constant.values.push_back(
          is_float(tensor.dtype()) ? tensor.at(i) : static_cast<Number>(tensor.integer_at(i)));
    }
    return constant;
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

}  // namespace tensorcheck::programs
