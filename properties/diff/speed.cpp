#include "properties/diff/speed.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "properties/diff/examples.h"
#include "properties/diff/timing.h"
#include "support/interrupts.h"

namespace tensorcheck::diff {

class SpeedSample::KernelStopwatch : public Stopwatch {
 public:
  KernelStopwatch(const std::vector<Entry>& entries, Checkers& checkers, Seconds limit)
      : entries_(entries), checkers_(checkers), limit_(limit) {}

  std::optional<Seconds> fastest(Int index, Side side, Int calls) override {
    const std::vector<Seconds> times = checkers_[side].time(entries_[index].test, calls);
    return times.empty() ? std::nullopt : std::optional(std::ranges::min(times));
  }

  void renew(Int index) override {
    for (const Side side : both_sides) checkers_[side].restart(entries_[index].test);
  }

  double time_used() const override { return interrupted() ? 1 : (Clock::now() - start_) / limit_; }

 private:
  const std::vector<Entry>& entries_;
  Checkers& checkers_;
  Seconds limit_;
  Clock::time_point start_ = Clock::now();
};

bool SpeedSample::offer(CaseNumber number, const PairedTrial& trial, Int most_alike) {
  const auto passes = [&](Side side) {
    const Outcome& outcome = trial.outcomes[side];
    return !outcome.passing.empty() && outcome.passing[0] == outcome.preferred;
  };
  if (!std::ranges::all_of(both_sides, passes) || trial.test.output_elements() == 0) return false;
  const Pair<std::string> names{trial.outcomes.base.preferred, trial.outcomes.head.preferred};
  Kind& kind = kinds_[fmt::format("{} {} {}", trial.test.problem.name(), names.base, names.head)];
  kind.implementations = names;
  if (std::ssize(kind.cases) < most_alike) kind.cases.push_back(number);
  return true;
}

std::vector<SpeedSample::Entry> SpeedSample::in_order(const KernelSource& source) const {
  std::multimap<Int, Entry> by_turn;
  for (const auto& [key, kind] : kinds_) {
    std::multimap<double, KernelCase, std::greater<>> by_work;
    for (const CaseNumber number : kind.cases) {
      KernelCase test = source.variant(number);
      const double work = test.work();
      by_work.emplace(work, std::move(test));
    }
    for (Int turn = 0; auto& [work, test] : by_work)
      by_turn.emplace(turn++, Entry{std::move(test), kind.implementations});
  }
  std::vector<Entry> entries;
  entries.reserve(by_turn.size());
  for (auto& [turn, entry] : by_turn) entries.push_back(std::move(entry));
  return entries;
}

void SpeedSample::compare(const KernelSource& source, Checkers& checkers, const SpeedOptions& speed,
                          Ledger& ledger) const {
  Result& result = ledger.result();
  Comparison& comparison = *result.comparison;
  comparison.minimum_effect = speed.minimum_effect;
  if (speed.time == Seconds(0) || interrupted()) return;
  const std::vector<Entry> entries = in_order(source);
  KernelStopwatch stopwatch(entries, checkers, speed.time);
  const Timings timings =
      compare_times(stopwatch, std::ssize(entries), speed.minimum_effect, ledger.options().seed);
  comparison.timed = timings.timed - timings.unsettled;
  for (const auto& [index, medians] : timings.changes) {
    const auto& [test, implementations] = entries[index];
    const Example example = saved_example(test, checkers.head.info(), ledger);
    comparison.speed_changes.push_back({test.problem.name(), example.line, example.file,
                                        implementations.base, implementations.head,
                                        medians.base.count(), medians.head.count()});
  }
  std::ranges::stable_sort(comparison.speed_changes, std::greater(), &SpeedChange::weight);
  if (timings.unsettled > 0) {
    result.notes.push_back(fmt::format(
        "the speed of {} further case(s) was not settled; a longer --speed-time would do so",
        timings.unsettled));
  }
}

}  // namespace tensorcheck::diff
