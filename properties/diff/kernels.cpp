#include "properties/diff/kernels.h"

#include <algorithm>
#include <deque>
#include <limits>
#include <thread>

#include "properties/diff/accuracy.h"
#include "properties/diff/common_ground.h"
#include "properties/diff/examples.h"
#include "properties/engine/ordered_run.h"
#include "properties/kernels/campaign.h"
#include "properties/kernels/given_cases.h"
#include "properties/kernels/hang_limit.h"
#include "properties/kernels/near.h"
#include "properties/kernels/unused_input.h"

namespace tensorcheck::diff {
namespace {

/// Of the drawn cases of one operator and pair of implementations.
constexpr Int most_timed_alike = 128;

std::deque<Checkers> make_checkers(const Pair<Launch>& launches, const CampaignOptions& options) {
  std::deque<Checkers> checkers;
  for (Int job = 0; job < options.schedule.jobs; ++job) {
    checkers.push_back({{launches.base, options.timeout, options.assume_finite},
                        {launches.head, options.timeout, options.assume_finite}});
  }
  return checkers;
}

Reception reception_of(const Outcome& outcome) {
  if (outcome.status == Status::unsupported) return {true, outcome.reason};
  return {false, outcome.preferred == dispatch_stage ? "" : outcome.preferred};
}

class KernelDiff {
 public:
  KernelDiff(const Pair<Launch>& launches, bool drawn, const CampaignOptions& options,
             const Pins& pins)
      : options_(options),
        pins_(pins),
        drawn_(drawn),
        checkers_(make_checkers(launches, options)),
        backends_{checkers_[0].base.info(), checkers_[0].head.info()},
        common_(common_ground(backends_)),
        result_{.command = "diff"},
        triage_(options, launches, backends_, result_),
        speed_sample_(drawn ? most_timed_alike : std::numeric_limits<Int>::max()) {
    result_.comparison = {{launches.base.backend, backends_.base.name, backends_.base.version},
                          {launches.head.backend, backends_.head.name, backends_.head.version}};
    if (pins.isa) require_isa(common_, *pins.isa);
    if (backends_.base.contract.numerics != backends_.head.contract.numerics) {
      result_.notes.emplace_back(
          "the contracts differ: each side is judged by its own, and accuracy is measured against "
          "the bounds of the base");
    }
  }

  void run_drawn() {
    const KernelGenerator generator(common_, options_, pins_);
    std::optional<NearGenerator> near;
    if (!options_.near.empty()) near.emplace(common_, options_, pins_, result_);
    const auto draw = [&](Int index) {
      return near ? near->draw(options_.seed, index) : generator.draw(options_.seed, index);
    };
    run_in_order(options_.schedule, result_,
                 [&](Int index, Int job) { return run({draw(index)}, job); });
    name_undeclared(common_, options_, result_);
    name_unfit_words(pins_, {&checkers_[0].base, &checkers_[0].head}, draw, result_);
  }

  void run_given(const std::vector<std::string>& files) {
    const std::vector<GivenCase> cases = read_given_cases(files, options_, result_);
    run_given_cases(std::ssize(cases), options_.schedule, result_, [&](Int index, Int job) {
      return noting_stand_ins(run(variants_of(cases[index], common_, options_, pins_), job),
                              cases[index], common_, result_);
    });
    name_unfit_words(pins_, {&checkers_[0].base, &checkers_[0].head}, cases, result_);
    run_interruptibly(
        [&] { accuracy_.take_second_look(checkers_[0], options_.seed, options_.shrink_time); });
  }

  Result finish(const SpeedOptions& speed) {
    triage_.finish();
    result_.comparison->accuracy = accuracy_.changes();
    run_interruptibly([&] { speed_sample_.compare(checkers_[0], speed, options_, result_); });
    put_in_order(result_);
    result_.seconds = Seconds(Clock::now() - start_).count();
    return result_;
  }

 private:
  using Samples = std::vector<std::optional<AccuracySample>>;

