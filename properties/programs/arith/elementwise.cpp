// The operators of arith, math and index that are no casts.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "properties/engine/draw.h"
#include "properties/programs/arith/dialect.h"
#include "properties/programs/arith/operators.h"

namespace tensorcheck::programs::arith {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

constexpr Key integer_predicate{.name = "predicate",
                                .kind = Key::Kind::choice,
                                .words = "eq ne slt sle sgt sge ult ule ugt uge"};
constexpr Key float_predicate{
    .name = "predicate",
    .kind = Key::Kind::choice,
    .words = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true false"};

bool is_of_index_dialect(const Step& step) { return step.op->name.starts_with("index."); }

const Key& predicate_of(const Step& step) {
  return step.op->name == "arith.cmpf" ? float_predicate : integer_predicate;
}

void draw_plain(Builder& builder, Step& step) {
  if (step.operands.size() > 1) return;
  step.operands.push_back(partner(builder, step.operands[0]));
  if (percent(25)) std::swap(step.operands[0], step.operands[1]);
}

void draw_wrapping(Builder& builder, Step& step) {
  draw_plain(builder, step);
  draw_flags(builder, step, key::overflow);
}

/// One zero among the divisors leaves the whole program undefined, so only a lone one is left open.
void draw_division(Builder& builder, Step& step) {
  if (step.operands.size() > 1) return;
  const Type type = builder.type(step.operands[0]);
  if (percent(std::max<Int>(builder.style().constant_percent, 20)))
    return step.operands.push_back(nonzero_constant(builder, type));
  const Int divisor = percent(15) ? step.operands[0] : builder.argument(type);
  const bool lone = is_scalar(type) && !builder.program().is_region;
  step.operands.push_back(lone && percent(70) ? divisor
                                              : emit(builder, one_of({"arith.ori", "arith.maxui"}),
                                                     {divisor, builder.constant(type, {1})}));
  if (lone && percent(30)) step.operands[0] = edge_constant(builder, type);
}

void draw_shift(Builder& builder, Step& step) {
  if (step.operands.size() > 1) return;
  const Type type = builder.type(step.operands[0]);
  if (percent(std::max<Int>(builder.style().constant_percent, 20)))
    return step.operands.push_back(shift_constant(builder, type));
  const Int amount = percent(15) ? step.operands[0] : builder.argument(type);
  step.operands.push_back(
      percent(40) ? amount
                  : emit(builder, "arith.remui",
                         {amount, builder.constant(type, {static_cast<Number>(type.width())})}));
  if (percent(25)) step.operands[0] = edge_constant(builder, type);
}

void draw_left_shift(Builder& builder, Step& step) {
  draw_shift(builder, step);
  draw_flags(builder, step, key::overflow);
}

template <void (*complete)(Builder&, Step&)>
void draw_exact(Builder& builder, Step& step) {
  complete(builder, step);
  if (builder.palette().release >= 22 && percent(50)) draw_flags(builder, step, key::exact);
}

template <std::size_t arity>
void draw_real(Builder& builder, Step& step) {
  const bool swaps = arity > 1 && step.operands.size() == 1 && percent(25);
  while (step.operands.size() < arity) step.operands.push_back(partner(builder, step.operands[0]));
  if (swaps) std::swap(step.operands.front(), step.operands.back());
  draw_flags(builder, step, key::fastmath);
}

void draw_power(Builder& builder, Step& step) {
  const Type base = builder.type(step.operands[0]);
  const bool whole = step.op->name != "math.powf";
  const Type type = step.op->name == "math.fpowi"
                        ? base.with_element(integer_type(one_of({8, 16, 32, 32, 32, 64})))
                        : base;
  const Number small = between(is_float(base.dtype) || percent(20) ? -4 : 0, 8);
  const Number exponent = whole || percent(50) ? small : one_of<Number>({0.5, -0.5, 0.75, -0.0});
  if (step.operands.size() == 1)
    step.operands.push_back(percent(75) ? builder.constant(type, {exponent}) : builder.leaf(type));
  if (is_float(base.dtype)) draw_flags(builder, step, key::fastmath);
}

void draw_comparison(Builder& builder, Step& step) {
  draw_plain(builder, step);
  const Key& key = predicate_of(step);
  step.parameters[key] = {between(0, std::ranges::count(key.words, ' '))};
  if (step.op->name == "arith.cmpf") draw_flags(builder, step, key::fastmath);
}

void draw_select(Builder& builder, Step& step) {
  if (step.operands.size() > 1) return;
  const Int value = step.operands[0];
  const Type type = builder.type(value);
  if (type.dtype == DType::boolean && percent(70)) {
    const Int first = builder.leaf(percent(30) ? type : type.with_element(draw_element_type()));
    step.operands = {value, first, partner(builder, first)};
    return;
  }
  const Type condition = percent(25) ? integer_type(1) : type.with_element(integer_type(1));
  step.operands = {builder.operand(condition), value, partner(builder, value)};
  if (percent(50)) std::swap(step.operands[1], step.operands[2]);
}

template <Int arity>
Type alike(Step& step, const Operands& operands) {
  require(std::ranges::count(operands.types, operands[0]) == arity &&
              std::ssize(operands.types) == arity,
          "the operands must have one type");
  require(!is_of_index_dialect(step) || operands[0] == index_type(), "it takes only an index");
  return operands[0];
}

template <Int arity>
Type truth_of(Step& step, const Operands& operands) {
  return alike<arity>(step, operands).with_element(integer_type(1));
}

template <Int arity>
Type two_alike(Step& step, const Operands& operands) {
  step.further = {operands[0]};
  return alike<arity>(step, operands);
}

Type sum_and_carry(Step& step, const Operands& operands) {
  step.further = {truth_of<2>(step, operands)};
  return operands[0];
}

Type whole_power(Step& /*step*/, const Operands& operands) {
  require(operands.types.size() == 2 && !is_float(operands[1].dtype) && !operands[1].is_index &&
              operands[1] == operands[0].with_element(operands[1]),
          "the exponents must be integers in the shape of the bases");
  return operands[0];
}

Type selected(Step& /*step*/, const Operands& operands) {
  require(operands.types.size() == 3 && operands[1] == operands[2], "the choices differ in type");
  const Type truth = integer_type(1);
  require(operands[0] == truth || operands[0] == operands[1].with_element(truth),
          "the condition does not fit");
  return operands[1];
}

void spell_infix(Statement& s) {
  s.write(fmt::format("{} {}{}{}", s.name, s.operand_names(), flags_text(s),
                      is_of_index_dialect(s.step) ? "" : " : " + s.operands[0].type));
}

void spell_comparison(Statement& s) {
  const std::string predicate = s.words(predicate_of(s.step));
  if (is_of_index_dialect(s.step))
    return s.write(fmt::format("{} {}({})", s.name, predicate, s.operand_names()));
  s.name += " " + predicate + ",";
  spell_infix(s);
}

/// With the type of the first operand, and then that of the last result or operand.
void spell_two_types(Statement& s) {
  const std::string last = s.step.further.empty() ? s.operands.back().type
                                                  : type_text(s.step.further[0], s.step.dynamic);
  s.write(fmt::format("{} {}{} : {}, {}", s.name, s.operand_names(), flags_text(s),
                      s.operands[0].type, last));
}

void spell_select(Statement& s) {
  if (!is_scalar(s.input)) return spell_two_types(s);
  s.write(fmt::format("{} {} : {}", s.name, s.operand_names(), s.operands[1].type));
}

/// A pass that overlooks an operator in a body overlooks any, so those failures meet at one.
void offer_plainer_operators(const Program& program, Int value, const Offer& offer) {
  if (!program.is_region) return;
  const OperatorInfo* const own = program.steps[value].op;
  for (const char* name : {"negf", "absi", "addf", "addi", "mulf", "muli", "subf", "subi"}) {
    const OperatorInfo* const plainer = &dialect().operator_named(name);
    if (plainer == own) return;
    offer([&](Program& changed) {
      changed.steps[value] = {.op = plainer, .operands = program.steps[value].operands};
    });
  }
}

constexpr OperatorInfo row(std::string_view name, Int weight, Types types,
                           decltype(OperatorInfo::draw) draw, decltype(OperatorInfo::infer) infer,
                           decltype(OperatorInfo::spell) spell = spell_infix,
                           int first_release = oldest_release) {
  OperatorInfo op{.name = name,
                  .weight = weight,
                  .standard = types,
                  .draw = draw,
                  .infer = infer,
                  .spell = spell,
                  .elementwise = true,
                  .first_release = first_release,
                  .changes_element_type = spell == spell_comparison,
                  .dynamic = shared_dynamic,
                  .simplify = offer_plainer_operators};
  if (name.starts_with("index.")) op.containers = {Container::scalar};
  return op;
}

constexpr OperatorInfo on_words(std::string_view name, Int weight,
                                decltype(OperatorInfo::draw) draw = draw_plain) {
  return row(name, weight, words, draw, alike<2>);
}

constexpr OperatorInfo on_index(std::string_view name,
                                decltype(OperatorInfo::draw) draw = draw_plain) {
  return row(name, 1, {DType::s64}, draw, alike<2>);
}

template <Int arity>
constexpr OperatorInfo on_reals(std::string_view name, Int weight = 1,
                                int first_release = oldest_release) {
  return row(name, weight, reals, draw_real<arity>, alike<arity>, spell_infix, first_release);
}

constexpr OperatorInfo bit_function(std::string_view name) {
  return row(name, 1, words, nullptr, alike<1>);
}

constexpr OperatorInfo classification(std::string_view name) {
  return row(name, 1, reals, nullptr, truth_of<1>, spell_infix, 21);
}

// clang-format off
constexpr auto elementwise_table = std::to_array<OperatorInfo>({
    on_words("arith.addi", 5, draw_wrapping), on_words("arith.subi", 5, draw_wrapping),
    on_words("arith.muli", 5, draw_wrapping), on_words("arith.shli", 3, draw_left_shift),
    on_words("arith.shrsi", 3, draw_exact<draw_shift>),
    on_words("arith.shrui", 3, draw_exact<draw_shift>),
    on_words("arith.divsi", 3, draw_exact<draw_division>),
    on_words("arith.divui", 3, draw_exact<draw_division>),
    on_words("arith.ceildivsi", 3, draw_division), on_words("arith.ceildivui", 3, draw_division),
    on_words("arith.floordivsi", 3, draw_division),
    on_words("arith.remsi", 3, draw_division), on_words("arith.remui", 3, draw_division),
    on_words("arith.andi", 3), on_words("arith.ori", 3), on_words("arith.xori", 3),
    on_words("arith.maxsi", 2), on_words("arith.maxui", 2),
    on_words("arith.minsi", 2), on_words("arith.minui", 2),
    row("arith.addui_extended", 2, words, draw_plain, sum_and_carry, spell_two_types),
    row("arith.mulsi_extended", 3, words, draw_plain, two_alike<2>),
    row("arith.mului_extended", 2, words, draw_plain, two_alike<2>),
    row("arith.cmpi", 6, words, draw_comparison, truth_of<2>, spell_comparison),
    row("arith.cmpf", 6, reals, draw_comparison, truth_of<2>, spell_comparison),
    row("arith.select", 5, numbers, draw_select, selected, spell_select),

    on_reals<2>("arith.addf", 4), on_reals<2>("arith.subf", 4), on_reals<2>("arith.mulf", 4),
    on_reals<2>("arith.divf", 3), on_reals<2>("arith.remf", 2), on_reals<1>("arith.negf", 3),
    on_reals<2>("arith.maximumf", 3), on_reals<2>("arith.minimumf", 3),
    on_reals<2>("arith.maxnumf", 3), on_reals<2>("arith.minnumf", 3),

    bit_function("math.absi"), bit_function("math.ctlz"), bit_function("math.cttz"),
    bit_function("math.ctpop"), on_words("math.ipowi", 2, draw_power),
    on_reals<1>("math.absf", 2), on_reals<1>("math.ceil"), on_reals<1>("math.floor"),
    on_reals<1>("math.round"), on_reals<1>("math.roundeven"), on_reals<1>("math.trunc"),
    on_reals<1>("math.sqrt"), on_reals<1>("math.rsqrt"), on_reals<1>("math.cbrt"),
    on_reals<1>("math.exp"), on_reals<1>("math.exp2"), on_reals<1>("math.expm1"),
    on_reals<1>("math.log"), on_reals<1>("math.log2"), on_reals<1>("math.log10"),
    on_reals<1>("math.log1p"), on_reals<1>("math.erf"), on_reals<1>("math.erfc", 1, 21),
    on_reals<1>("math.sin"), on_reals<1>("math.cos"), on_reals<1>("math.tan"),
    on_reals<1>("math.asin"), on_reals<1>("math.acos"), on_reals<1>("math.atan"),
    on_reals<1>("math.sinh"), on_reals<1>("math.cosh"), on_reals<1>("math.tanh"),
    on_reals<1>("math.asinh"), on_reals<1>("math.acosh"), on_reals<1>("math.atanh"),
    on_reals<2>("math.atan2"), on_reals<2>("math.copysign", 2), on_reals<3>("math.fma", 2),
    row("math.powf", 3, reals, draw_power, alike<2>),
    row("math.fpowi", 2, reals, draw_power, whole_power, spell_two_types),
    row("math.sincos", 1, reals, draw_real<1>, two_alike<1>, spell_infix, 22),
    classification("math.isfinite"), classification("math.isinf"), classification("math.isnan"),
    classification("math.isnormal"),

    on_index("index.add"), on_index("index.sub"), on_index("index.mul"),
    on_index("index.and"), on_index("index.or"), on_index("index.xor"),
    on_index("index.maxs"), on_index("index.maxu"), on_index("index.mins"), on_index("index.minu"),
    on_index("index.divs", draw_division), on_index("index.divu", draw_division),
    on_index("index.ceildivs", draw_division), on_index("index.ceildivu", draw_division),
    on_index("index.floordivs", draw_division),
    on_index("index.rems", draw_division), on_index("index.remu", draw_division),
    on_index("index.shl", draw_shift), on_index("index.shrs", draw_shift),
    on_index("index.shru", draw_shift),
    row("index.cmp", 2, {DType::s64}, draw_comparison, truth_of<2>, spell_comparison),
});
// clang-format on

}  // namespace

std::span<const OperatorInfo> elementwise_operators() { return elementwise_table; }

bool is_unary(const OperatorInfo& op) { return op.infer == alike<1>; }

Int shared_dynamic(const Step& step, const Program& program) {
  const Int dynamic = program.steps[step.operands.back()].dynamic;
  for (const Int operand : step.operands) {
    const Step& source = program.steps[operand];
    require(is_scalar(source.type) || source.dynamic == dynamic, "the operands differ in type");
  }
  require((step.hidden & ~dynamic) == 0 && !step.unranked, "the result has its operands' shape");
  return dynamic;
}

}  // namespace tensorcheck::programs::arith
