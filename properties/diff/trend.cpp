#include "properties/diff/trend.h"

#include <cmath>

namespace tensorcheck::diff {
namespace {

/// Both sides have the same elements, so their sums compare as their means do.
double total(const ErrorDistribution& errors) {
  double sum = 0;
  for (const auto& [bin, elements] : errors.bins)
    sum += static_cast<double>(elements) * ErrorDistribution::upper_edge(bin);
  return sum;
}

}  // namespace

double binomial_tail(Int heads, Int tosses) {
  double tail = 0;
  double log_term = -static_cast<double>(tosses) * std::log(2);
  for (Int k = tosses; k >= heads; --k) {
    tail += std::exp(log_term);
    log_term += std::log(static_cast<double>(k) / static_cast<double>(tosses - k + 1));
  }
  return tail;
}

void TrendTest::add(const Pair<ErrorDistribution>& errors) {
  const Pair<double> totals{total(errors.base), total(errors.head)};
  for (std::size_t i = 0; i < factors.size(); ++i) {
    for (const Side side : both_sides) {
      if (totals[side] > factors[i] * totals[other(side)]) ++votes_[i][side];
    }
  }
}

Trend TrendTest::trend(Int tests) const {
  // Bonferroni, over the tests, the factors and the two directions.
  const double level = trend_false_alarm / static_cast<double>(tests * std::ssize(factors) * 2);
  for (const Side side : {Side::head, Side::base}) {
    for (const Pair<Int>& votes : votes_) {
      if (binomial_tail(votes[side], votes.base + votes.head) <= level)
        return side == Side::head ? Trend::worse : Trend::better;
    }
  }
  return Trend::same;
}

}  // namespace tensorcheck::diff
