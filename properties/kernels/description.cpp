// A case in a few lines for a person.

#include <fmt/format.h>

#include <algorithm>

#include "optimized/plain_names.h"
#include "optimized/worker/problem_json.h"
#include "properties/kernels/kernel_case.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

constexpr Int most_shown_elements = 8;

/// JSON without its punctuation: {"conv":{"groups":1}} reads "conv {groups 1}".
std::string words(const Json& json) {
  std::string text;
  for (const char c : json.dump()) {
    if (c == ',') text += ", ";
    if (c != '"' && c != ',') text += c == ':' ? ' ' : c;
  }
  return json.is_object() ? text.substr(1, text.size() - 2) : text;
}

std::string type_text(const TensorType& type, const Vocabulary& vocabulary) {
  return vocabulary.plain ? fmt::format("{}[{}]", name(type.dtype), fmt::join(type.shape, ", "))
                          : to_string(type);
}

std::string layout_text(const Argument& argument, const Vocabulary& vocabulary) {
  const Layout& layout = argument.layout;
  const Placement placement = layout.place(argument.type.shape);
  if (!vocabulary.plain) {
    return " " + layout.tag(rank(argument.type.shape)) +
           (layout.gaps.empty() ? "" : " strides " + to_string(placement.strides));
  }
  if (layout.any || layout.normalized() == Layout()) return "";
  std::string text = fmt::format(" with strides [{}]", fmt::join(placement.strides, ", "));
  for (const Block& block : layout.blocks)
    text += fmt::format(", blocks of {} along axis {}", block.size, block.dimension);
  return text;
}

std::string sizes_text(const Vocabulary& vocabulary) {
  std::vector<std::string> parts;
  parts.reserve(vocabulary.sizes.size());
  for (const auto& [size, value] : vocabulary.sizes)
    parts.push_back(fmt::format("{} = {}", size, value));
  return parts.empty() ? "" : " with " + join(parts, ", ");
}

/// Its values are left out unless `fills` has them.
std::string describe(const Argument& argument, const Fills& fills, const Vocabulary& vocabulary) {
  std::string text = vocabulary.tensor(argument.name) + ": " +
                     type_text(argument.type, vocabulary) + layout_text(argument, vocabulary);
  if (!argument.read || !fills.contains(argument.name)) return text;
  const Fill* const fill = &fills.at(argument.name);
  if (fill->stretches.size() == 1) {
    const auto [begin, end, value] = fill->stretches[0];
    text +=
        fmt::format(", each row {} {} [{}, {})",
                    number_text(round_to(value, argument.type.dtype), argument.type.dtype),
                    begin <= end ? "in" : "outside", std::min(begin, end), std::max(begin, end));
  }
  if (fill->nans.size() == 1) text += fmt::format(", NaN as {}", name(fill->nans[0]));
  const bool constant = fill->distribution == Distribution::literal && fill->values.size() == 1 &&
                        fill->stretches.empty();
  if (!constant && element_count(argument.type.shape) > most_shown_elements) return text;
  const Tensor tensor =
      materialize(*fill, constant ? TensorType{argument.type.dtype, {}} : argument.type);
  text += constant ? " = all" : " =";
  for (Int i = 0; i < tensor.size(); ++i) text += " " + tensor.text_at(i);
  return text;
}

std::string describe(const std::string& label, const Coefficients& coefficients) {
  if (coefficients.empty()) return "";
  std::vector<std::string> notes;
  if (coefficients.mask != 0) notes.push_back(fmt::format("mask {}", coefficients.mask));
  if (element_count(coefficients.groups) > 1)
    notes.push_back("groups of " + to_string(coefficients.groups));
  if (coefficients.dtype) notes.push_back(name(*coefficients.dtype));
  if (coefficients.by_value) notes.emplace_back("by value");
  return fmt::format(", {} {}{}", label, fmt::join(coefficients.values, " "),
                     notes.empty() ? "" : " (" + join(notes, ", ") + ")");
}

std::string describe(const PlannedCall& call, const Vocabulary& vocabulary) {
  std::vector<std::string> others;
  for (const auto& [argument, fill] : call.other_values)
    others.push_back(vocabulary.tensor(argument));
  const std::string values =
      call.judged() ? "" : fmt::format("other values in {}, ", fmt::join(others, ", "));
  const auto& [flush, offsets] = call.addresses;
  if (flush != Flush::none)
    return fmt::format("{}each buffer {}s at an inaccessible page", values, name(flush));
  if (call.addresses.are_aligned()) return values + "aligned buffers";
  return fmt::format("{}buffers start {} bytes into a cache line", values,
                     fmt::join(offsets, ", "));
}

