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
constexpr double modest_integer = 0x1p14;

double real_element(DType type, bool modest) {
  if (is_float(type)) {
    const double unit = static_cast<double>(between(-(Int{1} << 52), Int{1} << 52)) * 0x1p-52;
    const Int spread = modest || type == DType::f16 ? 4 : 24;
    return std::ldexp(unit, static_cast<int>(between(-spread, spread) + 2));
  }
  const double limit = modest ? modest_integer : 0x1p52;
  return static_cast<double>(between(static_cast<Int>(std::max(lowest_value(type), -limit)),
                                     static_cast<Int>(std::min(highest_value(type), limit))));
}

double special_element(DType type, bool modest, bool finite) {
  if (is_float(type)) {
    if (percent(modest ? 20 : 30) && !finite) return one_of({HUGE_VAL, -HUGE_VAL, std::nan("")});
    return one_of(special_values(type, {.non_finite = !finite}));
  }
  const double bit = std::ldexp(1, static_cast<int>(between(0, bit_width(type) - 2)));
  const double value =
      percent(50) ? one_of(special_values(type, {})) : one_of({bit, -bit, bit - 1});
  return modest && bit_width(type) > 16 ? std::clamp(value, -modest_integer, modest_integer)
                                        : value;
}

}  // namespace

bool Palette::has(const OperatorInfo& op) const { return std::ranges::count(operators, &op) > 0; }

bool Palette::has(DType type) const { return std::ranges::count(dtypes, type) > 0; }

Int draw_size() {
  return draw::weighted<Int>({{30, 1}, {32, 2}, {21, 3}, {12, 4}, {4, 5}, {1, 8}});
}

Builder::Builder(const Palette& palette, const Style& style)
    : palette_(&palette), style_(style), program_{.release = palette.release} {}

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
  program_.steps.push_back(std::move(step));
  return std::ssize(program_.steps) - 1;
}

