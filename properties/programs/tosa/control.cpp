// Control flow and variables. Each takes one value and gives one of the same type.

#include <fmt/core.h>

#include <array>

#include "properties/engine/draw.h"
#include "properties/programs/tosa/operators.h"

namespace tensorcheck::programs::tosa {
namespace {

using draw::between;
using draw::percent;

/// Up to two operations that keep the type. Their other operands are constants.
Program draw_region(const Builder& outer, const Type& type) {
  Style style = outer.style();
  style.constant_percent = 100;
  style.modest = true;
  Builder builder = outer.region({type}, style);
  Int value = 0;
  for (Int tries = between(1, 3); tries > 0; --tries) {
    const OperatorInfo* const op = builder.operator_for(value, percent(70));
    // Regions nest only seldom, and never without end.
    if (op == nullptr || (op->needs_static_types && percent(85))) continue;
    const std::optional<Int> result = builder.apply(*op, value);
    if (result && builder.type(*result) == type) value = *result;
  }
  return builder.yielding({value});
}

Type infer_regions(Step& step, const Operands& operands) {
  for (Program& region : step.regions) {
    require(infer_region(region, {operands[0]})[0] == operands[0] &&
                region.steps[region.results[0]].dynamic == 0,
            "a region must keep the type");
  }
  return operands[0];
}

void yield(Printer& printer, const Symbol& value) {
  printer.line(fmt::format("tosa.yield {} : {}", value.name, value.type));
}

void draw_branch(Builder& builder, Step& step) {
  const Type type = builder.type(step.operands[0]);
  step.operands.push_back(builder.leaf({DType::boolean, {}}, {0, 1}));
  step.regions = {draw_region(builder, type), draw_region(builder, type)};
  // Older releases cannot read back a cond_if with block arguments once they have printed it.
  if (builder.palette().release >= 22) step.parameters[key::block_arguments] = {between(0, 1)};
}

Type infer_branch(Step& step, const Operands& operands) {
  require(operands[1] == Type{DType::boolean, {}}, "the condition must be a scalar i1");
  return infer_regions(step, operands);
}

void spell_branch(Statement& s) {
  Printer& printer = s.printer;
  const Symbol& input = s.operands[0];
  const bool passes = s.step.number(key::block_arguments) != 0;
  s.written = printer.fresh(input.type);
  printer.open(fmt::format("{} = \"tosa.cond_if\"({}{}) ({{", s.written->name, s.operands[1].name,
                           passes ? ", " + input.name : ""));
  for (const Program& region : s.step.regions) {
    const Symbol argument = passes ? printer.fresh(input.type) : input;
    if (passes) printer.close(fmt::format("^bb0({}: {}):", argument.name, argument.type));
    yield(printer, printer.body(region, {argument})[0]);
    if (&region == s.step.regions.data()) printer.close("}, {");
  }
  printer.close(
      fmt::format("}}) : (tensor<i1>{}) -> {}", passes ? ", " + input.type : "", input.type));
}

void draw_loop(Builder& builder, Step& step) {
  step.regions = {draw_region(builder, builder.type(step.operands[0]))};
  step.parameters[key::trips] = {between(0, 3)};
}

/// The loop carries a counter beside its value.
void spell_loop(Statement& s) {
  Printer& printer = s.printer;
  const Symbol& input = s.operands[0];
  const auto number = [&](Int value) {
    return printer.constant({DType::s32, {}}, {static_cast<double>(value)});
  };
  const auto binary = [&](const char* name, const Symbol& a, const Symbol& b,
                          const std::string& type) {
    return printer.define(
        fmt::format("tosa.{0} {1}, {2} : ({3}, {3}) -> {4}", name, a.name, b.name, a.type, type),
        type);
  };
  const auto begin_block = [&] {
    std::array arguments{printer.fresh(input.type), printer.fresh("tensor<i32>")};
    printer.close(fmt::format("^bb0({}: {}, {}: tensor<i32>):", arguments[0].name, input.type,
                              arguments[1].name));
    return arguments;
  };
  const Symbol zero = number(0);
  const Symbol results = printer.fresh(input.type);
  printer.open(
      fmt::format("{}:2 = \"tosa.while_loop\"({}, {}) ({{", results.name, input.name, zero.name));
  const Symbol done = begin_block()[1];
  const Symbol trips = number(s.step.number(key::trips));
  yield(printer, binary("greater", trips, done, "tensor<i1>"));
  printer.close("}, {");
  const auto [value, counter] = begin_block();
  const Symbol next = printer.body(s.step.regions[0], {value})[0];
  const Symbol counted = binary("add", counter, number(1), counter.type);
  yield(printer, {next.name + ", " + counted.name, next.type + ", " + counted.type});
  printer.close(fmt::format("}}) : ({0}, tensor<i32>) -> ({0}, tensor<i32>)", input.type));
  s.written = Symbol{results.name + "#0", input.type};
}

void draw_variable(Builder& builder, Step& step) {
  step.values = {builder.element(builder.type(step.operands[0]))};
  step.parameters[key::read_first] = {between(0, 1)};
}

/// The operand is written to a variable of its own, which is read before or after.
void spell_variable(Statement& s) {
  Printer& printer = s.printer;
  const Symbol& input = s.operands[0];
  const std::string symbol =
      printer.declare("tosa.variable", "= " + constant_text(s.input, s.step.values));
  const char separator = s.release() >= 21 ? '_' : '.';
  s.written = printer.fresh(input.type);
  std::array lines{
      fmt::format("tosa.variable{}write {}, {} : {}", separator, symbol, input.name, input.type),
      fmt::format("{} = tosa.variable{}read {} : {}", s.written->name, separator, symbol,
                  input.type)};
  if (s.step.number(key::read_first) != 0) std::swap(lines[0], lines[1]);
  for (const std::string& line : lines) printer.line(line);
}

constexpr Types any = booleans | integers | floats;
constexpr Types stored{DType::s8, DType::f16, DType::f32};

constexpr OperatorInfo with_regions(OperatorInfo op) {
  op.overflows = op.needs_static_types = op.inlines = true;
  return op;
}

constexpr auto control_table = std::to_array<OperatorInfo>({
    with_regions({"cond_if", 2, any, wide_types, 0, 6, draw_branch, infer_branch, spell_branch}),
    {"variable", 1, stored, int32, 0, 6, draw_variable, same_type, spell_variable, false, false,
     true},
    with_regions({"while_loop", 1, any, wide_types, 0, 6, draw_loop, infer_regions, spell_loop}),
});

}  // namespace

std::span<const OperatorInfo> control_operators() { return control_table; }

}  // namespace tensorcheck::programs::tosa
