#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "properties/diff/programs/optimizers.h"
#include "properties/diff/programs/programs.h"
#include "properties/diff/programs/worsening.h"
#include "properties/diff/reruns.h"
#include "properties/programs/operators/operator.h"
#include "properties/programs/printer.h"
#include "properties/programs/triage.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck::diff {
namespace {

using namespace programs;

/// Of a campaign's time, what shrinking one finding may take unless it is a regression.
constexpr double share_for_a_finding = 1.0 / 60;
constexpr Seconds least_for_a_finding{2};

/// Returns whether that release has all of its operators.
bool move_to_release(Program& program, int release) {
  program.release = release;
  for (Step& step : program.steps) {
    if (step.op != nullptr && release > step.op->last_release) return false;
    for (Program& region : step.regions) {
      if (!move_to_release(region, release)) return false;
    }
  }
  return true;
}

/// One of the two optimizers.
struct Contender {
  Contender(const std::string& command, const CampaignOptions& options)
      : probed(probe({command, options.timeout, options.assume_finite}, std::nullopt)),
        runner(command, options, probed) {}

  /// Nothing if the TOSA of its release does not allow the program.
  std::optional<ProgramCase> spelled(ProgramCase test) const {
    if (test.program.release == probed.release) return test;
    if (!move_to_release(test.program, probed.release) || !infer(test.program)) return std::nullopt;
    return test;
  }

  Probe probed;
  TrialRunner runner;
};

/// The findings of one class, with the triage that makes them.
struct Ledger {
  Ledger(Change kind, const TrialRunner& runner, const CampaignOptions& campaign,
         ProgramTriage::Constraint constraint)
      : change(kind),
        options(options_for(kind, campaign)),
        triage(runner, options, result, std::move(constraint)) {}

  static CampaignOptions options_for(Change change, CampaignOptions options) {
    // Otherwise the saved case of a known fault would stand for it, whatever the other side does.
    options.strict = true;
    if (change != Change::regressed && options.schedule.time) {
      options.shrink_time =
          std::min(options.shrink_time,
                   std::max(least_for_a_finding, *options.schedule.time * share_for_a_finding));
    }
    return options;
  }

  Change change;
  CampaignOptions options;
  Result result;
  ProgramTriage triage;
  bool knows_faults = false;
};

/// The side whose failure a finding shows.
Party shown_by(Change change) { return change == Change::fixed ? Party::base : Party::head; }

class ProgramDiff {
 public:
  ProgramDiff(const Pair<std::string>& commands, const CampaignOptions& options)
      : options_(options),
        contenders_{{commands.base, options}, {commands.head, options}},
        generator_(options, std::min(release(Party::base), release(Party::head))),
        result_(result_for(commands, options)) {
    for (const Change change : every<Change>()) {
      ledgers_.emplace_back(change, contenders_[shown_by(change)].runner, options,
                            constraint_for(change));
    }
    result_.notes.push_back(
        fmt::format("programs are in the TOSA of LLVM {} for the base, and of LLVM {} for the head",
                    release(Party::base), release(Party::head)));
  }

  Result run() {
    Pair<BatchRunner> runners{batch_runner(Party::base), batch_runner(Party::head)};
    run_in_batches(generator_, options_, result_, [&](const auto& drawn) -> Commit {
      Pair<std::vector<ProgramCase>> cases;
      for (const ProgramCase& test : drawn) {
        const auto base = contenders_.base.spelled(test);
        const auto head = contenders_.head.spelled(test);
        if (!base || !head) continue;
        cases.base.push_back(*base);
        cases.head.push_back(*head);
      }
      const Int unspelled = std::ssize(drawn) - std::ssize(cases.head);
      Pair<TriedBatch> tried{runners.base.run(cases.base), runners.head.run(cases.head)};
      return [this, unspelled, cases = std::move(cases), tried = std::move(tried)](Int) {
        const Standing apart{Status::unsupported, "only one release of TOSA allows the program"};
        for (Int i = 0; i < unspelled; ++i) count_case({apart, apart}, {}, result_);
        for (std::size_t i = 0; i < cases.head.size(); ++i) {
          if (tried.base.trials[i] && tried.head.trials[i])
            record({cases.base[i], cases.head[i]}, {*tried.base.trials[i], *tried.head.trials[i]});
        }
        record_joint_failures(tried);
      };
    });
    for (Ledger& ledger : ledgers_) {
      for (Finding& finding : ledger.result.findings) {
        finding.change = ledger.change;
        result_.findings.push_back(std::move(finding));
      }
    }
    put_in_order(result_);
    return result_;
  }

