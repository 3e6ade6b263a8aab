#include "properties/diff/kernels.h"

#include <algorithm>
#include <deque>
#include <limits>
#include <thread>

#include "properties/diff/accuracy.h"
#include "properties/diff/common_ground.h"
#include "properties/diff/examples.h"
#include "properties/kernels/features.h"
#include "properties/kernels/hang_limit.h"
#include "support/json.h"

namespace tensorcheck::diff {
namespace {

/// Of the drawn cases of one operator and pair of implementations.
constexpr Int most_timed_alike = 128;

/// What a checkpoint holds beyond the result.
struct KernelDiffState {
  ChangeTriage::Memory failures;
  AccuracyTrends accuracy;
  SpeedSample speed;
};

template <class Io>
void fields(Io& io, KernelDiffState& state) {
  io("failures", state.failures);
  io("accuracy", state.accuracy);
  io("speed", state.speed);
}

Handling handling_of(const Outcome& outcome) {
  if (outcome.status == Status::unsupported) return {true, outcome.reason};
  return {false, outcome.preferred == dispatch_stage ? "" : outcome.preferred};
}

/// Kernel cases on two backends.
class KernelPairTester : public Tester<KernelVariants> {
 public:
  /// There is one pair of `checkers` for each job.
  KernelPairTester(const KernelSource& source, std::deque<Checkers>& checkers, ChangeTriage& triage,
                   std::function<bool(const KernelCase&)> is_worth_timing,
                   const SpeedOptions& speed, Ledger& ledger)
      : source_(source),
        checkers_(checkers),
        triage_(triage),
        is_worth_timing_(std::move(is_worth_timing)),
        speed_options_(speed),
        ledger_(ledger),
        head_(checkers[0].head.info()) {}

  Commits test(std::vector<KernelVariants> cases, Int job) override {
    std::vector<PairedTrial> trials;
    Samples samples;
    for (KernelCase& test : cases[0].variants) {
      samples.emplace_back();
      trials.push_back(hang_limit_.has_given_up(test)
                           ? given_up(std::move(test))
                           : observe(std::move(test), checkers_[job], samples.back()));
      if (trials.back().outcomes.base.hangs() || trials.back().outcomes.head.hangs()) break;
    }
    Commits commits;
    commits.of_cases.emplace_back([this, number = cases[0].number, trials = std::move(trials),
                                   samples = std::move(samples)](Int committer) {
      if (hang_limit_.gives_up(trials[0].test, ledger_.result())) {
        count(number, {given_up(trials[0].test)});
      } else {
        count(number, trials);
        sample(number, trials, samples, triage_.record(trials, checkers_[committer]));
      }
    });
    return commits;
  }

  Json saved_state() const override {
    return encode(KernelDiffState{triage_.memory(), accuracy_, speed_});
  }

  void restore(const Json& json) override {
    KernelDiffState state;
    decode(json, state, "/state");
    triage_.recall(std::move(state.failures));
    accuracy_ = std::move(state.accuracy);
    speed_ = std::move(state.speed);
  }

  void conclude() override {
    const CampaignOptions& options = ledger_.options();
    Checkers& checkers = checkers_[0];
    source_.name_idle_options({&checkers.base, &checkers.head});
    triage_.finish();
    if (!source_.is_drawn())
      accuracy_.take_second_look(source_, checkers, options.seed, options.shrink_time);
    accuracy_.set_trends(*ledger_.result().comparison);
    speed_.compare(source_, checkers, speed_options_, ledger_);
    put_in_order(ledger_.result());
  }

 private:
  using Samples = std::vector<std::optional<AccuracySample>>;

  static PairedTrial given_up(KernelCase test) {
    return {std::move(test), {HangLimit::outcome(), HangLimit::outcome()}};
  }

