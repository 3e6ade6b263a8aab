#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "properties/diff/programs/optimizers.h"
#include "properties/diff/programs/programs.h"
#include "properties/diff/programs/worsening.h"
#include "properties/diff/reruns.h"
#include "properties/programs/blame.h"
#include "properties/programs/printer.h"
#include "properties/programs/tosa/dialect.h"
#include "properties/programs/triage.h"
#include "support/json.h"
#include "support/text.h"

namespace tensorcheck::diff {
namespace {

using namespace programs;

/// Of a campaign's time, what shrinking one finding may take unless it is a regression.
constexpr double share_for_a_finding = 1.0 / 60;
constexpr Seconds least_for_a_finding{2};

void move_to_release(Program& program, int release) {
  program.release = release;
  for (Step& step : program.steps) {
    for (Program& region : step.regions) move_to_release(region, release);
  }
}

/// One of the two optimizers.
struct Contender {
  Contender(const std::string& command, const CampaignOptions& options)
      : probed(probe(programs::tosa::dialect(), {command, options.timeout, options.assume_finite},
                     std::nullopt)),
        runner(command, options, probed) {}

  /// Nothing if the TOSA of its release does not allow the program.
  std::optional<ProgramCase> spelled(ProgramCase test) const {
    if (test.program.release == probed.release) return test;
    move_to_release(test.program, probed.release);
    if (!infer(test.program)) return std::nullopt;
    return test;
  }

  Probe probed;
  TrialRunner runner;
};

/// The side whose failure a finding shows.
Side shown_by(Change change) { return change == Change::fixed ? Side::base : Side::head; }

/// Drawn programs on two optimizers.
class ProgramPairTester : public Tester<ProgramCase> {
 public:
  ProgramPairTester(const Pair<Contender>& contenders, Ledger& ledger)
      : options_(ledger.options()),
        ledger_(ledger),
        contenders_(contenders),
        batches_{batch_runner(Side::base), batch_runner(Side::head)} {
    for (const Change change : every<Change>())
      triages_.emplace_back(contenders_[shown_by(change)].runner, ledger, constraint_for(change));
  }

  Int batch_end(Int position) const override { return end_of_doubling_batch(position, 16, 1024); }

  Commits test(std::vector<ProgramCase> drawn, Int) override {
    Commits commits{std::vector<Commit>(drawn.size(), [this](Int) {
      const Standing apart{Status::unsupported, "only one release of TOSA allows the program"};
      ledger_.count(apart, apart, {});
    })};
    Pair<std::vector<ProgramCase>> cases;
    std::vector<Commit*> commit_of;
    for (std::size_t i = 0; i < drawn.size(); ++i) {
      std::optional<ProgramCase> base = contenders_.base.spelled(drawn[i]);
      std::optional<ProgramCase> head = contenders_.head.spelled(drawn[i]);
      if (!base || !head) continue;
      cases.base.push_back(*std::move(base));
      cases.head.push_back(*std::move(head));
      commit_of.push_back(&commits.of_cases[i]);
    }
    Pair<TriedBatch> tried{batches_.base.run(cases.base), batches_.head.run(cases.head)};
    for (std::size_t i = 0; i < commit_of.size(); ++i) {
      *commit_of[i] = nullptr;
      if (!tried.base.trials[i] || !tried.head.trials[i]) continue;
      *commit_of[i] =
          [this, test = Pair<ProgramCase>{std::move(cases.base[i]), std::move(cases.head[i])},
           trials = Pair<Trial>{*std::move(tried.base.trials[i]),
                                *std::move(tried.head.trials[i])}](Int) { record(test, trials); };
    }
    const JointFailures joint{tried.base.joint_failures, tried.head.joint_failures};
    if (!joint.base.empty() || !joint.head.empty())
      add_joint_commit(commits, [this, joint] { record_joint_failures(joint); });
    return commits;
  }

  Json saved_state() const override {
    Patterns patterns;
    for (const Change change : every<Change>())
      patterns[name(change)] = triages_[static_cast<int>(change)].causes().patterns();
    return encode(patterns);
  }

