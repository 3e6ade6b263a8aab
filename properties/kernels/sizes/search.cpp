#include "properties/kernels/sizes/search.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <ranges>
#include <set>

#include "properties/kernels/sizes/fit.h"
#include "support/split_mix.h"

namespace tensorcheck::sizes {
namespace {

constexpr Int most_rounds = 48;
constexpr Int points_in_a_round = 32;

/// One tile of each usual width with and without a tail, the most telling first.
const std::vector<Int>& usual_sizes() {
  static const std::vector<Int> sizes{
      1,  2,  16, 17, 64, 65, 3,  8,  33, 256, 257, 1024, 1025, 4096, 4097, 4,  5,  7,  9,
      15, 32, 24, 48, 12, 6,  31, 63, 96, 128, 129, 512,  513,  8192, 8193, 10, 14, 20, 40};
  return sizes;
}
/// So many of them are tried around points other than the one shown.
constexpr Int coarse_sizes = 15;

Point with_size(Point point, Int size, Int value) {
  point[size] = std::max<Int>(value, 1);
  return point;
}

/// Whether the two differ in no other size.
bool in_line(const Point& one, const Point& other, Int size) {
  return with_size(one, size, 1) == with_size(other, size, 1);
}

class Search {
 public:
  Search(Bench& bench, const Points& failing) : bench_(bench), starts_(failing) {
    for (const Point& point : failing) answers_[point] = true;
  }

  std::optional<Rule> run() {
    sweep();
    was_luck(nearest_first(observed().passing));
    for (Int round = 0; round < most_rounds && can_go_on(); ++round) {
      const Observed seen = observed();
      const std::optional<Rule> exact = exact_rule(seen);
      const std::optional<Rule> rule = exact ? exact : necessary_rule(seen);
      if (rule && try_borders(*rule, seen)) continue;
      for (Int i = 0; i < points_in_a_round; ++i)
        attempt(drawn(i % 4 == 0 && !seen.passing.empty() ? seen.passing : seen.failing));
      const Observed now = observed();
      const bool stands =
          exact ? agrees(*exact, now) : rule == necessary_rule(now) && !exact_rule(now);
      if (stands && !(rule && was_luck(at_thresholds(*rule, now.passing)))) return rule;
    }
    return necessary_rule(observed());
  }

  Observed observed() const {
    Observed seen;
    for (const auto& [point, fails] : answers_) {
      if (fails) (*fails ? seen.failing : seen.passing).push_back(point);
    }
    return seen;
  }

 private:
  Int count() const { return std::ssize(starts_[0]); }
  bool can_go_on() const { return bench_.spent() < 1 && answers_.size() < most_points; }

  static bool agrees(const Rule& rule, const Observed& seen) {
    const auto holds = [&](const Point& point) { return rule.holds(point); };
    return std::ranges::all_of(seen.failing, holds) && std::ranges::none_of(seen.passing, holds);
  }

  /// Returns whether there is a new answer.
  bool attempt(const Point& wanted) {
    if (!can_go_on() || !wanted_.insert(wanted).second) return false;
    const std::optional<Point> point = bench_.nearest(wanted);
    if (!point || answers_.contains(*point)) return false;
    return (answers_[*point] = bench_.fails(*point, values_)).has_value();
  }

  /// One size at a time. Half of the allowance is kept for what that suggests.
  void sweep() {
    const Point& shown = starts_[0];
    const auto vary = [&](const Point& base, auto value_of) {
      for (Int size = 0; size < count() && bench_.spent() < 0.5; ++size)
        attempt(with_size(base, size, value_of(size)));
    };
    for (const Int step : {-1, 1, 2}) vary(shown, [&](Int size) { return shown[size] + step; });
    for (const Int step : {0, -1, -2})
      vary(shown, [&](Int size) { return 2 * shown[size] + step; });
    // A kernel with two faulty tails passes only where it has neither.
    constexpr Int whole_tiles = 64;
    for (Int size = 0; size < count(); ++size)
      vary(with_size(shown, size, whole_tiles), [&](Int) { return whole_tiles; });
    attempt(Point(shown.size(), whole_tiles));
    Points others(starts_.begin() + 1, starts_.end());
    others.emplace_back(shown.size(), 1);
    for (Int turn = 0; const Int value : usual_sizes()) {
      vary(shown, [&](Int) { return value; });
      if (turn++ >= coarse_sizes) continue;
      for (const Point& base : others) vary(base, [&](Int) { return value; });
    }
  }

  /// A fault that needs rare values passes at some sizes by luck. If more values show that for one
  /// of the first of these passing points, no pass counts without them. Returns whether it is so.
  bool was_luck(const Points& doubted) {
    constexpr std::size_t most_doubted = 6;
    const auto fails_after_all = [&](const Point& point) {
      return bench_.fails(point, Bench::Values::many) == true;
    };
    if (values_ == Bench::Values::many ||
        std::ranges::none_of(doubted | std::views::take(most_doubted), fails_after_all))
      return false;
    values_ = Bench::Values::many;
    const double limit = (1 + bench_.spent()) / 2;
    for (const Point& point : nearest_first(observed().passing))
      answers_[point] = bench_.spent() < limit ? bench_.fails(point, values_) : std::nullopt;
    return true;
  }

