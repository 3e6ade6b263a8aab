#include "properties/kernels/sizes/fit.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <cstdint>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

namespace tensorcheck::sizes {
namespace {

using enum Clause::Relation;
using PointSet = std::bitset<most_points>;

/// Two tails, each after a whole tile, come to just under this. A dearer rule could fit anything.
constexpr double most_price = 4.6;
constexpr Int widest_odd_tile = 128;
constexpr Int widest_tile = 4096;

/// Each size, each two, and all of them, as in a kernel that takes its tensor for flat.
std::vector<std::vector<Int>> products_of(Int count) {
  std::vector<std::vector<Int>> products;
  for (Int i = 0; i < count; ++i) {
    products.push_back({i});
    for (Int j = i + 1; j < count; ++j) products.push_back({i, j});
  }
  if (count > 2) {
    std::vector<Int>& all = products.emplace_back(count);
    std::iota(all.begin(), all.end(), 0);
  }
  return products;
}

/// The tightest clauses about a product that hold for each of its `values`.
void add_clauses(const std::vector<Int>& factors, const std::set<Int>& values,
                 std::vector<Clause>& clauses) {
  clauses.push_back({factors, 0, above, *values.begin() - 1});
  clauses.push_back({factors, 0, at_most, *values.rbegin()});
  if (values.size() == 1) clauses.push_back({factors, 0, equal, *values.begin()});
  for (Int modulus = 2; modulus <= widest_tile;
       modulus += modulus < widest_odd_tile && factors.size() == 1 ? 1 : modulus) {
    Int least = modulus;
    Int most = 0;
    for (const Int value : values) {
      least = std::min(least, value % modulus);
      most = std::max(most, value % modulus);
    }
    if (least > 0) clauses.push_back({factors, modulus, unequal, 0});
    if (least == most) {
      clauses.push_back({factors, modulus, equal, least});
    } else if (std::has_single_bit(static_cast<std::uint64_t>(modulus)) &&
               most < *values.rbegin()) {
      clauses.push_back({factors, modulus, above, least - 1});
      clauses.push_back({factors, modulus, at_most, most});
    }
  }
}

std::vector<Clause> clauses_for(const Points& points) {
  const Int count = std::ssize(points[0]);
  std::vector<Clause> clauses;
  for (const std::vector<Int>& factors : products_of(count)) {
    std::set<Int> values;
    for (const Point& point : points) values.insert(Clause{factors}.product_at(point));
    add_clauses(factors, values, clauses);
  }
  const auto add_if_true = [&](const Clause& clause) {
    for (const Clause& either : {clause, clause.negated()}) {
      if (std::ranges::all_of(points, [&](const Point& point) { return either.holds(point); }))
        clauses.push_back(either);
    }
  };
  for (Int i = 0; i < count; ++i) {
    for (Int j = 0; j < count; ++j) {
      if (i < j) add_if_true({.factors = {i}, .relation = equal, .other = j});
      if (i == j) continue;
      add_if_true({.factors = {i}, .relation = above, .other = j});
      add_if_true({.factors = {i}, .relation = equal, .divisor = j});
    }
  }
  return clauses;
}

struct Candidate {
  Clause clause;
  double price;
  PointSet ruled_out;
};

/// The clauses that hold at all of `kept`, the cheapest first. None is there that rules out no more
/// of `others` than a cheaper one does.
std::vector<Candidate> candidates_for(const Points& kept, const Points& others) {
  std::vector<Clause> clauses = clauses_for(kept);
  std::ranges::stable_sort(clauses, {}, &Clause::price);
  std::vector<Candidate> candidates;
  for (const Clause& clause : clauses) {
    PointSet ruled_out;
    for (std::size_t i = 0; i < others.size(); ++i) ruled_out[i] = !clause.holds(others[i]);
    const auto does_as_much = [&](const Candidate& cheaper) {
      return (ruled_out & ~cheaper.ruled_out).none();
    };
    if (ruled_out.any() && std::ranges::none_of(candidates, does_as_much))
      candidates.push_back({clause, clause.price(), ruled_out});
  }
  return candidates;
}

/// The cheapest clauses that rule out all of `left`, for less than `limit`.
std::optional<Conjunction> cover(const std::vector<Candidate>& candidates, const PointSet& left,
                                 double limit) {
  if (left.none()) return Conjunction();
  std::size_t first = 0;
  while (!left[first]) ++first;
  std::optional<Conjunction> best;
  for (const Candidate& candidate : candidates) {
    if (candidate.price >= limit) break;
    if (!candidate.ruled_out[first]) continue;
    std::optional<Conjunction> rest =
        cover(candidates, left & ~candidate.ruled_out, limit - candidate.price);
    if (!rest) continue;
    rest->push_back(candidate.clause);
    best = std::move(rest);
    limit = Rule{{*best}}.price();
  }
  return best;
}

PointSet all_of(const Points& points) { return ~PointSet() >> (most_points - points.size()); }

std::optional<Rule> cheapest_rule(const Observed& observed, double limit) {
  const auto& [failing, passing] = observed;
  std::optional<Rule> best;
  if (auto clauses = cover(candidates_for(failing, passing), all_of(passing), limit)) {
    best = Rule{{std::move(*clauses)}};
    limit = best->price();
  }
  // A clause that all passing points meet gives an alternative, whose points need no other.
  if (limit <= 2) return best;
  constexpr std::size_t most_tried = 3;
  std::vector<Candidate> alternatives = candidates_for(passing, failing);
  std::ranges::stable_sort(alternatives, std::greater(), [](const Candidate& candidate) {
    return static_cast<double>(candidate.ruled_out.count()) / candidate.price;
  });
  alternatives.resize(std::min(alternatives.size(), most_tried));
  for (const Candidate& alternative : alternatives) {
    Observed rest = observed;
    std::erase_if(rest.failing, [&](const Point& one) { return !alternative.clause.holds(one); });
    if (rest.failing.empty()) continue;
    if (std::optional<Rule> rule = cheapest_rule(rest, limit - alternative.price)) {
      rule->alternatives.push_back({alternative.clause.negated()});
      best = std::move(rule);
      limit = best->price();
    }
  }
  return best;
}

/// A threshold may lie anywhere between the nearest points on its two sides. A kernel's is likely
/// to be a whole number of its tiles, or else round.
void round_threshold(Conjunction& clauses, std::size_t i, const Observed& observed) {
  Clause& clause = clauses[i];
  const Point* const miss = nearest_miss(clauses, i, observed.passing);
  Conjunction inverse = clauses;
  inverse[i] = clause.negated();
  const Point* const hit = nearest_miss(inverse, i, observed.failing);
  if (miss == nullptr || hit == nullptr) return;
  const auto [low, high] = std::minmax({clause.product_at(*miss), clause.product_at(*hit)});
  clause.constant = roundest(low, high - 1);
  for (const Clause& tail : clauses) {
    if (tail.modulus == 0 || tail.factors != clause.factors) continue;
    const Int whole = (high - 1) / tail.modulus * tail.modulus;
    if (whole >= low) clause.constant = whole;
  }
}

Rule tidied(Rule rule, const Observed& observed) {
  const auto place = [](const Clause& clause) {
    return std::tuple(clause.factors, !clause.is_threshold(), clause.relation);
  };
  for (Conjunction& clauses : rule.alternatives) {
    std::ranges::stable_sort(clauses, {}, place);
    for (std::size_t i = 0; i < clauses.size(); ++i) {
      if (clauses[i].is_threshold()) round_threshold(clauses, i, observed);
    }
  }
  std::ranges::stable_sort(rule.alternatives, {},
                           [&](const Conjunction& clauses) { return place(clauses[0]); });
  return rule;
}

}  // namespace

const Point* nearest_miss(const Conjunction& clauses, std::size_t i, const Points& points) {
  const Clause& clause = clauses[i];
  Conjunction missed = clauses;
  missed[i] = clause.negated();
  const auto distance = [&](const Point& point) {
    return clause.relation == above ? -clause.product_at(point) : clause.product_at(point);
  };
  const Point* nearest = nullptr;
  for (const Point& point : points) {
    if (holds(missed, point) && (nearest == nullptr || distance(point) < distance(*nearest)))
      nearest = &point;
  }
  return nearest;
}

std::optional<Rule> exact_rule(const Observed& observed) {
  if (observed.passing.empty()) return std::nullopt;
  const std::optional<Rule> rule = cheapest_rule(observed, most_price);
  return rule ? std::optional(tidied(*rule, observed)) : std::nullopt;
}

std::optional<Rule> necessary_rule(const Observed& observed) {
  // Whatever a few points have in common may be chance.
  constexpr std::size_t least_points = 4;
  constexpr std::size_t most_clauses = 3;
  if (observed.failing.size() < least_points) return std::nullopt;
  const std::vector<Candidate> candidates = candidates_for(observed.failing, observed.passing);
  PointSet left = all_of(observed.passing);
  const auto gain = [&](const Candidate& candidate) {
    return (candidate.ruled_out & left).count();
  };
  Conjunction clauses;
  while (!candidates.empty() && clauses.size() < most_clauses) {
    const Candidate& best = *std::ranges::max_element(candidates, {}, [&](const Candidate& one) {
      return static_cast<double>(gain(one)) / one.price;
    });
    if (gain(best) < std::max(least_points, observed.passing.size() / 5)) break;
    clauses.push_back(best.clause);
    left &= ~best.ruled_out;
  }
  return clauses.empty() ? std::nullopt : std::optional(tidied({{clauses}}, observed));
}

}  // namespace tensorcheck::sizes
