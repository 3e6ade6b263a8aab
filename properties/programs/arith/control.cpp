// The branches and loops of scf, for arith and linalg. The arguments of a region stand for all the
// operands, and in a loop the counter follows them. A loop carries its first operands.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "properties/engine/draw.h"
#include "properties/programs/arith/operators.h"
#include "reference/operators/words.h"

namespace tensorcheck::programs::arith {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

constexpr Key lower_bound{.name = "lower"};
/// From the lower bound to the upper. Rewrites treat a single trip apart.
constexpr Key distance{.name = "distance", .neutral = 2};
constexpr Key increment{.name = "step", .neutral = 1};
/// With `limited`, the last operand may lower the upper bound.
constexpr Key loop_form{.name = "form", .kind = Key::Kind::flags, .words = "unsigned limited"};
constexpr Int unsigned_flag = 1;
constexpr Int limited_flag = 2;
constexpr Key first_case{.name = "case"};
constexpr Int most_trips = 6;

std::vector<Type> types_at(const Program& program, const List& values) {
  std::vector<Type> types;
  types.reserve(values.size());
  for (const Int value : values) types.push_back(program.steps[value].type);
  return types;
}

/// A few operations on `value` that end in its type.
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

/// Gives `count` values of the first operand's type.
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

/// Perhaps adds an operand like the first, and says how many results there are to be.
Int draw_second_value(Builder& builder, Step& step) {
  // Regions nest only seldom, and never without end.
  require(!builder.program().is_region || percent(40), "the regions nest too deep");
  if (percent(40)) return 1;
  step.operands.push_back(builder.operand(builder.type(step.operands[0])));
  return between(1, 2);
}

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

void draw_for(Builder& builder, Step& step) { draw_counted_loop(builder, step, draw_changes); }

void draw_while(Builder& builder, Step& step) {
  const Int count = draw_second_value(builder, step);
  step.parameters[distance] = {between(0, 3)};
  for (int part = 0; part < 2; ++part)
    step.regions.push_back(draw_scf_region(builder, step, index_type(), count, draw_changes));
}

/// The types that all regions give, which are those of the results.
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

Type branch_type(Step& step, const Operands& operands) {
  require(operands.types.back() == (step.op->name == "scf.if" ? integer_type(1) : index_type()),
          "the condition has another type");
  return yielded_types(step, operands, std::nullopt)[0];
}

Type counter_type(const Step& step) { return step.regions[0].steps.at(step.operands.size()).type; }

Type for_type(Step& step, const Operands& operands) {
  const Type counter = counter_type(step);
  require(is_scalar(counter) && wide_words.has(counter.dtype), "the counter is no integer");
  const Int form = step.number(loop_form);
  require((form & limited_flag) == 0 || operands.types.back() == counter, "the limit does not fit");
  // What a counter does when it overflows is not said.
  const Number least = (form & unsigned_flag) != 0 ? 0 : lowest_value(counter);
  const Number most = least + 2 * highest_value(counter) + 1;
  const Int lower = step.number(lower_bound);
  const Int upper = lower + step.number(distance);
  const Int stride = step.number(increment);
  require(std::min(lower, upper) >= least && std::max(lower, upper + stride - 1) <= most &&
              stride <= highest_value(counter) && upper - lower <= most_trips * stride,
          "the bounds do not fit");
  return yielded_types(step, operands, counter)[0];
}

Type while_type(Step& step, const Operands& operands) {
  Type first = yielded_types(step, operands, index_type())[0];
  step.further.push_back(index_type());
  return first;
}

void write_yield(Printer& printer, const std::vector<Symbol>& values) {
  printer.line(fmt::format("scf.yield {} : {}", names_of(values), types_of(values)));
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

/// The arguments of a loop's region, with new names for those that it carries.
struct LoopArguments {
  LoopArguments(Statement& s, const Type& counter_element) : all(s.operands) {
    for (std::size_t k = 0; k < s.step.regions[0].results.size(); ++k) {
      carried.push_back(all[k] = s.printer.fresh(all[k].type));
      starts += fmt::format("{}{} = {}", k == 0 ? "" : ", ", all[k].name, s.operands[k].name);
    }
    all.push_back(counter = s.printer.fresh(type_text(counter_element)));
  }

  std::vector<Symbol> all;
  std::vector<Symbol> carried;
  Symbol counter;
  std::string starts;  ///< "%3 = %0, %4 = %1".
};

void spell_for(Statement& s) {
  const Type type = counter_type(s.step);
  const auto number = [&](Int value) {
    return s.printer.constant(type, {static_cast<Number>(as_signed(value, type.width()))}).name;
  };
  const bool is_unsigned = (s.step.number(loop_form) & unsigned_flag) != 0;
  const std::string lower = number(s.step.number(lower_bound));
  std::string upper = number(s.step.number(lower_bound) + s.step.number(distance));
  if ((s.step.number(loop_form) & limited_flag) != 0) {
    const std::string least = fmt::format("arith.min{}i {}, {} : {}", is_unsigned ? 'u' : 's',
                                          s.operands.back().name, upper, type_text(type));
    upper = s.printer.define(least, type_text(type)).name;
  }
  const std::string stride = number(s.step.number(increment));
  const LoopArguments loop(s, type);
  s.write(fmt::format("scf.for {}{} = {} to {} step {} iter_args({}) -> ({}){} {{",
                      is_unsigned ? "unsigned " : "", loop.counter.name, lower, upper, stride,
                      loop.starts, types_of(loop.carried),
                      type.is_index ? "" : " : " + loop.counter.type));
  write_yield(s.printer, s.printer.body(s.step.regions[0], loop.all));
  s.printer.close("}");
}

void spell_while(Statement& s) {
  Printer& printer = s.printer;
  const auto number = [&](Int value) {
    return printer.constant(index_type(), {static_cast<Number>(value)}).name;
  };
  const std::string zero = number(0);
  const LoopArguments before(s, index_type());
  s.write(fmt::format("scf.while ({0}, {1} = {2}) : ({3}, index) -> ({3}, index) {{", before.starts,
                      before.counter.name, zero, types_of(before.carried)));
  std::vector<Symbol> passed = printer.body(s.step.regions[0], before.all);
  passed.push_back(before.counter);
  const std::string trips = number(s.step.number(distance));
  const Symbol again =
      printer.define(fmt::format("arith.cmpi slt, {}, {} : index", before.counter.name, trips), "");
  printer.line(
      fmt::format("scf.condition({}) {} : {}", again.name, names_of(passed), types_of(passed)));
  printer.close("} do {");
  const LoopArguments after(s, index_type());
  printer.close(
      fmt::format("^bb0({}, {}: index):", declarations_of(after.carried), after.counter.name));
  passed = printer.body(s.step.regions[1], after.all);
  const std::string one = number(1);
  passed.push_back(
      printer.define(fmt::format("arith.addi {}, {} : index", after.counter.name, one), "index"));
  write_yield(printer, passed);
  printer.close("}");
}

constexpr OperatorInfo control(std::string_view name, Int weight, decltype(OperatorInfo::draw) draw,
                               decltype(OperatorInfo::infer) infer,
                               decltype(OperatorInfo::spell) spell) {
  return {.name = name,
          .weight = weight,
          .standard = numbers,
          .draw = draw,
          .infer = infer,
          .spell = spell,
          .inlines = infer == branch_type,
          .dynamic = yielded_dynamic};
}

constexpr auto scf_table = std::to_array<OperatorInfo>({
    control("scf.if", 6, draw_if, branch_type, spell_if),
    control("scf.index_switch", 1, draw_switch, branch_type, spell_switch),
    control("scf.for", 8, draw_for, for_type, spell_for),
    control("scf.while", 2, draw_while, while_type, spell_while),
});

}  // namespace

void draw_counted_loop(Builder& builder, Step& step, BodyDrawer body) {
  const Int count = draw_second_value(builder, step);
  const bool of_scalars = is_scalar(builder.type(step.operands[0]));
  const Type counter =
      of_scalars && percent(45) ? integer_type(one_of({8, 8, 16, 32})) : index_type();
  const bool is_unsigned = builder.palette().release >= 22 && percent(15);
  const bool limited = percent(25);
  if (limited) step.operands.push_back(builder.argument(counter));
  // Counting the trips of a loop that spans much of its type may overflow.
  const Int span = counter.is_index || percent(50) ? 0 : Int{1} << counter.width();
  const Int stride = span == 0 ? one_of<Int>({1, 1, 1, 2, 3}) : between(span / 16, span / 4);
  const Int least = is_unsigned ? 0 : span == 0 ? -3 : -span / 2;
  step.parameters = {
      {lower_bound,
       {span == 0 && percent(50) ? 0 : least + between(0, std::max<Int>(span / 2, 6))}},
      {distance, {between(-1, 4) * stride + (percent(40) ? between(0, stride - 1) : 0)}},
      {increment, {stride}},
      {loop_form, {(is_unsigned ? unsigned_flag : 0) | (limited ? limited_flag : 0)}}};
  step.regions = {draw_scf_region(builder, step, counter, count, body)};
}

std::span<const OperatorInfo> control_operators() { return scf_table; }

}  // namespace tensorcheck::programs::arith
