#include "reference/formula/size_arithmetic.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace tensorcheck::notation {
namespace {

constexpr Span any_number{-HUGE_VAL, HUGE_VAL};

Span truth(bool may_hold, bool may_fail) { return {may_fail ? 0.0 : 1.0, may_hold ? 1.0 : 0.0}; }

/// For an operation that is monotonic in each operand.
template <class Operation>
Span at_corners(Span a, Span b, Operation operation) {
  Span result{HUGE_VAL, -HUGE_VAL};
  for (const double x : {a.low, a.high}) {
    for (const double y : {b.low, b.high}) {
      const double value = operation(x, y);
      if (std::isnan(value)) return a.single() && b.single() ? Span{value, value} : any_number;
      result = {std::min(result.low, value), std::max(result.high, value)};
    }
  }
  return result;
}

Span ratio_of(Span a, Span b) {
  if (b.low > 0 || b.high < 0) return at_corners(a, b, std::divides());
  return b.single() ? Span{std::nan(""), std::nan("")} : any_number;
}

Span floored(Span x) { return {std::floor(x.low), std::floor(x.high)}; }

Span remainder_of(Span a, Span b) {
  const Span quotient = floored(ratio_of(a, b));
  if (std::isnan(quotient.low)) return quotient;
  if (!quotient.single()) return b.low > 0 ? Span{0, b.high} : any_number;
  return at_corners(a, b, [&](double x, double y) { return x - quotient.low * y; });
}

Span common_bits(Span a, Span b) {
  const auto fits = [](Span x) { return x.single() && std::abs(x.low) < 0x1p53; };
  if (!fits(a) || !fits(b)) return any_number;
  const auto bits = static_cast<double>(static_cast<Int>(a.low) & static_cast<Int>(b.low));
  return {bits, bits};
}

std::string listed(const std::vector<std::string>& names) {
  std::string list;
  for (const std::string& name : names) list += " " + name;
  return list.empty() ? "; there are none" : "; there are:" + list;
}

}  // namespace

SizeExpression::SizeExpression(Step step, std::vector<SizeExpression> operands, double number)
    : step_(step), operands_(std::move(operands)), number_(number) {}

SizeExpression::SizeExpression(const Expression& expression, const std::vector<std::string>& names)
    : number_(expression.number) {
  using Kind = Expression::Kind;
  const std::vector<Expression>& operands = expression.operands;
  if (expression.is(Kind::name, "inf")) {
    number_ = HUGE_VAL;
  } else if (expression.kind == Kind::name) {
    const auto found = std::ranges::find(names, expression.word);
    if (found == names.end())
      expression.place.fail("'" + expression.word + "' is no size" + listed(names));
    step_ = Step::size;
    number_ = static_cast<double>(found - names.begin());
  } else if (expression.kind == Kind::operation) {
    *this = of_operation(expression, names);
  } else if (expression.kind == Kind::call && operands.size() == 3 &&
             (operands[0].is(Kind::name, "min") || operands[0].is(Kind::name, "max"))) {
    *this = {operands[0].word == "min" ? Step::least : Step::greatest,
             {{operands[1], names}, {operands[2], names}}};
  } else if (expression.kind != Kind::number) {
    expression.place.fail("only numbers, sizes, arithmetic, min and max may stand here");
  }
}

SizeExpression SizeExpression::of_operation(const Expression& expression,
                                            const std::vector<std::string>& names) {
  using enum Step;
  static const std::map<std::string, Step> steps{
      {"+", add},           {"-", subtract},  {"*", multiply},       {"/", divide},
      {"//", floor_divide}, {"%", remainder}, {"**", power},         {"&", bit_and},
      {"<", less},          {">", less},      {"<=", less_or_equal}, {">=", less_or_equal},
      {"==", equal},        {"!=", equal},    {"not", negation},     {"and", both},
      {"or", either},       {"<<", multiply}, {">>", floor_divide},  {"in", either}};
  const std::string& word = expression.word;
  const auto found = steps.find(word);
  if (found == steps.end()) expression.place.fail("'" + word + "' does not work on sizes");
  SizeExpression result(found->second, {});
  std::vector<SizeExpression>& operands = result.operands_;
  if (word == "in") {
    const Expression& choices = expression.operands[1];
    if (choices.kind != Expression::Kind::tuple || choices.operands.empty() ||
        expression.operands[0].height > 4)
      choices.place.fail("'in' takes a size and a list, as in D in (64, 128)");
    for (const Expression& choice : choices.operands)
      operands.push_back({equal, {{expression.operands[0], names}, {choice, names}}});
    return result;
  }
  if (word == "-" && expression.operands.size() == 1) operands.push_back({number, {}});
  for (const Expression& operand : expression.operands) operands.emplace_back(operand, names);
  if (word == ">" || word == ">=") std::swap(operands[0], operands[1]);
  if (word == "<<" || word == ">>") operands[1] = {power, {{number, {}, 2}, operands[1]}};
  return word == "!=" ? SizeExpression(negation, {result}) : result;
}

bool SizeExpression::is_condition() const { return step_ >= Step::less; }

Span SizeExpression::combined(Span a, Span b) const {
  const auto may_fail = [](Span x) { return !(x.low > 0 || x.high < 0); };
  switch (step_) {
    case Step::add: return at_corners(a, b, std::plus());
    case Step::subtract: return at_corners(a, b, std::minus());
    case Step::multiply: return at_corners(a, b, std::multiplies());
    case Step::divide: return ratio_of(a, b);
    case Step::floor_divide: return floored(ratio_of(a, b));
    case Step::remainder: return remainder_of(a, b);
    case Step::power:
      if (a.low <= 0 && !(a.single() && b.single())) return any_number;
      return at_corners(a, b, [](double x, double y) { return std::pow(x, y); });
    case Step::bit_and: return common_bits(a, b);
    case Step::least: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Step::greatest: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Step::less: return truth(a.low < b.high, !(a.high < b.low));
    case Step::less_or_equal: return truth(a.low <= b.high, !(a.high <= b.low));
    case Step::equal:
      return truth(a.low <= b.high && b.low <= a.high, !(a.low == b.high && a.high == b.low));
    case Step::both: return truth(a.may_hold() && b.may_hold(), may_fail(a) || may_fail(b));
    case Step::either: return truth(a.may_hold() || b.may_hold(), may_fail(a) && may_fail(b));
    default: return truth(may_fail(a), a.may_hold());
  }
}

Span SizeExpression::over(std::span<const Span> sizes) const {
  if (step_ == Step::number) return {number_, number_};
  if (step_ == Step::size) return sizes[static_cast<std::size_t>(number_)];
  Span result = operands_[0].over(sizes);
  if (step_ == Step::negation) return combined(result, result);
  for (std::size_t i = 1; i < operands_.size(); ++i)
    result = combined(result, operands_[i].over(sizes));
  return result;
}

}  // namespace tensorcheck::notation
