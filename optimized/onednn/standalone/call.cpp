#include "optimized/onednn/standalone/call.h"

#include <fmt/format.h>

#include <cmath>

#include "optimized/onednn/names.h"
#include "optimized/onednn/primitives/primitive.h"
#include "support/text.h"

namespace tensorcheck::onednn {

std::string CallWriter::kind() const {
  return is_training(problem) ? "prop_kind::forward_training" : "prop_kind::forward_inference";
}

Words CallWriter::define(const std::string& primitive, Words arguments, const std::string& variable,
                         const std::string& hint) const {
  std::erase(arguments, "");
  const std::string list = join(arguments, ", ");
  if (!version_2)
    return {
        fmt::format("{}::primitive_desc {}(cpu, {}{}, attr);", primitive, variable, list, hint)};
  const std::string rest =
      primitive.starts_with("shuffle") ? "cpu" + hint + ", attr" : "attr, cpu" + hint;
  return {fmt::format("const {}::desc {}_operation({});", primitive, variable, list),
          fmt::format("{0}::primitive_desc {1}({1}_operation, {2});", primitive, variable, rest)};
}

Words CallWriter::with_hint(const std::string& forward, const Words& forward_arguments,
                            const std::string& backward, const Words& arguments) const {
  Words statements = define(forward, forward_arguments, "forward");
  for (const std::string& statement : define(backward, arguments, "pd", ", forward"))
    statements.push_back(statement);
  return statements;
}

Words CallWriter::either_pass(const std::string& stem, const Words& forward,
                              const Words& backward) const {
  return problem.is_backward() ? with_hint(stem + "_forward", forward, stem + "_backward", backward)
                               : define(stem + "_forward", forward);
}

Words CallWriter::joining(const std::string& primitive, const std::string& parameter) const {
  Words sources;
  for (const PrimitiveArgument& argument : problem.arguments()) {
    if (argument.role == Role::operand) sources.push_back(argument.name + "_md");
  }
  const std::string list =
      fmt::format("dst_md, {}, std::vector<memory::desc>{{{}}}", parameter, join(sources, ", "));
  return {fmt::format("{}::primitive_desc pd({}, attr);", primitive,
                      version_2 ? list + ", cpu" : "cpu, " + list)};
}

std::vector<std::string> descriptor_statements(const Primitive& problem, int major_version) {
  return primitive_of(family_of(problem)).call({problem, major_version == 2});
}

std::string dims_text(const Shape& shape) {
  return fmt::format("dims{{{}}}", fmt::join(shape, ", "));
}

std::string float_text(double value) {
  const std::string number = number_text(value, DType::f32);
  if (!std::isfinite(static_cast<float>(value)))
    return "float(" + (number == "nan" ? "NAN" : number) + ")";
  return number + (number.find_first_of(".e") == std::string::npos ? ".f" : "f");
}

std::string floats_text(const std::vector<double>& values) {
  Words words;
  for (const double value : values) words.push_back(float_text(value));
  return "std::vector<float>{" + join(words, ", ") + "}";
}

}  // namespace tensorcheck::onednn