  void count(Int number, const std::vector<PairedTrial>& trials) {
    const std::string op = trials[0].test.problem.name();
    Pair<std::vector<const Outcome*>> outcomes;
    std::vector<std::string> caps;
    for (const PairedTrial& trial : trials) {
      for (const Side side : both_sides) outcomes[side].push_back(&trial.outcomes[side]);
      // Other values change neither support nor the implementation.
      if (std::ranges::count(caps, trial.test.execution.isa) > 0) continue;
      caps.push_back(trial.test.execution.isa);
      record_shift(
          op, {handling_of(trial.outcomes.base), handling_of(trial.outcomes.head)},
          [&] { return saved_example(trial.test, head_, ledger_); }, *ledger_.result().comparison);
    }
    const std::vector<std::string> judged = judged_implementations(outcomes.head);
    ledger_.count(standing_of(op, outcomes.base), standing_of(op, outcomes.head),
                  {{op, {.implementations = judged}}});
    source_.note_judged(number, judged);
  }

  /// Keeps what the case says about accuracy, and offers it to be timed.
  void sample(Int number, const std::vector<PairedTrial>& trials, const Samples& samples,
              bool has_changed) {
    const Int most_alike = source_.is_drawn() ? most_timed_alike : std::numeric_limits<Int>::max();
    bool offered = false;
    for (Int i = 0; i < std::ssize(trials); ++i) {
      const PairedTrial& trial = trials[i];
      // What an old fault writes is often different each time, and says nothing of accuracy.
      const auto fails = [&](Side side) {
        return fails_on(trial.outcomes[side], trial.outcomes[side].preferred);
      };
      if (samples[i] && (has_changed || std::ranges::none_of(both_sides, fails))) {
        accuracy_.add(trial.test.problem.name(), {number, i}, *samples[i],
                      *ledger_.result().comparison);
      }
      offered =
          offered || (is_worth_timing_(trial.test) && speed_.offer({number, i}, trial, most_alike));
    }
  }

  const KernelSource& source_;
  std::deque<Checkers>& checkers_;
  ChangeTriage& triage_;
  std::function<bool(const KernelCase&)> is_worth_timing_;
  SpeedOptions speed_options_;
  Ledger& ledger_;
  BackendInfo head_;
  AccuracyTrends accuracy_;
  SpeedSample speed_;
  HangLimit hang_limit_;
};

}  // namespace

Result diff_kernels(const Pair<Launch>& launches, const std::vector<std::string>& files,
                    const CampaignOptions& options, const Pins& pins, const SpeedOptions& speed) {
  std::deque<Checkers> checkers;
  for (Int job = 0; job < options.schedule.jobs; ++job) {
    checkers.push_back({{launches.base, options.timeout, options.assume_finite},
                        {launches.head, options.timeout, options.assume_finite}});
  }
  const Pair<BackendInfo> backends{checkers[0].base.info(), checkers[0].head.info()};
  const BackendInfo common = common_ground(backends);
  Ledger ledger(options, result_for("diff", backends.head), kernel_cause);
  Result& result = ledger.result();
  result.comparison = {{launches.base.backend, backends.base.name, backends.base.version},
                       {launches.head.backend, backends.head.name, backends.head.version}};
  if (backends.base.contract.numerics != backends.head.contract.numerics) {
    result.notes.emplace_back(
        "the contracts differ: each side is judged by its own, and accuracy is measured against "
        "the bounds of the base");
  }
  // Threads are also drawn beyond the cores and for one side alone, which finds faults but says
  // nothing of speed. Each cap costs two processes in every round, so only the usual ones are
  // taken.
  const auto is_worth_timing = [&](const KernelCase& test) {
    if (!files.empty()) return true;
    const std::string& cap = test.execution.isa;
    if (!pins.isa && !cap.empty() && cap != "avx2" && cap != common.isas.back().name) return false;
    if (pins.threads || test.execution.threads == 1) return true;
    return backends.base.threaded() && backends.head.threaded() &&
           test.execution.threads <= Int{std::thread::hardware_concurrency()};
  };
  ChangeTriage triage(launches, backends, ledger);
  const KernelSource source(files, common, pins, ledger);
  KernelPairTester tester(source, checkers, triage, is_worth_timing, speed, ledger);
  return run_campaign(source.cases(), tester, ledger);
}

}  // namespace tensorcheck::diff
