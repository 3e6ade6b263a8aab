// The loops of scf. They carry their first operands.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "properties/engine/draw.h"
#include "properties/programs/arith/regions.h"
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
constexpr Int most_trips = 6;

void draw_for(Builder& builder, Step& step) { draw_counted_loop(builder, step, draw_changes); }

void draw_while(Builder& builder, Step& step) {
  const Int count = draw_second_value(builder, step);
  step.parameters[distance] = {between(0, 3)};
  for (int part = 0; part < 2; ++part)
    step.regions.push_back(draw_scf_region(builder, step, index_type(), count, draw_changes));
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

constexpr auto loop_table = std::to_array<OperatorInfo>({
    control("scf.for", 8, draw_for, for_type, spell_for, false),
    control("scf.while", 2, draw_while, while_type, spell_while, false),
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

std::span<const OperatorInfo> loop_operators() { return loop_table; }

}  // namespace tensorcheck::programs::arith
