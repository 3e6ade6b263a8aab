#include <algorithm>
#include <array>
#include <cmath>

#include "properties/engine/draw.h"
#include "properties/programs/features.h"
#include "properties/programs/tosa/rescale.h"

namespace tensorcheck::programs::tosa {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

DType input_type(const Builder& builder, const Step& step) {
  return builder.type(step.operands[0]).dtype;
}

Shape common_shape(const Operands& operands) {
  Shape shape = operands[0].shape;
  for (const Type& type : operands.types) {
    require(operands.release == 19 || rank(type.shape) == rank(shape), "the ranks differ");
    shape = broadcast_shape(shape, type.shape);
  }
  return shape;
}

Type infer_binary(Step& /*step*/, const Operands& operands) {
  require(operands[0].dtype == operands[1].dtype, "the element types differ");
  return {operands[0].dtype, common_shape(operands)};
}

Type infer_comparison(Step& step, const Operands& operands) {
  return {DType::boolean, infer_binary(step, operands).shape};
}

void add_partner(Builder& builder, Step& step, const Numbers& favourites) {
  step.operands.push_back(partner(builder, step.operands[0], favourites));
  if (percent(35)) std::swap(step.operands[0], step.operands[1]);
}

/// Often takes back what the operation before has added.
void draw_sum(Builder& builder, Step& step) {
  const std::optional<Step> inner = builder.producer(step.operands[0], "add");
  if (inner && percent(50)) return step.operands.push_back(one_of(inner->operands));
  add_partner(builder, step, {0, 0, -0.0, 1});
}

void draw_bitwise(Builder& builder, Step& step) { add_partner(builder, step, {0, -1, 1}); }

/// Floats that are equal with other bits or unordered, and integers whose order rests on their
/// sign.
Int awkward_constant(Builder& builder, const Type& type) {
  Numbers values(std::min<Int>(element_count(type.shape), 7));
  const double odd = builder.palette().finite ? 1 : std::nan("");
  for (Number& value : values) {
    value = is_float(type.dtype) ? one_of({0.0, -0.0, odd})
                                 : one_of<Number>({1.0, lowest_value(type), highest_value(type)});
  }
  return builder.constant(type, values);
}

/// For the operators that order two values.
void draw_ordering(Builder& builder, Step& step) {
  const DType type = input_type(builder, step);
  const Step first = builder.program().steps[step.operands[0]];
  if (first.is_constant() &&
      std::ranges::count(builder.palette().families, ValueFamily::special) > 0 && percent(40)) {
    step.operands = {awkward_constant(builder, first.type), awkward_constant(builder, first.type)};
    return;
  }
  Numbers favourites{0, lowest_value({type}), highest_value({type})};
  if (!builder.palette().finite) favourites.insert(favourites.end(), {-HUGE_VAL, HUGE_VAL});
  // Two constants are seldom equal by chance.
  if (!first.values.empty()) favourites.insert(favourites.end(), 4, first.values[0]);
  add_partner(builder, step, favourites);
}

void draw_extremum(Builder& builder, Step& step) {
  draw_nan_mode(builder, step);
  draw_ordering(builder, step);
}

void draw_shift(Builder& builder, Step& step) {
  const Type type = broadcasting(builder, step.operands[0]);
  step.operands.push_back(builder.bounded_leaf(type, 0, bit_width(type.dtype) - 1));
  if (step.op->name == "arithmetic_right_shift") step.parameters[key::round] = {between(0, 1)};
}

void spell_rounded_shift(Statement& s) { s.flag("round", s.step.number(key::round) != 0); }

void draw_division(Builder& builder, Step& step) {
  const Type type = broadcasting(builder, step.operands[0]);
  if (builder.program().steps[step.operands[0]].is_argument() && percent(30)) {
    step.operands.insert(step.operands.begin(), builder.leaf(type, {0}));
    return;
  }
  const Int sign = percent(35) ? -1 : 1;
  const Int far = sign * one_of<Int>({1, 1, 4, 9, 1000});
  step.operands.push_back(builder.bounded_leaf(type, std::min(sign, far), std::max(sign, far)));
}

void spell_division(Statement& s) { s.name = s.release() >= 21 ? "intdiv" : "int_div"; }

/// TOSA defines it only for a base that is not negative.
void draw_power(Builder& builder, Step& step) {
  const Type type = broadcasting(builder, step.operands[0]);
  if (builder.program().steps[step.operands[0]].is_argument() && percent(70)) {
    step.operands.push_back(percent(70)
                                ? builder.constant(type, {one_of({0.0, 0.5, 1.0, 2.0, -1.0})})
                                : builder.leaf(type));
  } else {
    step.operands.insert(step.operands.begin(), builder.bounded_leaf(type, 1, 3));
  }
}

void draw_product(Builder& builder, Step& step) {
  const DType type = input_type(builder, step);
  const Int shift = type == DType::s32 && percent(45) ? one_of<Int>({1, 2, 3, 8, 15, 30, 31}) : 0;
  step.parameters[key::shift] = {shift};
  step.type.dtype = builder.style().extended && percent(55)
                        ? one_of({type, type, DType::s16, DType::s64})
                        : DType::s32;
  const double unit = std::ldexp(1, static_cast<int>(shift));
  // With a shift, 1 only looks like the neutral factor.
  if (shift > 0 && percent(20))
    return step.operands.push_back(builder.constant(broadcasting(builder, step.operands[0]), {1}));
  add_partner(builder, step, {0, 0, unit, unit, 1, -1, 2});
}

Type infer_product(Step& step, const Operands& operands) {
  Type type = infer_binary(step, operands);
  if (type.dtype != DType::s32) step.parameters.erase(key::shift);
  // Beyond TOSA, a product of narrow integers may have any width from theirs on.
  if (narrow_integers.has(type.dtype)) {
    const DType drawn = step.type.dtype;
    type.dtype = is_signed_integer(drawn) && bit_width(drawn) >= type.width() ? drawn : DType::s32;
  }
  return type;
}

void spell_product(Statement& s) {
  const Int shift = s.step.number(key::shift);
  if (s.release() == 19) return s.attribute("shift", std::to_string(shift) + " : i8");
  spell_scalar(s, DType::s8, static_cast<double>(shift));
}

void draw_negate(Builder& builder, Step& step) {
  if (percent(50)) return;
  for (const Key& key : {key::input_zp, key::other_zp})
    step.parameters[key] = {draw_zero_point(input_type(builder, step))};
}

Type infer_negate(Step& step, const Operands& operands) {
  for (const Key& key : {key::input_zp, key::other_zp})
    fit_zero_point(step, key, operands[0].dtype);
  return operands[0];
}

void spell_negate(Statement& s) {
  spell_zero_points(s, s.input.dtype, s.input.dtype, "unary", "input_zp", "output_zp");
}

void draw_clamp(Builder& builder, Step& step) {
  const DType type = input_type(builder, step);
  const bool whole = percent(20);
  const Int infinite_percent = one_of<Int>({0, 65, 100});
  for (const Number end : {lowest_value({type}), highest_value({type})}) {
    const Number drawn = builder.element({type});
    const Number outermost = is_float(type) && percent(infinite_percent) ? end * HUGE_VAL : end;
    step.values.push_back(whole || percent(15) || std::isnan(drawn) ? outermost : drawn);
  }
  std::ranges::sort(step.values);
  draw_nan_mode(builder, step);
}

Type infer_clamp(Step& step, const Operands& operands) {
  const DType type = operands[0].dtype;
  require(type != DType::f64 || operands.release >= 21, "before LLVM 21, the limits are f32");
  for (Number& limit : step.values) limit = fitted(limit, operands[0]);
  require(step.values[0] <= step.values[1], "the limits are out of order");
  return operands[0];
}

void spell_clamp(Statement& s) {
  for (const std::string end : {"min", "max"}) {
    const auto limit = [&](const char* suffix, DType type) {
      const Number value = s.step.values[end == "min" ? 0 : 1];
      s.attribute(end + suffix, element_text(value, {type}) + " : " + element_name({type}));
    };
    if (s.release() >= 21) {
      limit("_val", s.input.dtype);
    } else {
      limit("_fp", DType::f32);
      limit("_int", DType::s64);
    }
  }
  spell_nan_mode(s);
}

void describe_clamp(Description& d) {
  const Numbers& limits = d.step.values;
  d.add_landmark("min-", limits[0], d.step.type);
  d.add_landmark("max-", limits[1], d.step.type);
  d.add_if(limits[0] < 0, "min-negative");
  const Step& inner = d.operand(0);
  d.add_if(inner.op == d.step.op && (inner.values[1] < limits[0] || limits[1] < inner.values[0]),
           "disjoint");
}

/// The operands are kept as the two choices and then the condition, so that the first has the
/// result's element type.
void draw_select(Builder& builder, Step& step) {
  const Int value = step.operands[0];
  const Step source = builder.program().steps[value];
  if (source.type.dtype != DType::boolean || source.op == nullptr) {
    step.operands.push_back(partner(builder, value));
    const Type condition{DType::boolean, broadcasting(builder, value).shape};
    const bool fits = builder.type(step.operands[1]).shape == source.type.shape;
    step.operands.push_back(
        builder.leaf({DType::boolean, fits ? condition.shape : source.type.shape}, {0, 1}));
  } else if (source.op->infer == infer_comparison && percent(70)) {
    step.operands = {source.operands[0], source.operands[1], value};
  } else {
    const DType type = one_of(builder.palette().dtypes);
    require(step.op->takes(type, builder.style().extended), "it cannot select this type");
    const Int choice = builder.leaf({type, broadcasting(builder, value).shape});
    step.operands = {choice, partner(builder, choice), value};
  }
  if (percent(50)) std::swap(step.operands[0], step.operands[1]);
}

Type infer_select(Step& step, const Operands& operands) {
  require(operands[2].dtype == DType::boolean, "the condition must be i1");
  return infer_binary(step, operands);
}

/// The choices need not keep the type of the condition.
void simplify_select(const Program& program, Int value, const Offer& offer) {
  const Step& step = program.steps[value];
  if (step.type.dtype != DType::boolean) return;
  offer([&](Program& variant) {
    for (Int k = 0; k < 2; ++k) variant.steps[step.operands[k]].type.dtype = DType::f32;
  });
}

void spell_select(Statement& s) { std::ranges::rotate(s.operands, s.operands.end() - 1); }

constexpr Types castable = booleans | integers | floats;
constexpr Types other_types = unsigned_integers | wide_types;

bool is_standard_cast(DType from, DType to) {
  if (from == to || !castable.has(from) || !castable.has(to)) return false;
  if (is_float(from) && is_float(to)) return from == DType::f32 || to == DType::f32;
  return !(is_float(from) || is_float(to)) || (from != DType::boolean && to != DType::boolean);
}

void draw_cast(Builder& builder, Step& step) {
  const DType from = input_type(builder, step);
  std::vector<DType> targets;
  for (const DType to : arithmetic_types()) {
    if (builder.style().extended ? (castable | other_types).has(to) : is_standard_cast(from, to))
      targets.insert(targets.end(), to == DType::boolean ? 2 : 1, to);
  }
  const std::optional<Step> inner = builder.producer(step.operands[0], "cast");
  step.type.dtype = inner && percent(60) ? input_type(builder, *inner) : one_of(targets);
}

Type infer_cast(Step& step, const Operands& operands) {
  return {step.type.dtype, operands[0].shape};
}

Int table_size(DType type) { return type == DType::s8 ? 256 : 513; }

void draw_table(Builder& builder, Step& step) {
  const DType type = input_type(builder, step);
  // Neighbouring entries must differ by no more than an i16 holds.
  const Int limit = type == DType::s8 ? 127 : 16383;
  step.operands.push_back(builder.bounded_leaf({type, {table_size(type)}}, -limit - 1, limit));
}

Type infer_table(Step& /*step*/, const Operands& operands) {
  const DType type = operands[0].dtype;
  require(operands[1] == Type{type, {table_size(type)}}, "the table has the wrong type");
  return {type == DType::s8 ? type : DType::s32, operands[0].shape};
}

void describe_broadcast(Description& d) {
  for (Int k = 0; k < std::ssize(d.step.operands); ++k) {
    d.add_if(d.operand(k).type.shape != d.step.type.shape, "broadcast");
    d.add_if(rank(d.operand(k).type.shape) != rank(d.step.type.shape), "unequal-ranks");
  }
}

constexpr OperatorInfo row(std::string_view name, Int weight, Types standard, Types extended,
                           decltype(OperatorInfo::draw) draw = nullptr,
                           decltype(OperatorInfo::infer) infer = same_type,
                           decltype(OperatorInfo::spell) spell = nullptr,
                           decltype(OperatorInfo::describe) describe = describe_broadcast,
                           decltype(OperatorInfo::simplify) simplify = nullptr) {
  OperatorInfo op{name, weight, standard, extended, 0, 6, draw, infer, spell, false, true};
  op.describe = describe;
  op.simplify = simplify;
  return op;
}

constexpr OperatorInfo comparison(std::string_view name) {
  OperatorInfo op =
      row(name, 3, int32 | floats, narrow_integers | other_types, draw_ordering, infer_comparison);
  op.changes_element_type = true;
  return op;
}

constexpr OperatorInfo overflowing(OperatorInfo op) {
  op.overflows = true;
  return op;
}

constexpr Types numbers = int32 | floats;
constexpr Types other_numbers = narrow_integers | wide_types;
constexpr Types int64{DType::s64};
constexpr Types float64{DType::f64};

constexpr std::array elementwise_table{
    overflowing(row("abs", 2, numbers, other_numbers)),
    overflowing(row("add", 6, numbers, other_numbers, draw_sum, infer_binary)),
    row("arithmetic_right_shift", 2, integers, int64, draw_shift, infer_binary,
        spell_rounded_shift),
    row("bitwise_and", 1, integers, int64 | unsigned_integers, draw_bitwise, infer_binary),
    row("bitwise_not", 1, integers, int64 | unsigned_integers),
    row("bitwise_or", 1, integers, int64 | unsigned_integers, draw_bitwise, infer_binary),
    row("bitwise_xor", 1, integers, int64 | unsigned_integers, draw_bitwise, infer_binary),
    row("cast", 8, castable, other_types, draw_cast, infer_cast),
    row("ceil", 1, floats, float64),
    row("clamp", 4, narrow_integers | floats, int32 | other_types, draw_clamp, infer_clamp,
        spell_clamp, describe_clamp),
    row("clz", 1, int32, {}),
    overflowing(row("cos", 1, floats, float64)),
    comparison("equal"),
    row("erf", 1, floats, float64),
    row("exp", 1, floats, float64),
    row("floor", 1, floats, float64),
    comparison("greater"),
    comparison("greater_equal"),
    row("identity", 1, castable | Types{DType::s48}, other_types),
    overflowing(row("intdiv", 3, int32, {}, draw_division, infer_binary, spell_division)),
    row("log", 1, floats, float64),
    row("logical_and", 1, booleans, {}, draw_bitwise, infer_binary),
    row("logical_left_shift", 2, integers, int64, draw_shift, infer_binary),
    row("logical_not", 1, booleans, {}),
    row("logical_or", 1, booleans, {}, draw_bitwise, infer_binary),
    row("logical_right_shift", 2, integers, int64, draw_shift, infer_binary),
    row("logical_xor", 1, booleans, {}, draw_bitwise, infer_binary),
    row("maximum", 2, numbers, narrow_integers | other_types, draw_extremum, infer_binary,
        spell_nan_mode),
    row("minimum", 2, numbers, narrow_integers | other_types, draw_extremum, infer_binary,
        spell_nan_mode),
    overflowing(
        row("mul", 8, integers | floats, wide_types, draw_product, infer_product, spell_product)),
    overflowing(
        row("negate", 2, integers | floats, wide_types, draw_negate, infer_negate, spell_negate)),
    overflowing(row("pow", 1, floats, float64, draw_power, infer_binary)),
    row("reciprocal", 2, floats, float64),
    overflowing(row("rescale", 3, integers | Types{DType::s48}, small_unsigned, draw_rescale,
                    infer_rescale, spell_rescale)),
    row("rsqrt", 1, floats, float64),
    row("select", 5, castable, other_types, draw_select, infer_select, spell_select,
        describe_broadcast, simplify_select),
    row("sigmoid", 1, floats, float64),
    overflowing(row("sin", 1, floats, float64)),
    overflowing(row("sub", 4, numbers, other_numbers, draw_sum, infer_binary)),
    row("table", 1, narrow_integers, {}, draw_table, infer_table, nullptr, nullptr),
    row("tanh", 1, floats, float64),
};

}  // namespace

std::span<const OperatorInfo> elementwise_operators() { return elementwise_table; }

}  // namespace tensorcheck::programs::tosa
