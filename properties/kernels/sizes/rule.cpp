#include "properties/kernels/sizes/rule.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "support/text.h"

namespace tensorcheck::sizes {

using enum Clause::Relation;

Int Clause::product_at(const Point& point) const {
  Int product = 1;
  for (const Int factor : factors) product *= point[factor];
  return product;
}

bool Clause::holds(const Point& point) const {
  const Int by = divisor ? point[*divisor] : modulus;
  const Int left = by == 0 ? product_at(point) : product_at(point) % by;
  const Int right = other ? point[*other] : constant;
  if (relation == above || relation == at_most) return (left > right) == (relation == above);
  return (left == right) == (relation == equal);
}

bool Clause::is_threshold() const {
  return (relation == above || relation == at_most) && modulus == 0 && !other;
}

Clause Clause::negated() const {
  Clause opposite = *this;
  opposite.relation = relation == above     ? at_most
                      : relation == at_most ? above
                      : relation == equal   ? unequal
                                            : equal;
  return opposite;
}

double Clause::price() const {
  double sum = factors.size() > 1 ? 1.4 : 1;
  if (other || divisor) return sum + (other && relation == unequal ? 0.1 : 0.2);
  if (modulus == 0) return sum + (relation == above ? 0 : relation == at_most ? 0.15 : 0.3);
  // Of two widths that fit, the smaller claims more, and so is the sooner refuted.
  sum += std::log2(static_cast<double>(modulus)) / 100;
  if (!std::has_single_bit(static_cast<std::uint64_t>(modulus))) sum += 0.2;
  if (relation == above || relation == at_most) return sum + 0.7;
  return sum + (constant != 0 ? 0.4 : relation == equal ? 0.1 : 0);
}

std::string Clause::text(std::span<const std::string> names) const {
  std::string left;
  for (const Int factor : factors) left += (left.empty() ? "" : " * ") + names[factor];
  if (divisor) left += " % " + names[*divisor];
  if (modulus != 0) left += fmt::format(" % {}", modulus);
  if (is_threshold() && relation == at_most && constant == 1) return left + " == 1";
  if (!other && (relation == above || relation == at_most) && constant % 4 == 3)
    return fmt::format("{} {} {}", left, relation == above ? ">=" : "<", constant + 1);
  const char* const sign = relation == above     ? ">"
                           : relation == at_most ? "<="
                           : relation == equal   ? "=="
                                                 : "!=";
  return fmt::format("{} {} {}", left, sign, other ? names[*other] : std::to_string(constant));
}

bool holds(const Conjunction& clauses, const Point& point) {
  return std::ranges::all_of(clauses, [&](const Clause& clause) { return clause.holds(point); });
}

bool Rule::holds(const Point& point) const {
  return std::ranges::any_of(
      alternatives, [&](const Conjunction& clauses) { return sizes::holds(clauses, point); });
}

double Rule::price() const {
  double sum = 0;
  for (const Conjunction& clauses : alternatives) {
    for (const Clause& clause : clauses) sum += clause.price();
  }
  return sum;
}

std::string Rule::text(std::span<const std::string> names) const {
  std::vector<std::string> parts;
  for (const Conjunction& clauses : alternatives) {
    std::vector<std::string> words;
    words.reserve(clauses.size());
    for (const Clause& clause : clauses) words.push_back(clause.text(names));
    const std::string all = join(words, " and ");
    parts.push_back(words.size() > 1 && alternatives.size() > 1 ? "(" + all + ")" : all);
  }
  return join(parts, " or ");
}

Int roundest(Int least, Int most) {
  Int round = most;
  while (round > 0 && (round & (round - 1)) >= least) round &= round - 1;
  return round;
}

}  // namespace tensorcheck::sizes
