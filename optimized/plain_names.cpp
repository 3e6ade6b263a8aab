#include "optimized/plain_names.h"

#include "support/text.h"

namespace tensorcheck {
namespace {

/// As many as are drawn.
constexpr int most_joined_inputs = 72;

bool joins_inputs(Family family) { return family == Family::concat || family == Family::sum; }

std::string plain_operand_name(Family family, const std::string& stored, Int position) {
  if (joins_inputs(family)) return "x" + std::to_string(position);
  const bool is_jargon = stored.starts_with("src") || stored == "weights";
  return is_jargon ? plain_input_names(family).at(position) : stored;
}

/// In a backward pass, "dx" is the gradient of x.
std::string plain_argument_name(const Primitive& primitive, const PrimitiveArgument& argument) {
  const Family family = family_of(primitive);
  if (argument.role == Role::operand)
    return (argument.written ? "d" : "") +
           plain_operand_name(family, argument.name, argument.index);
  if (argument.role == Role::gradient) {
    const std::string of = argument.name.substr(argument.name.find('_') + 1);
    return "d" + plain_operand_name(family, of, argument.index);
  }
  if (argument.role != Role::result || argument.index > 0) return argument.name;
  return primitive.is_backward() ? "dout" : "out";
}

}  // namespace

std::map<std::string, std::string> plain_tensor_names(const Problem& problem,
                                                      const std::string& inputs) {
  std::map<std::string, std::string> names;
  for (const Argument& argument : problem.arguments()) names[argument.name] = argument.name;
  if (!problem.is_primitive()) return names;
  for (const PrimitiveArgument& argument : problem.primitive().arguments())
    names[argument.name] = plain_argument_name(problem.primitive(), argument);
  const DeclaredInputs declared(inputs);
  for (std::size_t i = 0; i < declared.list().size() && i < problem.primitive().operands.size();
       ++i)
    names[problem.arguments()[i].name] = declared.list()[i].name.word;
  return names;
}

std::vector<std::string> plain_input_names(Family family) {
  using enum Family;
  static const std::map<Family, const char*> inputs{{matmul, "a b bias"},
                                                    {ip, "x w bias"},
                                                    {conv, "x w bias"},
                                                    {deconv, "x w bias"},
                                                    {binary, "x y condition"},
                                                    {prelu, "x slopes"},
                                                    {attention, "q k v mask"},
                                                    {rope, "x positions cos sin"},
                                                    {bnorm, "x scale shift mean variance"},
                                                    {lnorm, "x scale shift mean variance"},
                                                    {gnorm, "x scale shift mean variance"}};
  if (!joins_inputs(family)) return split(inputs.contains(family) ? inputs.at(family) : "x", ' ');
  std::vector<std::string> names;
  names.reserve(most_joined_inputs);
  for (int i = 0; i < most_joined_inputs; ++i) names.push_back("x" + std::to_string(i));
  return names;
}

std::string plain_name(const Problem& problem) {
  if (!problem.is_primitive()) return problem.name();
  switch (family_of(problem.primitive())) {
    case Family::ip: return "inner_product";
    case Family::eltwise: return function_of(problem.primitive().op);
    case Family::bnorm: return "batch_norm";
    case Family::gnorm: return "group_norm";
    case Family::lnorm:
      return function_of(problem.primitive().op) == "rms" ? "rms_norm" : "layer_norm";
    default: return problem.name();
  }
}

}  // namespace tensorcheck
