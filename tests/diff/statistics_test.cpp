// The three tests that keep chance from passing for a change, on made-up data.

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "properties/diff/reruns.h"
#include "properties/diff/timing.h"
#include "properties/diff/trend.h"

namespace tensorcheck::diff {
namespace {

/// Each process has a bias of its own for each case, and a call is at times held up for long.
class NoisyMachine : public Stopwatch {
 public:
  NoisyMachine(Int cases, double spread, std::uint64_t seed)
      : slowdowns(cases, 1), random_(seed), bias_(0, spread), biases_(cases) {
    for (Int index = 0; index < cases; ++index) NoisyMachine::renew(index);
  }

  std::optional<Seconds> fastest(Int index, Side side, Int) override {
    ++visits_;
    const double disturbance = random_() % 20 == 0 ? 5 : 1;
    return Seconds(1e-4) * biases_[index][side] * disturbance *
           (side == Side::head ? slowdowns[index] : 1);
  }
  void renew(Int index) override { biases_[index] = {bias_(random_), bias_(random_)}; }
  double time_used() const override { return visits_ / most_visits; }

  std::vector<double> slowdowns;
  double most_visits = 1e9;

 private:
  std::mt19937_64 random_;
  std::lognormal_distribution<double> bias_;
  std::vector<Pair<double>> biases_;
  double visits_ = 0;
};

/// In how many of 200 runs any change shows.
Int runs_with_a_change(double spread, double slowdown) {
  Int runs = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    NoisyMachine machine(100, spread, seed);
    machine.slowdowns.assign(100, slowdown);
    runs += compare_times(machine, 100, 0.1, seed).changes.empty() ? 0 : 1;
  }
  return runs;
}

TEST(Speed, BiasedProcessesShowNoChange) { EXPECT_EQ(runs_with_a_change(0.2, 1), 0); }

TEST(Speed, FalseAlarmsKeepToTheirLevelInTheWorstCase) {
  // At the very edge of the minimum effect. 1% of 200 exceeds 7 with a probability of 0.001.
  EXPECT_LE(runs_with_a_change(1, 1.1), 7);
}

TEST(Speed, ASteadyChangeBelowTheMinimumEffectIsNotShown) {
  EXPECT_EQ(runs_with_a_change(0.001, 1.08), 0);
}

TEST(Speed, OneSlowerAndOneFasterCaseAreFoundAmongAThousand) {
  NoisyMachine machine(1000, 0.1, 1);
  machine.slowdowns[17] = 0.5;
  machine.slowdowns[600] = 2;
  const Timings timings = compare_times(machine, 1000, 0.1, 1);
  EXPECT_EQ(timings.timed, 1000);
  EXPECT_EQ(timings.unsettled, 0);
  ASSERT_EQ(timings.changes.size(), 2);
  EXPECT_EQ(timings.changes[0].index, 600);
  EXPECT_EQ(timings.changes[1].index, 17);
  EXPECT_NEAR(timings.changes[0].medians.head / timings.changes[0].medians.base, 2, 0.3);
}

TEST(Speed, SomeCasesAreSettledWhenTheTimeIsTooShortForAll) {
  NoisyMachine machine(1000, 0.05, 1);
  machine.slowdowns.assign(1000, 2);
  machine.most_visits = 300;
  const Timings timings = compare_times(machine, 1000, 0.1, 1);
  EXPECT_GT(timings.changes.size(), 0);
  EXPECT_GT(timings.unsettled, 0);
}

ErrorDistribution error_of(double error) {
  ErrorDistribution errors;
  errors.add(error);
  return errors;
}

/// Over cases whose errors scatter widely, of which every `one_in`-th grows by `factor`.
Trend trend_of(Int cases, double factor, Int one_in, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::lognormal_distribution<double> error(-12, 1);
  TrendTest test;
  for (Int i = 0; i < cases; ++i)
    test.add({error_of(error(random)), error_of(error(random) * (i % one_in == 0 ? factor : 1))});
  return test.trend(1);
}

TEST(Accuracy, BinomialTail) {
  EXPECT_NEAR(binomial_tail(8, 10), (45 + 10 + 1) / 1024.0, 1e-12);
  EXPECT_NEAR(binomial_tail(0, 0), 1, 1e-12);
  EXPECT_NEAR(binomial_tail(50001, 100001), 0.5, 1e-6);
}

TEST(Accuracy, ScatterIsNoTrend) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) EXPECT_EQ(trend_of(500, 1, 1, seed), Trend::same);
}

TEST(Accuracy, TrendsHaveTheirDirection) {
  EXPECT_EQ(trend_of(200, 4, 1, 0), Trend::worse);
  EXPECT_EQ(trend_of(200, 0.25, 1, 0), Trend::better);
}

TEST(Accuracy, AFewCasesThatLoseMuchAreNotDrowned) {
  EXPECT_EQ(trend_of(1000, 1000, 15, 0), Trend::worse);
}

TEST(Reruns, AFlakyFailureOfBothSidesIsNeverTakenForOnes) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): tests are seeded.
  for (const double chance : {0.01, 0.1, 0.5, 0.9}) {
    const auto play = [&](Int attempts) {
      std::bernoulli_distribution fails(1 - std::pow(1 - chance, attempts));
      return Round{fails(random), fails(random)};
    };
    for (int i = 0; i < 200; ++i)
      EXPECT_NE(weigh_reruns(play, failures_to_confirm), Evidence::exclusive);
  }
}

TEST(Reruns, ARareFailureOfOneSideIsConfirmed) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): tests are seeded.
  const auto play = [&](Int attempts) {
    return Round{std::bernoulli_distribution(1 - std::pow(0.98, attempts))(random), false};
  };
  EXPECT_EQ(weigh_reruns(play, failures_to_confirm), Evidence::exclusive);
  EXPECT_EQ(weigh_reruns([](Int) { return Round(); }, 1), Evidence::too_rare);
}

}  // namespace
}  // namespace tensorcheck::diff
