#include "properties/programs/features.h"

#include <algorithm>
#include <cmath>

#include "ir/program.h"
#include "properties/programs/operators/operator.h"
#include "properties/programs/printer.h"
#include "reference/fast/programs/executors.h"
#include "reference/interpreter/interpreter.h"

namespace tensorcheck::programs {
namespace {

const char* kind_of(DType type) {
  return is_float(type) ? "float" : type == DType::boolean ? "bool" : "integer";
}

/// A word for the numbers that directories single out, or "".
std::string_view landmark(double value, DType type) {
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value > 0 ? "infinity" : "minus-infinity";
  if (type == DType::boolean) return "";
  if (value == 0) return "zero";
  if (value == 1) return "one";
  return value == lowest_value(type) ? "lowest" : value == highest_value(type) ? "highest" : "";
}

/// The features of one operation.
class FeatureCollector {
 public:
  FeatureCollector(const Program& program, const Step& step, std::vector<std::string>& features)
      : program_(&program), step_(&step), features_(&features) {}

  void run() {
    features_->emplace_back(step_->op->name);
    add_types();
    for (const Int operand : step_->operands) add_operand(operand);
    const auto computable = [&](Int operand) { return is_computable(*program_, operand); };
    add_if(std::ranges::all_of(step_->operands, computable), "of-constants");
    add_if(step_->dynamic != 0, "dynamic-result");
    add_if(step_->hidden != 0, "hidden-size");
    add_parameters();
    if (step_->op->name == "clamp") return add_limits();
    for (const double value : step_->values) add_landmark("with-", value, step_->type.dtype);
  }

 private:
  void add_if(bool holds, std::string_view word, std::string_view suffix = {}) {
    if (holds) features_->emplace_back(step_->op->name).append(":").append(word).append(suffix);
  }

  void add_landmark(std::string_view prefix, double value, DType type) {
    const std::string_view word = landmark(value, type);
    add_if(!word.empty(), prefix, word);
  }

  void add_types() {
    const DType from = program_->steps[step_->operands[0]].type.dtype;
    const DType to = step_->type.dtype;
    add_if(true, kind_of(from));
    add_if(from != DType::boolean && bit_width(from) < 32, "narrow");
    add_if(bit_width(from) == 16, "16-bit");
    add_if(bit_width(from) > 32, "wide");
    add_if(unsigned_integers.has(from) || unsigned_integers.has(to), "unsigned");
    add_if(from != to, "to-", kind_of(to));
  }

  void add_operand(Int value) {
    const Step& operand = program_->steps[value];
    if (operand.op != nullptr) add_if(true, "of-", operand.op->name);
    add_if(operand.dynamic != 0, "dynamic-operand");
    const Int own_uses = std::ranges::count(step_->operands, value);
    // Directories merge equal constants.
    const auto is_same = [&](Int other) {
      return other == value || (operand.is_constant() && program_->steps[other] == operand);
    };
    add_if(std::ranges::count_if(step_->operands, is_same) > 1, "of-same");
    add_if(use_count(*program_, value) > own_uses, "of-shared");
    if (step_->op->elementwise && step_->op->name != "table") {
      add_if(operand.type.shape != step_->type.shape, "broadcast");
      add_if(rank(operand.type.shape) != rank(step_->type.shape), "unequal-ranks");
    }
    if (!operand.is_constant()) return;
    const auto is_first = [&](double element) {
      return element == operand.values[0] || (std::isnan(element) && std::isnan(operand.values[0]));
    };
    const bool splat = std::ranges::all_of(operand.values, is_first);
    add_if(true, splat ? "of-splat" : "of-dense");
    if (splat) add_landmark("of-", operand.values[0], operand.type.dtype);
  }

  void add_parameters() {
    for (const auto& [key, list] : step_->parameters) {
      const std::optional<Int> neutral = neutral_entry(key);
      add_if(neutral && std::ranges::count(list, *neutral) < std::ssize(list), name(key));
      add_if(!neutral && std::ranges::count(list, open_size) > 0, "open-size");
    }
  }

  void add_limits() {
    const std::vector<double>& limits = step_->values;
    add_landmark("min-", limits[0], step_->type.dtype);
    add_landmark("max-", limits[1], step_->type.dtype);
    add_if(limits[0] < 0, "min-negative");
    const Step& inner = program_->steps[step_->operands[0]];
    add_if(inner.op == step_->op && (inner.values[1] < limits[0] || limits[1] < inner.values[0]),
           "disjoint");
  }

  const Program* program_;
  const Step* step_;
  std::vector<std::string>* features_;
};

/// The number that fills the result of an operation on integers whatever the arguments are, as
/// with x == x or x * 0.
std::optional<double> settled_value(const Program& program, const Step& step) {
  if (step.operands.size() != 2 || step.dynamic != 0) return std::nullopt;
  if (is_float(program.steps[step.operands[0]].type.dtype)) return std::nullopt;
  const auto is_zero = [&](Int k) {
    const Step& operand = program.steps[step.operands[k]];
    return operand.is_constant() &&
           std::ranges::count(operand.values, 0.0) == std::ssize(operand.values);
  };
  const std::string_view op = step.op->name;
  if (step.operands[0] == step.operands[1]) {
    if (op == "equal" || op == "greater_equal") return 1;
    if (op == "greater" || op == "sub" || op.ends_with("_xor")) return 0;
  }
  const bool absorbs = op == "mul" || op.ends_with("_and");
  if ((absorbs && (is_zero(0) || is_zero(1))) || (op == "intdiv" && is_zero(0))) return 0;
  return std::nullopt;
}

/// With `fold`, each operation is described again with its computable operands as constants.
void collect(const Program& program, bool fold, std::vector<std::string>& features) {
  std::optional<Program> folded;
  for (Int value = 0; value < std::ssize(program.steps); ++value) {
    const Step& step = program.steps[value];
    if (step.op == nullptr) continue;
    FeatureCollector(program, step, features).run();
    for (const Program& region : step.regions) collect(region, fold, features);
    if (folded) FeatureCollector(*folded, step, features).run();
    if (std::optional<Step> constant =
            fold ? as_constant(folded ? *folded : program, value) : std::nullopt) {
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

std::vector<std::string> features_of(const Program& program) {
  return sorted_features(program, false);
}

std::vector<std::string> folded_features_of(const Program& program) {
  return sorted_features(program, true);
}

std::vector<std::string> operators_in(const std::vector<std::string>& features) {
  std::vector<std::string> ops;
  for (const std::string& feature : features) {
    if (feature.find(':') == std::string::npos) ops.push_back("tosa." + feature);
  }
  return ops;
}

std::optional<Step> as_constant(const Program& program, Int value) {
  const Step& step = program.steps[value];
  if (step.op == nullptr) return std::nullopt;
  if (!is_computable(program, value)) {
    const std::optional<double> settled = settled_value(program, step);
    return settled ? std::optional(Step{.type = step.type, .values = {*settled}}) : std::nullopt;
  }
  Program part = program;
  part.results = {value};
  try {
    const Module module(Source{program_text(pruned(part))});
    ReferenceExecutor executor;
    const Tensor tensor = execute(functions_of(module)[0].import({}), executor, {})[0];
    return Step{.type = tensor.type(), .values = tensor.values()};
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

}  // namespace tensorcheck::programs
