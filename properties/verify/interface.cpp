#include "properties/verify/interface.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace tensorcheck {
namespace {

/// Whether one of these stored tensors is quantized in both graphs, but differently.
bool requantized(const Graph& source, const std::vector<ValueId>& values, const Graph& rewritten,
                 const std::vector<ValueId>& others) {
  for (std::size_t i = 0; i < std::min(values.size(), others.size()); ++i) {
    const auto own = std::ranges::find(source.quantizations, values[i], &Quantization::stored);
    const auto other = std::ranges::find(rewritten.quantizations, others[i], &Quantization::stored);
    if (own == source.quantizations.end() || other == rewritten.quantizations.end()) continue;
    if (own->type != other->type) return true;
  }
  return false;
}

}  // namespace

bool may_stand_for(DType before, DType after, std::optional<DType> narrows_to) {
  if (is_float(before) != is_float(after)) return false;
  if (after == narrows_to && bit_width(after) < bit_width(before)) return true;
  return is_float(before) ? before == after : bit_width(before) == bit_width(after);
}

bool changes_quantized_type(const Graph& source, const Graph& rewritten) {
  return requantized(source, source.body.arguments, rewritten, rewritten.body.arguments) ||
         requantized(source, source.body.results, rewritten, rewritten.body.results);
}

void adopt_types(Graph& rewritten, const Graph& source, std::optional<DType> narrows_to) {
  // Replaces `value` by a new one in the type of `model`, and returns the old one.
  const auto retyped = [&](ValueId& value, ValueId model) -> std::optional<ValueId> {
    const DType wanted = source.types[model].dtype;
    const TensorType own = rewritten.types[value];
    if (own.dtype == wanted || !may_stand_for(wanted, own.dtype, narrows_to)) return std::nullopt;
    rewritten.types.push_back({wanted, own.shape});
    return std::exchange(value, std::ssize(rewritten.types) - 1);
  };
  Region& body = rewritten.body;
  for (std::size_t i = 0; i < body.arguments.size(); ++i) {
    if (const auto inner = retyped(body.arguments[i], source.body.arguments[i])) {
      body.nodes.insert(body.nodes.begin(), {Operator(Cast{}), {body.arguments[i]}, {*inner}});
    }
  }
  for (std::size_t i = 0; i < std::min(body.results.size(), source.body.results.size()); ++i) {
    if (const auto inner = retyped(body.results[i], source.body.results[i])) {
      body.nodes.push_back({Operator(Cast{}), {*inner}, {body.results[i]}});
    }
  }
}

std::string type_difference(const Changes& changes) {
  const Graph& source = *changes.source.graph;
  const Graph& rewritten = *changes.rewritten.graph;
  if (source.body.results.size() != rewritten.body.results.size()) {
    return fmt::format("it gives or prints {} tensor(s), expected {}",
                       rewritten.body.results.size(), source.body.results.size());
  }
  for (const Output& output : changes.outputs) {
    const TensorType& expected = source.types[output.source];
    const TensorType& actual = rewritten.types[output.rewritten];
    if (expected != actual) {
      return fmt::format("{} is {}, expected {}", output.name, to_string(actual),
                         to_string(expected));
    }
  }
  return "";
}

std::string lost_variable(const Graph& source, const Graph& rewritten) {
  for (const Variable& variable : source.variables) {
    if (variable.written &&
        std::ranges::count(rewritten.variables, variable.name, &Variable::name) == 0) {
      return fmt::format("it writes @{}, which the rewritten program lacks", variable.name);
    }
  }
  return "";
}

}  // namespace tensorcheck