  void restore(const Json& json) override {
    Patterns patterns;
    decode(json, patterns, "/state");
    for (const Change change : every<Change>()) {
      for (const Causes::Pattern& pattern : patterns[name(change)]) triage(change).learn(pattern);
    }
  }

  void conclude() override { put_in_order(ledger_.result()); }

 private:
  using JointFailures = Pair<std::vector<JointFailure>>;
  using Patterns = std::map<std::string, std::vector<Causes::Pattern>>;  ///< By change.

  int release(Side side) const { return contenders_[side].probed.release; }
  ProgramTriage& triage(Change change) { return triages_[static_cast<int>(change)]; }

  /// Replaying the known faults takes seconds, so it waits for the first failure of each class.
  ProgramTriage& informed_triage(Change change) {
    if (informed_.insert(change).second) {
      const Comparison& comparison = *ledger_.result().comparison;
      const ComparedSubject& subject =
          shown_by(change) == Side::base ? comparison.base : comparison.head;
      triage(change).replay_known_faults({subject.subject, subject.version});
    }
    return triage(change);
  }

  BatchRunner batch_runner(Side side) {
    const auto may_stop = [this, side](const Program& program) {
      return triage(change_at(side)).causes().may_stop_optimizer(program) ||
             (side == Side::head && triage(Change::both).causes().may_stop_optimizer(program));
    };
    return {contenders_[side].runner, may_stop, ledger_};
  }

  Standing standing_of(Side side, const ProgramCase& test, const Trial& trial) {
    if (const auto reason = reason_to_refuse(contenders_[side].runner, test, trial))
      return {Status::unsupported, without_place(*reason)};
    return {trial.outcome.status, without_place(trial.outcome.reason), trial.outcome.proved};
  }

  /// What `side` makes of a program in either spelling.
  Status status_on(Side side, const ProgramCase& test, const Effort& effort) {
    const std::optional<ProgramCase> own = contenders_[side].spelled(test);
    if (!own) return Status::unsupported;
    return standing_of(side, *own, contenders_[side].runner.run_alone(*own, effort)).status;
  }

  /// For a program on which both sides have failed.
  std::optional<std::string> much_worse(const ProgramCase& test, const Pair<Trial>& trials) const {
    return worsening(program_text(test.program), "f",
                     {{trials.base.verdict(), trials.base.wrong_function},
                      {trials.head.verdict(), trials.head.wrong_function}},
                     contenders_.head.runner.compare_options(test, campaign_effort));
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
    const Side side = shown_by(change);
    const auto keeps = [this, change, side](const ProgramCase& test, const Effort& effort) {
      const Status status = status_on(other(side), test, effort);
      if (is_worsening(change) && status == Status::failed)
        return much_worse_alone(test, effort).has_value();
      return status == other_status_ || (change != Change::both && status == Status::passed);
    };
    const auto confirms = [this, change, side, keeps](const ProgramCase& test,
                                                      const Effort& effort) {
      if (change == Change::both) return keeps(test, effort);
      const auto play = [&](Int) {
        return Round{status_on(side, test, effort) == Status::failed, !keeps(test, effort)};
      };
      return weigh_reruns(play, optimizer_failures_to_confirm) == Evidence::exclusive;
    };
    const auto amend = [this, change, side](const ProgramCase& test, Finding& finding) {
      if (is_worsening(change)) {
        if (const auto how = much_worse_alone(test, shrinking_effort)) add_detail(finding, *how);
      } else if (change == Change::regressed) {
        explain_other_side(finding, other_status_);
      }
      const std::optional<ProgramCase> theirs = contenders_[other(side)].spelled(test);
      if (!theirs || release(Side::base) == release(Side::head)) return;
      const std::filesystem::path file = std::filesystem::path(finding.shown.case_file)
                                             .replace_extension(name(other(side)) + ".mlir");
      ledger_.save(file, program_text(theirs->program));
      add_detail(finding, fmt::format("as the {} spells it: {}", name(other(side)), file.string()));
    };
    Seconds shrink_time = options_.shrink_time;
    if (change != Change::regressed && options_.schedule.time) {
      shrink_time = std::min(shrink_time, std::max(least_for_a_finding,
                                                   *options_.schedule.time * share_for_a_finding));
    }
    return {change, shrink_time, keeps, confirms, amend};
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
    for (const Side side : both_sides)
      standings[side] = standing_of(side, test[side], trials[side]);
    std::optional<Change> change = class_of(test.head, trials, standings);
    if (change &&
        !informed_triage(*change).has_group(test[shown_by(*change)], trials[shown_by(*change)])) {
      // A side may have passed for want of inputs, or been taken to hang for want of patience.
      for (const Side side : both_sides) {
        if (trials[side].failed() && trials[side].verdict() != Verdict::hang) continue;
        trials[side] = contenders_[side].runner.run_alone(
            test[side], {.inputs = shrinking_effort.inputs, .thorough = true});
        standings[side] = standing_of(side, test[side], trials[side]);
      }
      change = class_of(test.head, trials, standings);
    }
    if (change) {
      const Side side = shown_by(*change);
      other_status_ = standings[other(side)].status;
      if (informed_triage(*change).record(test[side], trials[side]).status != Status::failed)
        standings[side] = unsteady();
    }
    OperatorUses uses;
    for (const std::string& op : trials.head.ops) uses.try_emplace(op);
    ledger_.count(standings.base, standings.head, uses);
    record_treatment(test, trials, standings);
  }