std::string describe_calls(const KernelCase& test, const Vocabulary& vocabulary) {
  constexpr std::size_t most_shown = 3;
  std::string text;
  for (std::size_t i = 0; i < std::min(test.earlier.size(), most_shown); ++i) {
    const Problem& problem = test.earlier[i].problem;
    text += "\nafter " + (vocabulary.plain ? plain_name(problem) : problem.name()) + " of";
    for (const Argument& argument : problem.arguments()) {
      if (argument.read) text += " " + type_text(argument.type, vocabulary);
    }
  }
  if (test.earlier.size() > most_shown)
    text += fmt::format("\nafter {} further cases", test.earlier.size() - most_shown);
  Int number = 0;
  for (const PlannedCall& call : test.execution.calls)
    text += fmt::format("\ncall {}: {}", ++number, describe(call, vocabulary));
  return text;
}

std::string heading_of(const Problem& problem, const Vocabulary& vocabulary) {
  const Primitive& primitive = problem.primitive();
  if (!vocabulary.plain) return problem.name() + " " + name(primitive.pass);
  return (primitive.is_backward() ? "gradient of " : "") + plain_name(problem) +
         sizes_text(vocabulary);
}

/// Plain words leave out what the heading says, and what a normalization does unless told
/// otherwise.
Json parameters_of(const Problem& problem, const Vocabulary& vocabulary) {
  Json parameters = encode(problem)["op"].front();
  if (!vocabulary.plain || parameters.empty()) return parameters;
  if (parameters.value("function", "") == plain_name(problem)) parameters.erase("function");
  if (const auto* norm = std::get_if<Normalization>(&problem.primitive().op)) {
    parameters.erase("kind");
    parameters.erase("rms");
    if (norm->groups == 1) parameters.erase("groups");
    if (norm->statistics == Statistics::internal) parameters.erase("statistics");
  }
  return parameters;
}

std::string describe_primitive(const KernelCase& test, const Vocabulary& vocabulary) {
  const Primitive& primitive = test.problem.primitive();
  const Json json = encode(test.problem);
  std::string text = heading_of(test.problem, vocabulary);
  if (primitive.in_place) text += vocabulary.plain ? ", in place" : " in place";
  if (primitive.from_result) text += " from its result";
  if (const Json parameters = parameters_of(test.problem, vocabulary); !parameters.empty())
    text += (vocabulary.plain ? "\n" : ": ") + words(parameters);
  for (const PrimitiveArgument& argument : primitive.arguments()) {
    text += "\n" + describe(argument, test.fills, vocabulary);
    if (argument.role != Role::operand && argument.role != Role::result) continue;
    const TensorSpec& spec =
        (argument.role == Role::operand ? primitive.operands : primitive.results)[argument.index];
    text += describe("scale", spec.scale) + describe("zero point", spec.zero_point);
  }
  if (json.contains("modes")) text += "\nwith " + words(json["modes"]);
  for (const Json& step : json.value("post_ops", Json::array())) text += "\nthen " + words(step);
  return text;
}

std::string describe_formula(const KernelCase& test, const Vocabulary& vocabulary) {
  const FormulaCall& call = *test.problem.formula();
  std::string text = call.formula.text() + (call.in_place ? ", in place" : "");
  if (!call.sizes.empty()) text += "\n" + to_string(call.sizes, call.formula.inputs().size_names());
  for (const Argument& argument : test.problem.arguments())
    text += "\n" + describe(argument, test.fills, vocabulary);
  return text;
}

std::string describe_graph(const KernelCase& test, const Vocabulary& vocabulary) {
  const KernelGraph& graph = test.problem.graph();
  const auto names = [&](const std::vector<ValueId>& values) {
    std::vector<std::string> list;
    for (const ValueId value : values) {
      const std::optional<Int> loaded = graph.loaded_from(value);
      list.push_back(loaded ? graph.arguments[*loaded].name : "%" + std::to_string(value));
    }
    return join(list, ", ");
  };
  std::string text = graph.in_place ? "graph in place" : "graph";
  for (const Argument& argument : graph.arguments)
    text += "\n" + describe(argument, test.fills, vocabulary);
  for (const Node& node : graph.body.nodes) {
    text += fmt::format("\n{} = {}({})", names(node.results),
                        node.op() == nullptr ? "constant" : operator_name(*node.op()),
                        names(node.operands));
  }
  return text + "\nwrites " + names(graph.body.results);
}

}  // namespace

std::string describe(const KernelCase& test, const Vocabulary& vocabulary) {
  std::string text = test.problem.is_primitive()         ? describe_primitive(test, vocabulary)
                     : test.problem.formula() != nullptr ? describe_formula(test, vocabulary)
                                                         : describe_graph(test, vocabulary);
  text += describe_calls(test, vocabulary);
  text += fmt::format("\n{} values, {} thread{}", name(test.values), test.execution.threads,
                      test.execution.threads == 1 ? "" : "s");
  return test.execution.isa.empty() ? text : text + ", up to " + test.execution.isa;
}

std::string outline_of(const KernelCase& test, const Vocabulary& vocabulary) {
  KernelCase bare = test;
  bare.fills.clear();
  return describe(bare, vocabulary);
}

}  // namespace tensorcheck