  /// To the point shown.
  Points nearest_first(Points points) const {
    std::ranges::stable_sort(points, {}, [&](const Point& point) {
      Int distance = 0;
      for (Int size = 0; size < count(); ++size)
        distance += std::abs(point[size] - starts_[0][size]);
      return distance;
    });
    return points;
  }

  /// The passing points that place the thresholds of `rule`.
  static Points at_thresholds(const Rule& rule, const Points& passing) {
    Points points;
    for (const Conjunction& clauses : rule.alternatives) {
      for (std::size_t i = 0; i < clauses.size(); ++i) {
        if (!clauses[i].is_threshold()) continue;
        if (const Point* const miss = nearest_miss(clauses, i, passing)) points.push_back(*miss);
      }
    }
    return points;
  }

  /// From `base`, with the product of `clause` as near to `value` as each factor can bring it.
  bool try_product(const Clause& clause, const Point& base, Int value) {
    bool learnt = false;
    for (const Int size : clause.factors) {
      const Int rest = clause.product_at(base) / base[size];
      learnt = attempt(with_size(base, size, value / rest)) || learnt;
      learnt = attempt(with_size(base, size, (value + rest - 1) / rest)) || learnt;
    }
    return learnt;
  }

  /// Values of the left side of a clause at which it is most likely to be wrong.
  static std::vector<Int> border_values(const Conjunction& clauses, std::size_t i,
                                        const Point& base, const Observed& seen) {
    const Clause& clause = clauses[i];
    const Int at = clause.product_at(base);
    if (clause.other || clause.divisor) {
      const Int other = base[clause.other ? *clause.other : *clause.divisor];
      return {other - 1, other, other + 1, 2 * other};
    }
    const Int edge = clause.constant;
    std::vector<Int> values;
    if (clause.modulus != 0) {
      for (const Int tiles : {0, 1, 2, 4}) {
        const Int whole = (at / clause.modulus + tiles) * clause.modulus;
        values.insert(values.end(), {whole + edge, whole + edge + 1, whole + clause.modulus / 2,
                                     whole + clause.modulus - 1});
      }
      return values;
    }
    values = {edge, edge + 1};
    const Point* const miss =
        clause.is_threshold() ? nearest_miss(clauses, i, seen.passing) : nullptr;
    if (miss != nullptr) values.push_back((at + clause.product_at(*miss)) / 2);
    return values;
  }

  bool try_borders(const Rule& rule, const Observed& seen) {
    bool learnt = false;
    for (const Conjunction& clauses : rule.alternatives) {
      // Where another alternative holds too, this one makes no difference.
      Rule rest = rule;
      std::erase(rest.alternatives, clauses);
      Points own = seen.failing;
      std::erase_if(own, [&](const Point& point) { return rest.holds(point); });
      for (std::size_t i = 0; i < clauses.size() && !own.empty(); ++i) {
        const Clause& clause = clauses[i];
        const Point base = std::ranges::min(own, {}, [&](const Point& point) {
          const bool from_below =
              clause.is_threshold() && clause.relation != Clause::Relation::above;
          return from_below ? -clause.product_at(point) : clause.product_at(point);
        });
        for (const Int value : border_values(clauses, i, base, seen))
          learnt = try_product(clause, base, value) || learnt;
      }
    }
    return learnt;
  }

  Int below(Int bound) {
    return static_cast<Int>(split_mix::below(bound, split_mix::nth(0, draws_++)));
  }

  /// The point shown or one of `bases`, with several sizes changed at once.
  Point drawn(const Points& bases) {
    Point point = below(3) == 0 ? starts_[0] : bases[below(std::ssize(bases))];
    const Point before = point;
    for (Int size = 0; size < count(); ++size) {
      const Int factor = 2 + below(3);
      const std::vector<Int> choices{
          before[size],           before[size],          starts_.back()[size],
          before[below(count())], 1 + below(8),          1 + below(80),
          Int{2} << below(6),     before[size] * factor, before[size] / factor + 1};
      point[size] = choices[below(std::ssize(choices))];
    }
    return point;
  }

  Bench& bench_;
  Points starts_;
  std::set<Point> wanted_;
  std::map<Point, std::optional<bool>> answers_;
  Bench::Values values_ = Bench::Values::few;
  std::uint64_t draws_ = 0;
};

}  // namespace

SizeDependence search(Bench& bench, const std::vector<std::string>& names, const Points& failing) {
  Search search(bench, failing);
  const std::optional<Rule> rule = search.run();
  const Observed seen = search.observed();
  SizeDependence found{.failed = std::ssize(seen.failing), .passed = std::ssize(seen.passing)};
  if (rule) {
    found.condition = rule->text(names);
    found.passed_within =
        std::ranges::count_if(seen.passing, [&](const Point& point) { return rule->holds(point); });
  }
  for (Int size = 0; size < std::ssize(names); ++size) {
    SizeTrials& trials = found.sizes.emplace_back(SizeTrials{names[size]});
    const auto gather = [&](const Points& points, std::vector<Int>& values) {
      for (const Point& point : points) {
        trials.largest = std::max(trials.largest, point[size]);
        if (in_line(point, failing[0], size)) values.push_back(point[size]);
      }
    };
    gather(seen.failing, trials.failing);
    gather(seen.passing, trials.passing);
  }
  return found;
}

}  // namespace tensorcheck::sizes
