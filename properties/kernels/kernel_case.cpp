#include "properties/kernels/kernel_case.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "optimized/backend.h"
#include "optimized/worker/problem_json.h"

namespace tensorcheck {

template <class Io>
void fields(Io& io, KernelCase& test) {
  io("problem", test.problem);
  io("execution", test.execution);
  io("values", test.values);
  io("fills", test.fills);
  io("earlier", test.earlier);
}

namespace {

constexpr Int most_literal_elements = 256;
constexpr Int most_shown_elements = 8;

/// The shortest decimals that give the same elements.
Fill as_literal(const Fill& fill, const TensorType& type) {
  const Tensor tensor = materialize(fill, type);
  std::vector<double> values;
  for (Int i = 0; i < tensor.size(); ++i) {
    const double shortest = parse_real(tensor.text_at(i));
    values.push_back(round_to(shortest, tensor.dtype()) == tensor.at(i) ? shortest : tensor.at(i));
  }
  Fill literal = Fill::literal(values);
  if (std::ranges::any_of(values, [](double value) { return std::isnan(value); }))
    literal.nans = fill.nans;
  return literal;
}

/// Whether it has something that format 3 lacks.
bool needs_format_4(const KernelCase& test) {
  if (test.problem.formula() != nullptr || test.problem.graph().regroups) return true;
  const auto is_small = [](const Argument& argument) {
    return is_storage_only(argument.type.dtype);
  };
  const auto is_later = []<class Op>(const Op& op) {
    if constexpr (HasCoefficients<Op>) return !op.scale.is_plain() || !op.zero_point.is_plain();
    if constexpr (std::is_same_v<Op, Accumulate>) return op != Accumulate{op.scale, op.zero_point};
    return std::is_same_v<Op, Gradient> || std::is_same_v<Op, LocalResponse> ||
           std::is_same_v<Op, Shuffle>;
  };
  const Problem& problem = test.problem;
  const auto has_later_uses = [](const Primitive& primitive) {
    return primitive.modes != Modes() || (primitive.in_place && primitive.has_sum_post_op());
  };
  return std::ranges::any_of(problem.arguments(), is_small) ||
         (problem.is_primitive() && has_later_uses(problem.primitive())) ||
         std::ranges::any_of(problem.graph().body.nodes, [&](const Node& node) {
           return node.op() != nullptr && visit_operator(is_later, *node.op());
         });
}

int earliest_format(const KernelCase& test) {
  if (needs_format_4(test) || std::ranges::any_of(test.earlier, needs_format_4)) return 4;
  const auto is_graph = [](const KernelCase& one) { return !one.problem.is_primitive(); };
  if (is_graph(test) || std::ranges::any_of(test.earlier, is_graph)) return 3;
  const auto is_plain = [](const auto& entry) {
    const Fill& fill = entry.second;
    return fill.stretches.empty() && fill.rows == Rows() && fill.nans.empty();
  };
  return test.earlier.empty() && test.execution.calls.empty() &&
                 std::ranges::all_of(test.fills, is_plain)
             ? 1
             : 2;
}

void validate(const KernelCase& test) {
  require(test.execution.threads >= 1 && test.execution.threads <= max_threads,
          "the thread count is out of range");
  const std::vector<PlannedCall> calls = test.execution.planned_calls();
  require(std::ranges::any_of(calls, &PlannedCall::judged), "no call has the case's own values");
  for (const PlannedCall& call : calls) {
    for (const Int offset : call.addresses.offsets)
      require(offset >= 0 && offset < cache_line_bytes, "an offset is not from 0 to 63");
  }
  for (const Argument& argument : test.problem.arguments()) {
    if (!argument.read) continue;
    if (!test.fills.contains(argument.name))
      throw InputError("no fill gives the values of " + argument.name);
    const TensorType one_element{argument.type.dtype, {}};
    materialize(test.fills.at(argument.name), one_element);
    for (const PlannedCall& call : calls) {
      if (call.other_values.contains(argument.name))
        materialize(call.other_values.at(argument.name), one_element);
    }
  }
  for (const KernelCase& earlier : test.earlier) {
    require(earlier.earlier.empty(), "an earlier case has no earlier cases of its own");
    validate(earlier);
  }
}

/// JSON without its punctuation: {"conv":{"groups":1}} reads "conv {groups 1}".
std::string words(const Json& json) {
  std::string text;
  for (const char c : json.dump()) {
    if (c == ',') text += ", ";
    if (c != '"' && c != ',') text += c == ':' ? ' ' : c;
  }
  return json.is_object() ? text.substr(1, text.size() - 2) : text;
}

std::string describe(const Argument& argument, const Fills& fills) {
  std::string text = fmt::format("{}: {} {}", argument.name, to_string(argument.type),
                                 argument.layout.tag(rank(argument.type.shape)));
  if (!argument.layout.gaps.empty()) {
    text +=
        fmt::format(" strides {}", to_string(argument.layout.place(argument.type.shape).strides));
  }
  if (!argument.read) return text;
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

std::string describe(const PlannedCall& call) {
  std::vector<std::string> others;
  for (const auto& [argument, fill] : call.other_values) others.push_back(argument);
  const std::string values =
      call.judged() ? "" : fmt::format("other values in {}, ", fmt::join(others, ", "));
  const auto& [flush, offsets] = call.addresses;
  if (flush != Flush::none)
    return fmt::format("{}each buffer {}s at an inaccessible page", values, name(flush));
  if (call.addresses.are_aligned()) return values + "aligned buffers";
  return fmt::format("{}buffers start {} bytes into a cache line", values,
                     fmt::join(offsets, ", "));
}

std::string describe_calls(const KernelCase& test) {
  constexpr std::size_t most_shown = 3;
  std::string text;
  for (std::size_t i = 0; i < std::min(test.earlier.size(), most_shown); ++i) {
    const Problem& problem = test.earlier[i].problem;
    text += "\nafter " + problem.name() + " of";
    for (const Argument& argument : problem.arguments()) {
      if (argument.read) text += " " + to_string(argument.type);
    }
  }
  if (test.earlier.size() > most_shown)
    text += fmt::format("\nafter {} further cases", test.earlier.size() - most_shown);
  Int number = 0;
  for (const PlannedCall& call : test.execution.calls)
    text += fmt::format("\ncall {}: {}", ++number, describe(call));
  return text;
}

std::string describe_primitive(const KernelCase& test) {
  const Primitive& primitive = test.problem.primitive();
  const Json json = encode(test.problem);
  std::string text = fmt::format("{} {}", name(family_of(primitive)), name(primitive.pass));
  if (primitive.in_place) text += " in place";
  if (primitive.from_result) text += " from its result";
  if (const Json& parameters = json["op"].front(); !parameters.empty())
    text += ": " + words(parameters);
  for (const PrimitiveArgument& argument : primitive.arguments()) {
    text += "\n" + describe(argument, test.fills);
    if (argument.role != Role::operand && argument.role != Role::result) continue;
    const TensorSpec& spec =
        (argument.role == Role::operand ? primitive.operands : primitive.results)[argument.index];
    text += describe("scale", spec.scale) + describe("zero point", spec.zero_point);
  }
  if (json.contains("modes")) text += "\nwith " + words(json["modes"]);
  for (const Json& step : json.value("post_ops", Json::array())) text += "\nthen " + words(step);
  return text;
}

std::string describe_formula(const KernelCase& test) {
  const FormulaCall& call = *test.problem.formula();
  std::string text = call.formula.text() + (call.in_place ? ", in place" : "");
  if (!call.sizes.empty()) text += "\n" + to_string(call.sizes, call.formula.inputs().size_names());
  for (const Argument& argument : test.problem.arguments())
    text += "\n" + describe(argument, test.fills);
  return text;
}

std::string describe_graph(const KernelCase& test) {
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
  for (const Argument& argument : graph.arguments) text += "\n" + describe(argument, test.fills);
  for (const Node& node : graph.body.nodes) {
    text += fmt::format("\n{} = {}({})", names(node.results),
                        node.op() == nullptr ? "constant" : operator_name(*node.op()),
                        names(node.operands));
  }
  return text + "\nwrites " + names(graph.body.results);
}

}  // namespace

std::vector<Tensor> KernelCase::inputs() const {
  std::vector<Tensor> tensors;
  for (const Argument& argument : problem.arguments()) {
    tensors.push_back(argument.read ? materialize(fills.at(argument.name), argument.type)
                                    : Tensor());
  }
  return tensors;
}

Int KernelCase::bytes() const {
  Int total = 0;
  for (const Argument& argument : problem.arguments()) total += byte_count(argument.type);
  return total;
}

std::string case_to_json(const KernelCase& test) {
  KernelCase stored = test;
  stored.fills.clear();
  for (const Argument& argument : test.problem.arguments()) {
    if (!argument.read) continue;
    const Fill& fill = test.fills.at(argument.name);
    const Int count = element_count(argument.type.shape);
    // The test of the errors taken together needs to know that the values were drawn.
    const bool spelled_out =
        count > 0 && count <= most_literal_elements && fill.distribution != Distribution::literal &&
        !(fill.sign_symmetric() && test.output_elements() >= least_statistical_outputs);
    stored.fills[argument.name] = spelled_out ? as_literal(fill, argument.type) : fill;
  }
  Json json{{"format", earliest_format(stored)}};
  json.update(encode(stored));
  return pretty(json);
}

KernelCase case_from_json(const std::string& text, const std::string& file) {
  Json json = parse_json(text, file);
  KernelCase test;
  try {
    take_format(json, case_format);
    if (!json.contains("problem"))
      throw InputError("this is not a saved case: it has no \"problem\"");
    decode(json, test);
    validate(test);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}:1:1: {}", file, error.what()));
  }
  return test;
}

std::string describe(const KernelCase& test) {
  std::string text = test.problem.is_primitive()         ? describe_primitive(test)
                     : test.problem.formula() != nullptr ? describe_formula(test)
                                                         : describe_graph(test);
  text += describe_calls(test);
  text += fmt::format("\n{} values, {} thread{}", name(test.values), test.execution.threads,
                      test.execution.threads == 1 ? "" : "s");
  return test.execution.isa.empty() ? text : text + ", up to " + test.execution.isa;
}

}  // namespace tensorcheck
