#include "properties/programs/builder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "properties/engine/draw.h"

namespace tensorcheck::programs {

using draw::between;
using draw::one_of;
using draw::percent;

namespace {

/// Longer constants repeat. A prime, so that the period lines up with no dimension.
constexpr Int most_drawn_elements = 61;
/// The product of two integers up to this, and the sum of a few, fits in 32 bits.
constexpr Number modest_integer = 0x1p14;

/// The share of sites, in percent, that start from a large tensor.
constexpr Int large_percent = 1;

Number real_element(const Type& type, bool modest) {
  if (is_float(type.dtype)) {
    const double unit = static_cast<double>(between(-(Int{1} << 52), Int{1} << 52)) * 0x1p-52;
    const Int spread = modest || type.dtype == DType::f16 ? 4 : 24;
    return std::ldexp(unit, static_cast<int>(between(-spread, spread) + 2));
  }
  if (!modest) return lowest_value(type) + static_cast<Number>(draw::seed() >> (64 - type.width()));
  return between(static_cast<Int>(std::max(lowest_value(type), -modest_integer)),
                 static_cast<Int>(std::min(highest_value(type), modest_integer)));
}

Number special_element(const Type& type, bool modest, bool finite) {
  if (is_float(type.dtype)) {
    if (percent(modest ? 20 : 30) && !finite) return one_of({HUGE_VAL, -HUGE_VAL, std::nan("")});
    return one_of(special_values(type.dtype, {.non_finite = !finite}));
  }
  const Number bit = std::ldexp(Number{1}, static_cast<int>(between(0, type.width() - 2)));
  const Number value = percent(45)   ? one_of(special_values(type.dtype, {}))
                       : percent(15) ? one_of({lowest_value(type) + 1, highest_value(type) - 1})
                                     : one_of({bit, -bit, bit - 1});
  return modest && type.width() > 16 ? std::clamp(value, -modest_integer, modest_integer) : value;
}

}  // namespace

bool Palette::has(const OperatorInfo& op) const { return std::ranges::count(operators, &op) > 0; }

bool Palette::has(DType type) const { return std::ranges::count(dtypes, type) > 0; }

Int draw_size() {
  return draw::weighted<Int>({{30, 1}, {32, 2}, {21, 3}, {12, 4}, {4, 5}, {1, 8}});
}

Shape draw_shape(Int least_rank, Int most_rank) {
  const Int wanted =
      draw::weighted<Int>({{4, 0}, {22, 1}, {34, 2}, {22, 3}, {15, 4}, {2, 5}, {1, 6}});
  Shape shape(std::clamp(wanted, least_rank, std::max(least_rank, most_rank)));
  const bool large = percent(large_percent);
  for (Int& size : shape) size = large ? one_of<Int>({1, 3, 8, 17, 32, 130}) : draw_size();
  // Between equal sizes, a wrong axis changes the values and leaves the type.
  if (percent(15)) std::ranges::fill(shape, between(2, 3));
  // A mistake that needs a rare value hides in few elements, and more cost next to nothing.
  if (!shape.empty() && percent(65)) {
    Int& size = *std::ranges::max_element(shape);
    const Int others = element_count(shape) / size;
    size = std::max(size, between(8, 24) / others);
  }
  while (element_count(shape) > (large ? 400 : 30)) {
    Int& size = shape[between(0, rank(shape) - 1)];
    size = (size + 1) / 2;
  }
  return shape;
}

Builder::Builder(const Palette& palette, const Style& style)
    : palette_(&palette), style_(style), program_{palette.dialect, palette.release} {}

Builder Builder::region(const std::vector<Type>& arguments, const Style& style) const {
  Builder inner(*palette_, style);
  for (const Type& type : arguments) inner.argument(type);
  inner.program_.is_region = true;
  return inner;
}

Program Builder::yielding(List results) {
  program_.results = std::move(results);
  return pruned(program_);
}

std::optional<Step> Builder::producer(Int value, std::string_view name) const {
  const Step& step = program_.steps[value];
  return step.op != nullptr && step.op->name == name ? std::optional(step) : std::nullopt;
}

std::optional<Step> Builder::latest(std::string_view name) const {
  for (Int value = std::ssize(program_.steps) - 1; value >= 0; --value) {
    if (std::optional<Step> step = producer(value, name)) return step;
  }
  return std::nullopt;
}

Int Builder::append(Step step) {
  infer(step, program_);
  const Int value = std::ssize(program_.steps);
  const Int further = std::ssize(step.further);
  program_.steps.push_back(std::move(step));
  for (Int part = 1; part <= further; ++part) append({.operands = {value}, .part = part});
  return value;
}

Int Builder::append(std::string_view name, List operands, Step step) {
  step.op = &palette_->dialect->operator_named(name);
  step.operands = std::move(operands);
  return append(std::move(step));
}

std::optional<Int> Builder::apply(const OperatorInfo& op, Int value, std::string_view consumer) {
  if (!op.takes(type(value), style_.extended) || !palette_->has(type(value).dtype))
    return std::nullopt;
  const std::size_t before = program_.steps.size();
  consumer_ = consumer;
  try {
    Step step{.op = &op, .operands = {value}};
    if (op.draw != nullptr) op.draw(*this, step);
    const Int first = append(std::move(step));
    const Int last = std::ssize(program_.steps) - 1;
    return first == last ? first : between(first, last);
  } catch (const ShapeError&) {
    program_.steps.resize(before);
    return std::nullopt;
  }
}

const OperatorInfo* Builder::operator_for(Int value, bool elementwise) const {
  const auto weight = [&](const OperatorInfo* op) {
    const bool fits = op->takes(program_.steps[value].type, style_.extended);
    return fits && (op->elementwise || !elementwise) ? op->weight : 0;
  };
  Int total = 0;
  for (const OperatorInfo* op : palette_->operators) total += weight(op);
  if (total == 0) return nullptr;
  Int point = between(0, total - 1);
  return *std::ranges::find_if(palette_->operators,
                               [&](const OperatorInfo* op) { return (point -= weight(op)) < 0; });
}

Number Builder::element(const Type& type, ValueFamily family) const {
  if (type.dtype == DType::boolean) return between(0, 1);
  if (family == ValueFamily::real) return fitted(real_element(type, style_.modest), type);
  if (family == ValueFamily::special)
    return fitted(special_element(type, style_.modest, palette_->finite), type);
  const Number step = is_float(type.dtype) && percent(40) ? 0.5 : 1;
  return fitted(step * between(lowest_value(type) < 0 ? -7 : 0, 7), type);
}

Number Builder::element(const Type& type) const {
  return element(type, one_of(palette_->families));
}

bool Builder::misses(Int chance) {
  if (has_missed_) return false;
  return has_missed_ = percent(chance);
}

List Builder::values_of(const Type& type) const {
  List alike;
  for (Int value = 0; value < std::ssize(program_.steps); ++value) {
    if (program_.steps[value].type == type) alike.push_back(value);
  }
  return alike;
}

Int Builder::argument(const Type& type) {
  if (!program_.is_region) return append({.type = type});
  List alike = values_of(type);
  std::erase_if(alike, [&](Int value) { return !program_.steps[value].is_argument(); });
  return alike.empty() ? constant(type, {element(type)}) : one_of(alike);
}

Int Builder::constant(const Type& type, Numbers values) {
  for (Number& value : values) value = fitted(value, type);
  return append({.type = type, .values = std::move(values)});
}

Int Builder::leaf(const Type& type, const Numbers& favourites) {
  const bool mixed = style_.constant_percent > 0 && style_.constant_percent < 100;
  if (!favourites.empty() && style_.constant_percent > 0 && percent(mixed ? 40 : 12))
    return constant(type, {one_of(favourites)});
  if (!percent(style_.constant_percent)) return argument(type);
  if (percent(style_.splat_percent)) return constant(type, {element(type)});

  const ValueFamily family = one_of(palette_->families);
  Numbers values(std::min(element_count(type.shape), most_drawn_elements));
  // One NaN spoils a whole sum, so special values are spread among plain ones.
  const bool sparse = family == ValueFamily::special;
  const bool mingled = percent(40);
  for (Number& value : values) {
    value = mingled ? element(type)
                    : element(type, sparse && percent(65) ? ValueFamily::exact : family);
  }
  if (percent(25)) {
    // Few different numbers, for ties.
    const Int few = std::min(between(2, 3), std::ssize(values));
    for (Int i = few; i < std::ssize(values); ++i) values[i] = values[between(0, few - 1)];
  } else if (!favourites.empty() && percent(20)) {
    // All but a splat, for a folder that looks at too few elements.
    const Int odd = between(0, std::ssize(values) - 1);
    const Number favourite = one_of(favourites);
    for (Int i = 0; i < std::ssize(values); ++i) values[i] = i == odd ? values[i] : favourite;
  }
  return constant(type, std::move(values));
}

Int Builder::bounded_leaf(const Type& type, Int low, Int high) {
  if (style_.constant_percent == 0 && percent(50)) return argument(type);
  const Int count = percent(style_.splat_percent) ? 1 : element_count(type.shape);
  Numbers values(std::min(count, most_drawn_elements));
  for (Number& value : values) {
    value = percent(30) ? one_of({low, high}) : between(low, high);
  }
  return constant(type, std::move(values));
}

Int Builder::operand(const Type& type, const Numbers& favourites) {
  const List alike = values_of(type);
  return !alike.empty() && percent(16) ? one_of(alike) : leaf(type, favourites);
}

}  // namespace tensorcheck::programs
