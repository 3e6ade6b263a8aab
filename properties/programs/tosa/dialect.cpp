#include "properties/programs/tosa/dialect.h"

#include <algorithm>

#include "properties/engine/draw.h"
#include "properties/programs/dynamic_sizes.h"
#include "properties/programs/tosa/motifs.h"
#include "properties/programs/tosa/operators.h"

namespace tensorcheck::programs::tosa {
namespace {

void write_operation(Statement& s) {
  s.write("tosa." + s.name + " " + s.operand_names() + s.signature());
}

std::string probe_text(int release, bool strict) {
  Program program{&dialect(), release};
  const Type type{DType::f32, {2}};
  program.steps = {{.type = type}, {.type = type, .values = {2, 3}}};
  if (strict && release >= 21) {
    program.steps.push_back({.op = &dialect().operator_named("maximum"),
                             .operands = {0, 1},
                             .parameters = {{key::ignore_nan, {1}}}});
  } else if (strict) {
    program.steps.push_back({.op = &dialect().operator_named("tile"),
                             .operands = {0},
                             .parameters = {{key::multiples, {2}}}});
  }
  program.results = {1, std::ssize(program.steps) - 1};
  infer(program);
  return program_text(program);
}

void vary_input(Type& type, const Operators& chain) {
  if (chain[0]->name == "transpose" && rank(type.shape) < 2 && draw::percent(95))
    type.shape = draw_shape(2, usual_max_rank);
}

/// Only beyond TOSA are there unsigned operands, which a comparison may take for signed ones.
void vary_style(Style& style, const Operators& chain) {
  if (chain.size() == 1 && chain[0]->name.starts_with("greater") && draw::percent(42))
    style.extended = true;
}

std::optional<Number> settled_value(const Program& program, const Step& step) {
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

}  // namespace

const DrawnDialect& dialect() {
  static const DrawnDialect record{
      .name = "tosa",
      .title = "TOSA",
      .operators = operators_of(
          {elementwise_operators(), layout_operators(), window_operators(), control_operators()}),
      .motifs = motifs,
      .aliases = {{"int_div", "intdiv"},
                  {"reduce_prod", "reduce_product"},
                  {"variable_read", "variable"},
                  {"variable_write", "variable"},
                  {"variable.read", "variable"},
                  {"variable.write", "variable"}},
      .constant = write_constant,
      .operation = write_operation,
      .probe = probe_text,
      .vary_input = vary_input,
      .vary_style = vary_style,
      .hide = hide_shapes,
      .hiding_percent = 20,
      .hide_in_opening = hide_dimensions,
      .most_sites = 10,
      .settled_value = settled_value};
  return record;
}

}  // namespace tensorcheck::programs::tosa
