#include "properties/programs/arith/dialect.h"

#include <fmt/core.h>

#include <algorithm>

#include "properties/engine/draw.h"
#include "properties/programs/arith/operators.h"
#include "properties/programs/dynamic_sizes.h"

namespace tensorcheck::programs::arith {
namespace {

using draw::between;
using draw::percent;

Symbol write_constant(Printer& printer, const Type& type, const Numbers& values) {
  return printer.define("arith.constant " + constant_text(type, values), type_text(type));
}

/// Each release is known by something that it added.
std::string probe_text(int release, bool strict) {
  std::string_view operation = "arith.addi %x, %x : tensor<2x2xi8>";
  if (strict && release == 22) operation = "arith.shrui %x, %x exact : tensor<2x2xi8>";
  if (strict && release == 21)
    operation = "arith.trunci %y overflow<nsw> : tensor<2x2xi16> to tensor<2x2xi8>";
  if (strict && release == 20) {
    operation =
        "linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, "
        "affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>] "
        "ins(%x, %x : tensor<2x2xi8>, tensor<2x2xi8>) outs(%x : tensor<2x2xi8>) -> tensor<2x2xi8>";
  }
  return fmt::format(
      "func.func @f(%x: tensor<2x2xi8>, %y: tensor<2x2xi16>) -> tensor<2x2xi8> {{\n"
      "  %r = {}\n  return %r : tensor<2x2xi8>\n}}\n",
      operation);
}

void vary_input(Type& type, const Operators& chain) {
  const OperatorInfo& first = *chain[0];
  const bool needs_index =
      first.name.starts_with("index.") && !first.name.starts_with("index.cast");
  const bool casts_index = first.name.find("index") != std::string_view::npos;
  if (needs_index || (wide_words.has(type.dtype) && type.width() > 32 &&
                      percent(casts_index || type.dtype == DType::s48 ? 80 : 30))) {
    type = type.with_element(index_type());
  } else if (wide_words.has(type.dtype) && percent(20)) {
    const Int widest = type.width();
    type = type.with_element(
        integer_type(static_cast<int>(between(widest == 8 ? 2 : widest / 2 + 1, widest - 1))));
  }
  // Many patterns match scalar constants only.
  if (!first.containers.has(Container::tensor) || percent(55)) {
    type = type.element();
  } else if (percent(50)) {
    type.container = Container::vector;
    type.shape = percent(80) ? Shape{between(1, 8)} : Shape{between(1, 3), between(1, 3)};
  }
}

/// Integers wrap, and large constants are where merging them goes wrong.
void vary_style(Style& style, const Operators& /*chain*/) { style.modest = percent(40); }

/// Operands do not broadcast, so a dimension is dynamic in all arguments or in none.
void hide_everywhere(Program& program) {
  const std::optional<Type> first = first_argument(program);
  if (!first || first->shape.empty()) return;
  Program changed = program;
  const Int d = between(0, rank(first->shape) - 1);
  for (Step& step : changed.steps) step.hidden |= step.is_argument() ? 1 << d : 0;
  adopt_if_sizes_are_easy(program, std::move(changed));
}

std::optional<Number> settled_value(const Program& program, const Step& step) {
  if (step.operands.size() != 2 || step.dynamic != 0 || !step.regions.empty()) return std::nullopt;
  const std::string_view op = step.op->name;
  if (step.operands[0] == step.operands[1] && (op == "arith.subi" || op == "arith.xori")) return 0;
  const bool has_zero = std::ranges::any_of(step.operands, [&](Int operand) {
    const Step& source = program.steps[operand];
    return source.is_constant() &&
           std::ranges::count(source.values, 0) == std::ssize(source.values);
  });
  if (has_zero && (op == "arith.muli" || op == "arith.andi" || op == "arith.minui")) return 0;
  return std::nullopt;
}

}  // namespace

const DrawnDialect& dialect() {
  static const DrawnDialect record{
      .name = "arith",
      .title = "arith",
      .operators = operators_of(
          {elementwise_operators(), cast_operators(), branch_operators(), loop_operators()}),
      .motifs = motifs(),
      .constant = write_constant,
      .probe = probe_text,
      .vary_input = vary_input,
      .vary_style = vary_style,
      .hide = hide_everywhere,
      .plain_types = {{DType::f32}, {DType::s32}, {DType::s16}, {DType::s8}},
      .has_scalars = true,
      .settled_value = settled_value};
  return record;
}

}  // namespace tensorcheck::programs::arith