std::optional<Int> Builder::apply(const OperatorInfo& op, Int value, std::string_view consumer) {
  if (!op.takes(type(value), style_.extended) || !palette_->has(type(value).dtype))
    return std::nullopt;
  const std::size_t before = program_.steps.size();
  consumer_ = consumer;
  try {
    Step step{.op = &op, .operands = {value}};
    if (op.draw != nullptr) op.draw(*this, step);
    return append(std::move(step));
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

double Builder::element(DType type, ValueFamily family) const {
  if (type == DType::boolean) return static_cast<double>(between(0, 1));
  if (family == ValueFamily::real) return round_to(real_element(type, style_.modest), type);
  if (family == ValueFamily::special) {
    return round_to(special_element(type, style_.modest, palette_->finite), type);
  }
  const double step = is_float(type) && percent(40) ? 0.5 : 1;
  return step * static_cast<double>(between(lowest_value(type) < 0 ? -7 : 0, 7));
}

double Builder::element(DType type) const { return element(type, one_of(palette_->families)); }

Int Builder::zero_point(DType type) const {
  if (type != DType::s8 || percent(50)) return 0;
  return percent(30) ? one_of<Int>({-128, 127, -1, 1}) : between(-128, 127);
}

void Builder::draw_nan_mode(Step& step) const {
  if (palette_->release >= 20 && is_float(type(step.operands[0]).dtype) && percent(35))
    step.parameters[Key::ignore_nan] = {1};
}

Int Builder::argument(const TensorType& type) { return append({.type = type}); }

Int Builder::constant(const TensorType& type, std::vector<double> values) {
  for (double& value : values) value = round_to(value, type.dtype);
  return append({.type = type, .values = std::move(values)});
}

Int Builder::leaf(const TensorType& type, const std::vector<double>& favourites) {
  const bool mixed = style_.constant_percent > 0 && style_.constant_percent < 100;
  if (!favourites.empty() && style_.constant_percent > 0 && percent(mixed ? 40 : 12))
    return constant(type, {one_of(favourites)});
  if (!percent(style_.constant_percent)) return argument(type);
  if (percent(style_.splat_percent)) return constant(type, {element(type.dtype)});

  const ValueFamily family = one_of(palette_->families);
  std::vector<double> values(std::min(element_count(type.shape), most_drawn_elements));
  // One NaN spoils a whole sum, so special values are spread among plain ones.
  const bool sparse = family == ValueFamily::special;
  const bool mingled = percent(40);
  for (double& value : values) {
    value = mingled ? element(type.dtype)
                    : element(type.dtype, sparse && percent(65) ? ValueFamily::exact : family);
  }
  if (percent(25)) {
    // Few different numbers, for ties.
    const Int few = std::min(between(2, 3), std::ssize(values));
    for (Int i = few; i < std::ssize(values); ++i) values[i] = values[between(0, few - 1)];
  } else if (!favourites.empty() && percent(20)) {
    // All but a splat, for a folder that looks at too few elements.
    const Int odd = between(0, std::ssize(values) - 1);
    const double favourite = one_of(favourites);
    for (Int i = 0; i < std::ssize(values); ++i) values[i] = i == odd ? values[i] : favourite;
  }
  return constant(type, std::move(values));
}

Int Builder::bounded_leaf(const TensorType& type, Int low, Int high) {
  if (style_.constant_percent == 0 && percent(50)) return argument(type);
  const Int count = percent(style_.splat_percent) ? 1 : element_count(type.shape);
  std::vector<double> values(std::min(count, most_drawn_elements));
  for (double& value : values) {
    value = static_cast<double>(percent(30) ? one_of({low, high}) : between(low, high));
  }
  return constant(type, std::move(values));
}

Int Builder::operand(const TensorType& type, const std::vector<double>& favourites) {
  List alike;
  for (Int value = 0; value < std::ssize(program_.steps); ++value) {
    if (program_.steps[value].type == type) alike.push_back(value);
  }
  return !alike.empty() && percent(16) ? one_of(alike) : leaf(type, favourites);
}

TensorType Builder::broadcasting(Int value) const {
  TensorType other = type(value);
  if (percent(62)) return other;
  const bool grows = percent(45);
  for (Int& size : other.shape) {
    if (percent(55)) size = size == 1 && grows ? between(2, 3) : 1;
  }
  if (palette_->release == 19 && style_.extended && percent(40)) {
    other.shape = dims(other.shape, between(0, rank(other.shape)), rank(other.shape));
  }
  return other;
}

/// An operand that a pass can move an earlier transpose through.
std::optional<Int> Builder::rearranged_partner(const TensorType& type) {
  const std::optional<Step> transpose = latest("transpose");
  if (!transpose || rank(transpose->type.shape) != rank(type.shape) || percent(50))
    return std::nullopt;
  static const OperatorInfo& reshape = operator_named("reshape");
  if (palette_->has(reshape) && percent(30)) {
    const Shape line = masked(type.shape, 1 << between(0, rank(type.shape) - 1));
    const Int flat = leaf({type.dtype, {element_count(line)}});
    return append({.op = &reshape, .operands = {flat}, .parameters = {{Key::new_shape, line}}});
  }
  const List perms =
      percent(85) ? transpose->parameters.at(Key::perms) : draw::permutation(rank(type.shape));
  TensorType source = type;
  for (Int d = 0; d < rank(type.shape); ++d) source.shape[perms[d]] = type.shape[d];
  return append(
      {.op = transpose->op, .operands = {operand(source)}, .parameters = {{Key::perms, perms}}});
}

Int Builder::partner(Int value, const std::vector<double>& favourites) {
  if (percent(10)) return value;
  const TensorType other = broadcasting(value);
  const std::optional<Int> rearranged = rearranged_partner(other);
  return rearranged ? *rearranged : operand(other, favourites);
}

}  // namespace tensorcheck::programs
