#include "properties/kernels/kernel_case.h"

#include <fmt/format.h>

#include <algorithm>

#include "properties/workers/problem_json.h"

namespace tensorcheck {

template <class Io>
void fields(Io& io, KernelCase& test) {
  io("problem", test.problem);
  io("execution", test.execution);
  io("values", test.values);
  io("fills", test.fills);
}

namespace {

constexpr Int most_literal_elements = 256;
constexpr Int most_shown_elements = 8;

/// The shortest decimals that give the same elements.
Fill as_literal(const Tensor& tensor) {
  std::vector<double> values;
  for (Int i = 0; i < tensor.size(); ++i) {
    const double shortest = parse_real(tensor.text_at(i));
    values.push_back(round_to(shortest, tensor.dtype()) == tensor.at(i) ? shortest : tensor.at(i));
  }
  return Fill::literal(values);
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

std::string describe(const Argument& argument, const Fill* fill) {
  std::string text = fmt::format("{}: {} {}", argument.name, to_string(argument.type),
                                 argument.layout.tag(rank(argument.type.shape)));
  if (!argument.layout.gaps.empty()) {
    text +=
        fmt::format(" strides {}", to_string(argument.layout.place(argument.type.shape).strides));
  }
  if (fill == nullptr) return text;
  const bool constant = fill->distribution == Distribution::literal && fill->values.size() == 1;
  if (!constant && element_count(argument.type.shape) > most_shown_elements) return text;
  const Tensor tensor =
      materialize(*fill, constant ? TensorType{argument.type.dtype, {}} : argument.type);
  text += constant ? " = all" : " =";
  for (Int i = 0; i < tensor.size(); ++i) text += " " + tensor.text_at(i);
  return text;
}

std::string describe(const std::string& label, const Coefficients& coefficients) {
  if (coefficients.empty()) return "";
  return fmt::format(", {} {}{}", label, fmt::join(coefficients.values, " "),
                     coefficients.mask == 0 ? "" : fmt::format(" (mask {})", coefficients.mask));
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

Int KernelCase::output_elements() const {
  Int count = 0;
  for (const Argument& argument : problem.arguments())
    count += argument.written ? element_count(argument.type.shape) : 0;
  return count;
}

Int KernelCase::bytes() const {
  Int total = 0;
  for (const Argument& argument : problem.arguments()) total += byte_count(argument.type);
  return total;
}

double KernelCase::work() const {
  return static_cast<double>(output_elements()) * static_cast<double>(problem.terms());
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
    stored.fills[argument.name] = spelled_out ? as_literal(materialize(fill, argument.type)) : fill;
  }
  Json json{{"format", case_format}};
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
    test.problem.validate();
    require(test.execution.threads >= 1 && test.execution.threads <= max_threads,
            "the thread count is out of range");
    for (const Argument& argument : test.problem.arguments()) {
      if (!argument.read) continue;
      if (!test.fills.contains(argument.name))
        throw InputError("no fill gives the values of " + argument.name);
      materialize(test.fills.at(argument.name), {argument.type.dtype, {}});
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}:1:1: {}", file, error.what()));
  }
  return test;
}

std::string describe(const KernelCase& test) {
  const Problem& problem = test.problem;
  const Json json = encode(problem);
  std::string text = fmt::format("{} {}", name(problem.family()), name(problem.pass));
  if (problem.in_place) text += " in place";
  if (problem.from_result) text += " from its result";
  if (const Json& parameters = json["op"].front(); !parameters.empty())
    text += ": " + words(parameters);
  for (const Argument& argument : problem.arguments()) {
    text += "\n" + describe(argument, argument.read ? &test.fills.at(argument.name) : nullptr);
    if (argument.role != Role::operand && argument.role != Role::result) continue;
    const TensorSpec& spec =
        (argument.role == Role::operand ? problem.operands : problem.results)[argument.index];
    text += describe("scale", spec.scale) + describe("zero point", spec.zero_point);
  }
  for (const Json& step : json.value("post_ops", Json::array())) text += "\nthen " + words(step);
  text += fmt::format("\n{} values, {} thread{}", name(test.values), test.execution.threads,
                      test.execution.threads == 1 ? "" : "s");
  return test.execution.isa.empty() ? text : text + ", up to " + test.execution.isa;
}

}  // namespace tensorcheck