 private:
  int release(Party party) const { return contenders_[party].probed.release; }
  ProgramTriage& triage(Change change) { return ledgers_[static_cast<int>(change)].triage; }

  /// Replaying the known faults takes seconds, so it waits for the first failure of each class.
  ProgramTriage& informed_triage(Change change) {
    if (!std::exchange(ledgers_[static_cast<int>(change)].knows_faults, true)) {
      const Comparison& comparison = *result_.comparison;
      const Side& side = shown_by(change) == Party::base ? comparison.base : comparison.head;
      triage(change).replay_known_faults({side.subject, side.version});
    }
    return triage(change);
  }

  BatchRunner batch_runner(Party party) {
    const auto may_stop = [this, party](const Program& program) {
      return triage(change_at(party)).causes().may_stop_optimizer(program) ||
             (party == Party::head && triage(Change::both).causes().may_stop_optimizer(program));
    };
    return {contenders_[party].runner, may_stop, options_.schedule.time};
  }

  Standing standing_of(Party party, const ProgramCase& test, const Trial& trial) {
    if (const auto reason = triage(change_at(party)).reason_to_refuse(test, trial))
      return {Status::unsupported, without_place(*reason)};
    return {trial.outcome.status, without_place(trial.outcome.reason)};
  }

  /// What `party` makes of a program in either spelling.
  Status status_on(Party party, const ProgramCase& test, const Effort& effort) {
    const std::optional<ProgramCase> own = contenders_[party].spelled(test);
    if (!own) return Status::unsupported;
    return standing_of(party, *own, contenders_[party].runner.run_alone(*own, effort)).status;
  }

  /// For a program on which both sides have failed.
  std::optional<std::string> much_worse(const ProgramCase& test, const Pair<Trial>& trials) const {
    return worsening(program_text(test.program), "f",
                     {{trials.base.verdict(), trials.base.wrong_function},
                      {trials.head.verdict(), trials.head.wrong_function}},
                     contenders_.head.runner.compare_options(test.seed, campaign_effort));
  }

  /// Runs a program in the head's spelling on both sides.
  std::optional<std::string> much_worse_alone(const ProgramCase& test, const Effort& effort) const {
    const std::optional<ProgramCase> of_base = contenders_.base.spelled(test);
    if (!of_base) return std::nullopt;
    const Pair<Trial> trials{contenders_.base.runner.run_alone(*of_base, effort),
                             contenders_.head.runner.run_alone(test, effort)};
    return trials.base.failed() && trials.head.failed() ? much_worse(test, trials) : std::nullopt;
  }

  /// Whether the failure that is being recorded as `change` is one that the base has less gravely.
  bool is_worsening(Change change) const {
    return change == Change::regressed && other_status_ == Status::failed;
  }

  ProgramTriage::Constraint constraint_for(Change change) {
    const Party party = shown_by(change);
    const auto keeps = [this, change, party](const ProgramCase& test, const Effort& effort) {
      const Status status = status_on(other(party), test, effort);
      if (is_worsening(change) && status == Status::failed)
        return much_worse_alone(test, effort).has_value();
      return status == other_status_ || (change != Change::both && status == Status::passed);
    };
    const auto confirms = [this, change, party, keeps](const ProgramCase& test,
                                                       const Effort& effort) {
      if (change == Change::both) return keeps(test, effort);
      const auto play = [&](Int) {
        return Round{status_on(party, test, effort) == Status::failed, !keeps(test, effort)};
      };
      return weigh_reruns(play, optimizer_failures_to_confirm) == Evidence::exclusive;
    };
    const auto amend = [this, change, party](const ProgramCase& test, Finding& finding) {
      if (is_worsening(change)) {
        if (const auto how = much_worse_alone(test, shrinking_effort)) add_detail(finding, *how);
      } else if (change == Change::regressed) {
        explain_other_side(finding, other_status_);
      }
      const std::optional<ProgramCase> theirs = contenders_[other(party)].spelled(test);
      if (!theirs || release(Party::base) == release(Party::head)) return;
      const std::filesystem::path file =
          std::filesystem::path(finding.case_file).replace_extension(name(other(party)) + ".mlir");
      write_file(file, program_text(theirs->program));
      add_detail(finding,
                 fmt::format("as the {} spells it: {}", name(other(party)), file.string()));
    };
    return {keeps, confirms, amend};
  }

