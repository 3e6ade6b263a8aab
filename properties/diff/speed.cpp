#include "properties/diff/speed.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "properties/diff/examples.h"
#include "properties/diff/timing.h"
#include "properties/engine/ordered_run.h"

namespace tensorcheck::diff {

class SpeedSample::KernelStopwatch : public Stopwatch {
 public:
  KernelStopwatch(const std::vector<const Entry*>& entries, Checkers& checkers, Seconds limit)
      : entries_(entries), checkers_(checkers), limit_(limit) {}

  std::optional<Seconds> fastest(Int index, Party party, Int calls) override {
    const std::vector<Seconds> times = checkers_[party].time(entries_[index]->test, calls);
    return times.empty() ? std::nullopt : std::optional(std::ranges::min(times));
  }

  void renew(Int index) override {
    for (const Party party : parties) checkers_[party].restart(entries_[index]->test);
  }

  double time_used() const override { return interrupted() ? 1 : (Clock::now() - start_) / limit_; }

 private:
  const std::vector<const Entry*>& entries_;
  Checkers& checkers_;
  Seconds limit_;
  Clock::time_point start_ = Clock::now();
};

bool SpeedSample::offer(const PairedTrial& trial) {
  const auto passes = [&](Party party) {
    const Outcome& outcome = trial.outcomes[party];
    return !outcome.passing.empty() && outcome.passing[0] == outcome.preferred;
  };
  if (!std::ranges::all_of(parties, passes) || trial.test.output_elements() == 0) return false;
  const Pair<std::string> names{trial.outcomes.base.preferred, trial.outcomes.head.preferred};
  std::vector<Entry>& alike =
      kinds_[fmt::format("{} {} {}", name(family_of(trial.test.problem)), names.base, names.head)];
  if (std::ssize(alike) < most_alike_) alike.push_back({trial.test, names});
  return true;
}

std::vector<const SpeedSample::Entry*> SpeedSample::in_order() const {
  std::multimap<Int, const Entry*> by_turn;
  for (const auto& [kind, alike] : kinds_) {
    std::multimap<double, const Entry*, std::greater<>> by_work;
    for (const Entry& entry : alike) by_work.emplace(entry.test.work(), &entry);
    for (Int turn = 0; const auto& [work, entry] : by_work) by_turn.emplace(turn++, entry);
  }
  std::vector<const Entry*> entries;
  for (const auto& [turn, entry] : by_turn) entries.push_back(entry);
  return entries;
}

void SpeedSample::compare(Checkers& checkers, const SpeedOptions& speed,
                          const CampaignOptions& options, Result& result) const {
  Comparison& comparison = *result.comparison;
  comparison.minimum_effect = speed.minimum_effect;
  if (speed.time == Seconds(0)) return;
  const std::vector<const Entry*> entries = in_order();
  KernelStopwatch stopwatch(entries, checkers, speed.time);
  const Timings timings =
      compare_times(stopwatch, std::ssize(entries), speed.minimum_effect, options.seed);
  comparison.timed = timings.timed - timings.unsettled;
  for (const auto& [index, medians] : timings.changes) {
    const auto& [test, implementations] = *entries[index];
    const Example example = saved_example(test, options.destination.directory);
    comparison.speed_changes.push_back({name(family_of(test.problem)), example.line, example.file,
                                        implementations.base, implementations.head,
                                        medians.base.count(), medians.head.count()});
  }
  if (timings.unsettled > 0) {
    result.notes.push_back(fmt::format(
        "the speed of {} further case(s) was not settled; a longer --speed-time would do so",
        timings.unsettled));
  }
}

}  // namespace tensorcheck::diff
