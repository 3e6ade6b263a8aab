// The search for the sizes that fail, on faults that are given as conditions.

#include <gmock/gmock.h>

#include <functional>
#include <map>

#include "properties/kernels/sizes/search.h"
#include "support/split_mix.h"

namespace tensorcheck::sizes {
namespace {

using Condition = std::function<bool(Int m, Int n, Int k)>;

class ConditionBench : public Bench {
 public:
  explicit ConditionBench(Condition condition) : condition_(std::move(condition)) {}

  std::optional<Point> nearest(const Point& wanted) const override {
    return Point{wanted[0], (wanted[1] + step - 1) / step * step, wanted[2]};
  }
  std::optional<bool> fails(const Point& point, Values values) override {
    if (point[0] * point[1] * point[2] > 1 << 21) return std::nullopt;
    ++runs;
    const bool unlucky = values == Values::few && luck(point[0], point[1], point[2]);
    return tried[point] = condition_(point[0], point[1], point[2]) && !unlucky;
  }
  double spent() const override { return static_cast<double>(runs) / allowance; }

  Int step = 1;  ///< Of the N that it takes.
  double allowance = 2000;
  Condition luck = [](Int, Int, Int) { return false; };
  Int runs = 0;
  std::map<Point, bool> tried;

 private:
  Condition condition_;
};

SizeDependence searched(ConditionBench& bench, const Points& failing) {
  return search(bench, {"M", "N", "K"}, failing);
}

bool by_chance(Int m, Int n, Int k) { return split_mix::nth(m * 100003 + n, k) % 2 == 0; }

struct Fault {
  std::string rule;
  Point smallest;
  Condition condition;
};

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define WHEN(condition) \
  []([[maybe_unused]] Int m, [[maybe_unused]] Int n, [[maybe_unused]] Int k) { return condition; }

TEST(SizeSearch, FindsTheRuleOfEachFault) {
  const std::vector<Fault> faults{
      {"N % 16 != 0", {1, 1, 1}, WHEN(n % 16 != 0)},
      {"K % 2 != 0", {1, 1, 1}, WHEN(k % 2 != 0)},
      {"M % 6 != 0", {1, 1, 1}, WHEN(m % 6 != 0)},
      {"K % 256 == 0", {1, 1, 256}, WHEN(k % 256 == 0)},
      {"N % 8 == 7", {1, 7, 1}, WHEN(n % 8 == 7)},
      {"N % 16 > 8", {1, 9, 1}, WHEN(n % 16 > 8)},
      {"K > 256", {1, 1, 257}, WHEN(k > 256)},
      {"K >= 256", {1, 1, 256}, WHEN(k >= 256)},
      {"K > 1000", {1, 1, 1001}, WHEN(k > 1000)},
      {"K > 777", {1, 1, 1500}, WHEN(k > 777)},
      {"M > 1", {2, 1, 1}, WHEN(m > 1)},
      {"M == 1", {1, 1, 1}, WHEN(m == 1)},
      {"N < 8", {1, 1, 1}, WHEN(n < 8)},
      {"N == 64", {1, 64, 1}, WHEN(n == 64)},
      {"M != N", {1, 2, 1}, WHEN(m != n)},
      {"M > K", {2, 1, 1}, WHEN(m > k)},
      {"M * N > 262144", {513, 512, 1}, WHEN(m * n > 262144)},
      {"N * K > 65536", {1, 33, 1986}, WHEN(n * k > 65536)},
      {"M * N * K % 8 != 0", {1, 1, 1}, WHEN(m * n * k % 8 != 0)},
      {"N > 16 and N % 16 != 0", {1, 17, 1}, WHEN(n > 16 && n % 16 != 0)},
      {"N > 21 and N % 21 == 2", {1, 23, 1}, WHEN(n > 21 && n % 21 == 2)},
      {"K > 256 and K % 64 != 0", {1, 1, 257}, WHEN(k > 256 && k % 64 != 0)},
      {"N > 32 and N <= 48", {1, 33, 1}, WHEN(n > 32 && n <= 48)},
      {"M % 4 != 0 and N % 16 != 0", {1, 1, 1}, WHEN(m % 4 != 0 && n % 16 != 0)},
      {"M > 1 and K > 128", {2, 1, 129}, WHEN(m > 1 && k > 128)},
      {"M > 1 and N > 16 and N % 16 != 0", {2, 17, 1}, WHEN(m > 1 && n > 16 && n % 16 != 0)},
      {"M > 4 and M % 4 != 0 and N > 8 and N % 8 != 0",
       {5, 9, 1},
       WHEN(m > 4 && m % 4 != 0 && n > 8 && n % 8 != 0)},
      {"M % 4 != 0 or N % 16 != 0", {1, 1, 1}, WHEN(m % 4 != 0 || n % 16 != 0)},
      {"(N > 16 and N % 16 != 0) or K > 512", {1, 17, 1}, WHEN((n > 16 && n % 16 != 0) || k > 512)},
  };
  for (const Fault& fault : faults) {
    ConditionBench bench(fault.condition);
    const SizeDependence found = searched(bench, {fault.smallest});
    EXPECT_EQ(found.condition, fault.rule);
    EXPECT_EQ(found.passed_within, 0) << fault.rule;
    EXPECT_LT(bench.runs, 500) << fault.rule;
  }
}

TEST(SizeSearch, KeepsToTheSizesThatAKernelTakes) {
  ConditionBench bench(WHEN(n > 96 && n % 64 != 0));
  bench.step = 32;
  EXPECT_EQ(searched(bench, {{1, 160, 1}}).condition, "N > 128 and N % 64 != 0");
  for (const auto& [point, fails] : bench.tried) EXPECT_EQ(point[1] % 32, 0);
}

TEST(SizeSearch, AFaultOfEverySizeHasNoCondition) {
  ConditionBench bench(WHEN(true));
  const SizeDependence found = searched(bench, {{1, 1, 1}, {7, 30, 12}});
  EXPECT_EQ(found.condition, "");
  EXPECT_EQ(found.passed, 0);
  EXPECT_GT(found.failed, 100);
}

TEST(SizeSearch, LuckyValuesAreNotTakenForGoodSizes) {
  ConditionBench bench(WHEN(k > 8));
  bench.luck = by_chance;
  const SizeDependence found = searched(bench, {{1, 1, 9}});
  EXPECT_EQ(found.condition, "K > 8");
  EXPECT_EQ(found.passed_within, 0);
}

TEST(SizeSearch, ChanceGetsNoRuleButWhatItNeeds) {
  ConditionBench anywhere(by_chance);
  EXPECT_EQ(searched(anywhere, {{3, 5, 2}}).condition, "");
  ConditionBench in_long_sums(WHEN(k > 64 && by_chance(m, n, k)));
  const SizeDependence found = searched(in_long_sums, {{1, 1, 65}});
  EXPECT_EQ(found.condition, "K > 64");
  EXPECT_GT(found.passed_within, 0);
}

TEST(SizeSearch, ItStopsWithItsAllowanceAndCountsWhatItTried) {
  ConditionBench bench(WHEN(n % 16 != 0));
  bench.allowance = 20;
  const SizeDependence found = searched(bench, {{1, 1, 1}});
  EXPECT_LE(bench.runs, 20);
  EXPECT_EQ(found.failed + found.passed, std::ssize(bench.tried) + 1);
}

}  // namespace
}  // namespace tensorcheck::sizes
