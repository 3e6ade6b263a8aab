// The branches of scf. Their last operand chooses the region.

#include <fmt/core.h>

#include <array>

#include "properties/engine/draw.h"
#include "properties/programs/arith/regions.h"

namespace tensorcheck::programs::arith {
namespace {

using draw::between;
using draw::percent;

constexpr Key first_case{.name = "case"};

void draw_if(Builder& builder, Step& step) {
  const Type truth = integer_type(1);
  const std::optional<Step> earlier = builder.latest("scf.if");
  Int condition = step.operands[0];
  if (builder.type(condition) == truth && percent(75)) {
    // Within the regions, what was compared is known to be equal or in a range.
    const List compared = builder.program().steps[condition].operands;
    step.operands[0] = !compared.empty() && percent(60) ? compared[0] : builder.leaf(truth);
  } else if (earlier && percent(70)) {
    condition = earlier->operands.back();
    if (percent(35))
      condition = emit(builder, "arith.xori", {condition, builder.constant(truth, {1})});
  } else {
    condition = percent(80) ? builder.argument(truth) : builder.leaf(truth);
  }
  const Int count = draw_second_value(builder, step);
  step.operands.push_back(condition);
  for (int side = 0; side < 2; ++side)
    step.regions.push_back(draw_scf_region(builder, step, std::nullopt, count, draw_changes));
}

void draw_switch(Builder& builder, Step& step) {
  const Int count = draw_second_value(builder, step);
  step.operands.push_back(builder.leaf(index_type(), {0, 1, 2, -1, 0x1p32}));
  step.parameters[first_case] = {between(-1, 2)};
  for (Int cases = between(1, 3); cases > 0; --cases)
    step.regions.push_back(draw_scf_region(builder, step, std::nullopt, count, draw_changes));
}

Type branch_type(Step& step, const Operands& operands) {
  require(operands.types.back() == (step.op->name == "scf.if" ? integer_type(1) : index_type()),
          "the condition has another type");
  return yielded_types(step, operands, std::nullopt)[0];
}

void spell_if(Statement& s) {
  s.write(fmt::format("scf.if {} -> {} {{", s.operands.back().name, s.result_types()));
  write_yield(s.printer, s.printer.body(s.step.regions[0], s.operands));
  s.printer.close("} else {");
  write_yield(s.printer, s.printer.body(s.step.regions[1], s.operands));
  s.printer.close("}");
}

void spell_switch(Statement& s) {
  const std::string types = s.result_types();
  s.write(fmt::format("scf.index_switch {} -> {}", s.operands.back().name,
                      s.step.further.empty() ? types : types.substr(1, types.size() - 2)));
  Int number = s.step.number(first_case);
  for (const Program& region : s.step.regions) {
    s.printer.open(&region == &s.step.regions.back() ? "default {"
                                                     : fmt::format("case {} {{", number++));
    write_yield(s.printer, s.printer.body(region, s.operands));
    s.printer.close("}");
  }
}

constexpr auto branch_table = std::to_array<OperatorInfo>({
    control("scf.if", 6, draw_if, branch_type, spell_if, true),
    control("scf.index_switch", 1, draw_switch, branch_type, spell_switch, true),
});

}  // namespace

std::span<const OperatorInfo> branch_operators() { return branch_table; }

}  // namespace tensorcheck::programs::arith
