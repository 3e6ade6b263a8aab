#include "properties/programs/arith/regions.h"

#include <fmt/core.h>

#include <algorithm>

#include "properties/engine/draw.h"

namespace tensorcheck::programs::arith {

using draw::between;
using draw::percent;

namespace {

std::vector<Type> types_at(const Program& program, const List& values) {
  std::vector<Type> types;
  types.reserve(values.size());
  for (const Int value : values) types.push_back(program.steps[value].type);
  return types;
}

}  // namespace

Int draw_changes(Builder& builder, Int value) {
  const Step start = builder.program().steps[value];
  Int kept = value;
  for (Int more = draw::weighted<Int>({{2, 0}, {5, 1}, {3, 2}, {1, 3}}); more > 0; --more) {
    const OperatorInfo* const op = builder.operator_for(value, percent(70));
    if (op != nullptr) value = builder.apply(*op, value).value_or(value);
    const Step& reached = builder.program().steps[value];
    if (reached.type == start.type && reached.dynamic == start.dynamic) kept = value;
  }
  if (kept == value || !is_scalar(start.type) || !is_scalar(builder.type(value))) return kept;
  return converted(builder, value, start.type, percent(50));
}

Program draw_scf_region(Builder& outer, const Step& step, const std::optional<Type>& counter,
                        Int count, BodyDrawer body) {
  std::vector<Type> arguments = types_at(outer.program(), step.operands);
  if (counter) arguments.push_back(*counter);
  Style style = outer.style();
  style.constant_percent = 40;
  Builder builder = outer.region(arguments, style);
  for (Int k = 0; k < std::ssize(step.operands); ++k) {
    Step& argument = builder.program().steps[k];
    argument.hidden = argument.dynamic = outer.program().steps[step.operands[k]].dynamic;
  }
  const Type& type = arguments[0];
  List results;
  for (Int k = 0; k < count; ++k) {
    Int value = percent(75) && arguments[k] == type ? k : builder.leaf(type);
    if (counter && is_scalar(type) && percent(40)) {
      const Int counted = converted(builder, std::ssize(arguments) - 1, type, percent(30));
      value = percent(20) ? counted
                          : emit(builder, is_float(type.dtype) ? "arith.addf" : "arith.addi",
                                 {value, counted});
    }
    results.push_back(body(builder, value));
  }
  return builder.yielding(results);
}

Int draw_second_value(Builder& builder, Step& step) {
  // Regions nest only seldom, and never without end.
  require(!builder.program().is_region || percent(40), "the regions nest too deep");
  if (percent(40)) return 1;
  step.operands.push_back(builder.operand(builder.type(step.operands[0])));
  return between(1, 2);
}

std::vector<Type> yielded_types(Step& step, const Operands& operands,
                                const std::optional<Type>& counter) {
  std::vector<Type> arguments = operands.types;
  if (counter) arguments.push_back(*counter);
  std::vector<Type> results;
  for (Program& region : step.regions) {
    require(region.steps.size() >= arguments.size(), "a region has other arguments");
    for (std::size_t k = 0; k < step.operands.size(); ++k)
      region.steps[k].hidden = operands.program.steps[step.operands[k]].dynamic;
    const std::vector<Type> given = infer_region(region, arguments);
    require(results.empty() || given == results, "the regions give different types");
    results = given;
  }
  require(!counter || std::ranges::mismatch(results, operands.types).in1 == results.end(),
          "a loop must keep the types");
  step.hidden = 0;
  step.further.assign(results.begin() + 1, results.end());
  return results;
}

Int yielded_dynamic(const Step& step, const Program& program) {
  const Program& first = step.regions[0];
  const Int dynamic = first.steps[first.results[0]].dynamic;
  for (const Program& region : step.regions) {
    for (std::size_t k = 0; k < region.results.size(); ++k) {
      require(region.steps[region.results[k]].dynamic == dynamic &&
                  (step.op->inlines || program.steps[step.operands[k]].dynamic == dynamic),
              "the results must be dynamic in the same dimensions");
    }
  }
  return dynamic;
}

void write_yield(Printer& printer, const std::vector<Symbol>& values) {
  printer.line(fmt::format("scf.yield {} : {}", names_of(values), types_of(values)));
}

void offer_single_results(const Program& program, Int value, const Offer& offer) {
  const Int count = std::ssize(program.steps[value].regions[0].results);
  for (Int kept = 0; kept < count && count > 1; ++kept) {
    offer([&](Program& changed) {
      for (Program& region : changed.steps[value].regions) {
        region.results = {region.results[kept]};
        region = pruned(region);
      }
      const auto stand_in = [&](List& values) {
        for (Int& used : values) {
          const Step& source = program.steps[used];
          if (source.part > 0 && source.part == kept && source.operands[0] == value) used = value;
        }
      };
      for (Step& step : changed.steps) stand_in(step.operands);
      stand_in(changed.results);
    });
  }
}

}  // namespace tensorcheck::programs::arith