  /// A program that is no longer rewritten is a lost optimization.
  void record_treatment(const Pair<ProgramCase>& test, const Pair<Trial>& trials,
                        const Pair<Standing>& standings) {
    if (trials.head.ops.empty()) return;
    const auto handling = [&](Side side) {
      const Trial& trial = trials[side];
      return handling_of(standings[side],
                         trial.stopped ? "" : (trial.changed ? "rewritten" : "left as it is"));
    };
    const auto example = [&] {
      const std::string text = program_text(test.head.program);
      const std::filesystem::path file =
          options_.destination.directory / "examples" / ("program-" + short_hash(text) + ".mlir");
      ledger_.save(file, text);
      return Example{join(trials.head.ops, ", "), file};
    };
    record_shift(trials.head.ops.back(), {handling(Side::base), handling(Side::head)}, example,
                 *ledger_.result().comparison);
  }

  void record_joint_failures(const JointFailures& joint) {
    for (const Side side : both_sides) {
      const TrialRunner& theirs = contenders_[other(side)].runner;
      for (const JointFailure& failure : joint[side]) {
        const bool shared =
            release(Side::base) == release(Side::head)
                ? theirs.optimizer(options_.timeout).run({failure.text}).failure.has_value()
                : !joint[other(side)].empty();
        if (!shared || side == Side::head)
          triage(shared ? Change::both : change_at(side)).record(failure);
      }
    }
  }

  const CampaignOptions& options_;
  Ledger& ledger_;
  const Pair<Contender>& contenders_;
  Pair<BatchRunner> batches_;
  std::deque<ProgramTriage> triages_;  ///< In the order of `Change`.
  std::set<Change> informed_;
  /// For the failure that is being recorded: how its program has fared on the other side.
  Status other_status_ = Status::passed;
};

}  // namespace

Result diff_drawn_programs(const Pair<std::string>& commands, const CampaignOptions& options) {
  spare_stack_traces();
  const Pair<Contender> contenders{{commands.base, options}, {commands.head, options}};
  const Pair<int> releases{contenders.base.probed.release, contenders.head.probed.release};
  const ProgramGenerator generator(programs::tosa::dialect(), options,
                                   std::min(releases.base, releases.head));
  Ledger ledger(options, result_for(commands, options), program_cause);
  ledger.result().notes.push_back(
      fmt::format("programs are in the TOSA of LLVM {} for the base, and of LLVM {} for the head",
                  releases.base, releases.head));
  ProgramPairTester tester(contenders, ledger);
  return run_campaign(programs_of_one_site(generator, options.seed), tester, ledger);
}

}  // namespace tensorcheck::diff