  std::optional<Change> class_of(const ProgramCase& test, const Pair<Trial>& trials,
                                 const Pair<Standing>& standings) const {
    if (standings.head.status == Status::failed) {
      const bool shared = standings.base.status == Status::failed && !much_worse(test, trials);
      return shared ? Change::both : Change::regressed;
    }
    const bool fixed =
        standings.base.status == Status::failed && standings.head.status == Status::passed;
    return fixed ? std::optional(Change::fixed) : std::nullopt;
  }

  void record(const Pair<ProgramCase>& test, Pair<Trial> trials) {
    Pair<Standing> standings;
    for (const Party party : parties)
      standings[party] = standing_of(party, test[party], trials[party]);
    std::optional<Change> change = class_of(test.head, trials, standings);
    if (change &&
        !informed_triage(*change).has_group(test[shown_by(*change)], trials[shown_by(*change)])) {
      // A side may have passed for want of inputs, or been taken to hang for want of patience.
      for (const Party party : parties) {
        if (trials[party].failed() && trials[party].verdict() != Verdict::hang) continue;
        trials[party] = contenders_[party].runner.run_alone(
            test[party], {.inputs = shrinking_effort.inputs, .thorough = true});
        standings[party] = standing_of(party, test[party], trials[party]);
      }
      change = class_of(test.head, trials, standings);
    }
    if (change) {
      const Party party = shown_by(*change);
      other_status_ = standings[other(party)].status;
      if (informed_triage(*change).record(test[party], trials[party]).status != Status::failed)
        standings[party] = unsteady();
    }
    count_case(standings, trials.head.ops, result_);
    record_treatment(test, trials, standings);
  }

  /// A program that is no longer rewritten is a lost optimization.
  void record_treatment(const Pair<ProgramCase>& test, const Pair<Trial>& trials,
                        const Pair<Standing>& standings) {
    if (trials.head.ops.empty()) return;
    const auto reception = [&](Party party) {
      const Trial& trial = trials[party];
      return reception_of(standings[party],
                          trial.stopped ? "" : (trial.changed ? "rewritten" : "left as it is"));
    };
    const auto example = [&] {
      const std::string text = program_text(test.head.program);
      const std::filesystem::path file =
          options_.destination.directory / "examples" / ("program-" + short_hash(text) + ".mlir");
      write_file(file, text);
      return Example{join(trials.head.ops, ", "), file};
    };
    record_shift(trials.head.ops.back(), {reception(Party::base), reception(Party::head)}, example,
                 *result_.comparison);
  }

  void record_joint_failures(const Pair<TriedBatch>& tried) {
    for (const Party party : parties) {
      const TrialRunner& theirs = contenders_[other(party)].runner;
      for (const JointFailure& failure : tried[party].joint_failures) {
        const bool shared =
            release(Party::base) == release(Party::head)
                ? theirs.optimizer(options_.timeout).run({failure.text}).failure.has_value()
                : !tried[other(party)].joint_failures.empty();
        if (!shared || party == Party::head)
          triage(shared ? Change::both : change_at(party)).record(failure);
      }
    }
  }

  const CampaignOptions& options_;
  Pair<Contender> contenders_;
  ProgramGenerator generator_;
  Result result_;
  std::deque<Ledger> ledgers_;  ///< In the order of `Change`.
  /// For the failure that is being recorded: how its program has fared on the other side.
  Status other_status_ = Status::passed;
};

}  // namespace

Result diff_drawn_programs(const Pair<std::string>& commands, const CampaignOptions& options) {
  spare_stack_traces();
  return ProgramDiff(commands, options).run();
}

}  // namespace tensorcheck::diff