  /// Runs one case in each of these ways.
  Commit run(std::vector<KernelCase> variants, Int job) {
    if (hang_limit_.has_given_up(variants[0]))
      return [this, test = variants[0]](Int) { count_given_up(test); };
    std::vector<PairedTrial> trials;
    Samples samples;
    for (KernelCase& test : variants) {
      trials.push_back(observe(std::move(test), checkers_[job], samples.emplace_back()));
      if (trials.back().outcomes.base.hangs() || trials.back().outcomes.head.hangs()) break;
    }
    return [this, trials = std::move(trials), samples = std::move(samples)](Int committer) {
      if (hang_limit_.gives_up(trials[0].test, result_)) {
        count_given_up(trials[0].test);
        return;
      }
      count(trials);
      const bool changed = triage_.record(trials, checkers_[committer]);
      for (std::size_t i = 0; i < trials.size(); ++i) {
        // What an old fault writes is often different each time, and says nothing of accuracy.
        const auto fails = [&](Party party) {
          const Outcome& outcome = trials[i].outcomes[party];
          return fails_on(outcome, outcome.preferred);
        };
        if (samples[i] && (changed || std::ranges::none_of(parties, fails)))
          accuracy_.add(trials[i].test, *samples[i]);
      }
      for (const PairedTrial& trial : trials) {
        if (is_worth_timing(trial.test) && speed_sample_.offer(trial)) break;
      }
    };
  }

  void count_given_up(const KernelCase& test) {
    const std::string op = name(family_of(test.problem));
    const Outcome outcome = HangLimit::outcome();
    const Standing standing{outcome.status, op + ": " + outcome.reason};
    count_case({standing, standing}, {op}, result_);
  }

  void count(const std::vector<PairedTrial>& trials) {
    const std::string op = name(family_of(trials[0].test.problem));
    Pair<Standing> standings;
    for (const Party party : parties) {
      const Outcome& decisive = std::ranges::min_element(trials, {}, [&](const PairedTrial& trial) {
                                  return precedence(trial.outcomes[party].status);
                                })->outcomes[party];
      standings[party] = {decisive.status, op + ": " + decisive.reason};
    }
    count_case(standings, {op}, result_);

    std::vector<std::string> caps;
    for (const PairedTrial& trial : trials) {
      count_implementations(trial.outcomes.head, result_.coverage[op]);
      // Other values change neither support nor the implementation.
      if (std::ranges::count(caps, trial.test.execution.isa) > 0) continue;
      caps.push_back(trial.test.execution.isa);
      record_shift(
          op, {reception_of(trial.outcomes.base), reception_of(trial.outcomes.head)},
          [&] { return saved_example(trial.test, options_.destination.directory); },
          *result_.comparison);
    }
  }

  /// Threads are also drawn beyond the cores and for one side alone, which finds faults but says
  /// nothing of speed. Each cap costs two processes in every round, so only the usual ones are
  /// taken.
  bool is_worth_timing(const KernelCase& test) const {
    if (!drawn_) return true;
    const std::string& cap = test.execution.isa;
    if (!pins_.isa && !cap.empty() && cap != "avx2" && cap != common_.isas.back().name)
      return false;
    if (pins_.threads || test.execution.threads == 1) return true;
    return backends_.base.threaded() && backends_.head.threaded() &&
           test.execution.threads <= Int{std::thread::hardware_concurrency()};
  }

  const CampaignOptions& options_;
  const Pins& pins_;
  bool drawn_;
  Clock::time_point start_ = Clock::now();
  std::deque<Checkers> checkers_;
  Pair<BackendInfo> backends_;
  BackendInfo common_;
  Result result_;
  ChangeTriage triage_;
  AccuracyLedger accuracy_;
  SpeedSample speed_sample_;
  HangLimit hang_limit_;
};

}  // namespace

Result diff_kernels(const Pair<Launch>& launches, const std::vector<std::string>& files,
                    const CampaignOptions& options, const Pins& pins, const SpeedOptions& speed) {
  KernelDiff diff(launches, files.empty(), options, pins);
  if (files.empty()) {
    diff.run_drawn();
  } else {
    diff.run_given(files);
  }
  return diff.finish(speed);
}

}  // namespace tensorcheck::diff
