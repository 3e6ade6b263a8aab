#include "properties/rewrites/campaign.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "properties/engine/shrink.h"
#include "properties/rewrites/source.h"
#include "properties/verify/fault_evidence.h"
#include "support/files.h"
#include "support/json.h"
#include "support/text.h"

namespace tensorcheck::rewrites {
namespace {

/// Programs in one call of the optimizer, which spreads the start-up of its process.
constexpr Int batch_size = 32;

std::string with_passes(const std::string& command, const std::vector<Pattern>& patterns) {
  if (command != "builtin") return command;
  std::string flags = command;
  std::set<PassKind> seen;
  for (const Pattern& pattern : patterns) {
    if (seen.insert(pattern.pass).second) flags += " --" + name(pattern.pass);
  }
  return flags;
}

/// Leaves those that some pass of a built-in optimizer is for, if there are any.
void keep_patterns_for(const Optimizer& optimizer, std::vector<Pattern>& patterns) {
  if (optimizer.builtin() == nullptr) return;
  const auto is_idle = [&](const Pattern& pattern) {
    return std::ranges::count(optimizer.builtin()->passes, pattern.pass, &ConfiguredPass::kind) ==
           0;
  };
  if (!std::ranges::all_of(patterns, is_idle)) std::erase_if(patterns, is_idle);
}

struct Tally {
  Int drawn = 0;
  Int missed = 0;
  Int changed = 0;
};

/// What a campaign knows beyond its result, and a checkpoint holds.
struct Memory {
  std::map<std::string, Int> fired;
  std::map<std::string, Tally> tallies;  ///< By pass.
  std::map<std::string, Int> groups;     ///< The finding for each pattern and near miss.
};

template <class Io>
void fields(Io& io, Tally& tally) {
  io("drawn", tally.drawn);
  io("missed", tally.missed);
  io("changed", tally.changed);
}

template <class Io>
void fields(Io& io, Memory& memory) {
  io("fired", memory.fired);
  io("tallies", memory.tallies);
  io("groups", memory.groups);
}

/// The programs of a dialect's patterns on one optimizer.
class RewriteTester : public Tester<RewriteCase> {
 public:
  /// Known faults are filed under the `command` as it was typed.
  RewriteTester(const std::string& command, const Optimizer& optimizer,
                const std::vector<Pattern>& patterns, std::string dialect, std::string backend,
                Ledger& ledger)
      : ledger_(ledger),
        options_(&ledger.options()),
        dialect_(std::move(dialect)),
        backend_(std::move(backend)),
        patterns_(patterns),
        optimizer_(optimizer),
        runners_(options_->schedule.jobs),
        evidence_(options_->known_faults, command, &optimizer) {}

  Int batch_end(Int position) const override { return (position / batch_size + 1) * batch_size; }

  Commits test(std::vector<RewriteCase> cases, Int job) override {
    RuleCounts fired;
    const auto trials = runner(job).run(cases, fired);
    // What follows a hang in a batch is not tried, so a resumed run must cut the same batches.
    Commits commits{.indivisible = true};
    for (std::size_t i = 0; i < cases.size(); ++i) {
      commits.of_cases.emplace_back([this, one = cases[i], trial = trials[i],
                                     rules = std::exchange(fired, {})](Int committing_job) {
        for (const auto& [rule, count] : rules) memory_.fired[std::string(rule)] += count;
        commit(one, trial, committing_job);
      });
    }
    return commits;
  }

  Json saved_state() const override { return encode(memory_); }

  void restore(const Json& json) override {
    decode(json, memory_, "/state");
    for (const auto& [origin, group] : memory_.groups) ledger_.add_cause({origin}, group);
  }

  void conclude() override {
    std::vector<std::string>& notes = ledger_.result().notes;
    notes.push_back("compared on the reference" +
                    (backend_ == "reference" ? "" : " and on " + backend_));
    for (const PassKind pass : every<PassKind>()) {
      const auto pattern = std::ranges::find(patterns_, pass, &Pattern::pass);
      if (pattern == patterns_.end() || !memory_.tallies.contains(name(pass))) continue;
      const Tally& tally = memory_.tallies[name(pass)];
      const bool finite = pattern->assumes_finite;
      notes.push_back(fmt::format("drawn for {}: {} programs, {} of them near misses; {} changed{}",
                                  name(pass), tally.drawn, tally.missed, tally.changed,
                                  finite ? "; judged on finite values" : ""));
    }
    if (optimizer_.builtin() == nullptr) return;
    for (const RuleInfo& rule : all_rules(dialect_)) {
      if (memory_.tallies.contains(name(rule.pass)) &&
          !memory_.fired.contains(std::string(rule.name))) {
        notes.push_back(fmt::format("the rule {} never fired", rule.name));
      }
    }
  }

 private:
  RewriteRunner& runner(Int job) {
    if (!runners_[job]) runners_[job].emplace(optimizer_, backend_, *options_);
    return *runners_[job];
  }

  void commit(const RewriteCase& one, const RewriteTrial& trial, Int job) {
    const std::string missed = one.written().missed();
    Tally& tally = memory_.tallies[name(one.pattern->pass)];
    ++tally.drawn;
    tally.missed += missed.empty() ? 0 : 1;
    tally.changed += trial.changed ? 1 : 0;
    OperatorUses uses;
    for (const std::string& op : trial.ops) uses[op].changed = trial.changed;
    // A place in a batch means nothing to the reader.
    const std::string& reason = trial.outcome.reason;
    const bool placed = matches("before.mlir:*|after.mlir:*", reason);
    ledger_.count({trial.outcome.status, reason.substr(placed ? reason.find(' ') + 1 : 0)}, uses);
    if (trial.outcome.status != Status::failed) return;

    // Only the first failure of a pattern and a near miss is shrunk.
    const Finding& failure = trial.outcome.finding;
    const std::string fault = fault_behind(one, failure, runner(job));
    const Cause origin{fmt::format("{} {} {} {}{}", one.pattern - patterns_.data(), missed,
                                   name(failure.verdict), failure.implementation, fault)};
    std::optional<Int> group = ledger_.group_of(origin);
    if (!group) {
      group = memory_.groups[origin.kind] =
          group_for(shrunk(one, trial, fault, runner(job)), fault);
      ledger_.add_cause(origin, *group);
    }
    ledger_.charge(*group);
    if (std::optional<FaultDraft>& draft = ledger_.finding(*group).excuse.draft)
      draft->widen(evidence_.draft_for({}, failure));
  }

  /// The id of the known fault that a failure is, or "".
  std::string fault_behind(const RewriteCase& one, Finding finding, RewriteRunner& runner) {
    const FunctionWriter writer = one.written();
    if (!writer.missed().empty()) finding.features.push_back("misses-" + writer.missed());
    if (!evidence_.suspects(finding)) return "";
    const std::string text = writer.function("main");
    const bool wrong = finding.verdict == Verdict::wrong;
    return evidence_.fault_behind({"main", text, wrong ? optimizer_.run({text}).text : ""}, finding,
                                  std::bind_front(&RewriteRunner::judge, &runner, one));
  }

  Int group_for(Finding finding, const std::string& fault) {
    finding.excuse.known_fault = fault;
    if (finding.known()) finding.excuse.draft.reset();
    const std::optional<Int> group = ledger_.group_of(finding);
    return group ? *group : ledger_.open_group(std::move(finding));
  }

  Finding shrunk(RewriteCase one, RewriteTrial trial, const std::string& fault,
                 RewriteRunner& runner) {
    const Finding first = trial.outcome.finding;
    const std::function fails = [&](const Choices& choices) {
      const RewriteCase candidate{one.pattern, choices, one.seed};
      RuleCounts fired;
      RewriteTrial again = runner.run({&candidate, 1}, fired)[0];
      const Finding& finding = again.outcome.finding;
      if (again.outcome.status != Status::failed || finding.verdict != first.verdict ||
          finding.implementation != first.implementation) {
        return false;
      }
      // Shrinking must not slip from a new fault into a known one, which would hide it.
      if (fault.empty() && !fault_behind(candidate, finding, runner).empty()) return false;
      trial = std::move(again);
      return true;
    };
    if (fails(one.choices)) {
      one.choices =
          shrink(one.choices, simpler_choices, fails, ledger_.shrink_time(shrinking_overtime));
    } else {
      trial.outcome.finding.detail += "\nit failed among other programs, but passes alone";
    }
    return saved(one, trial, runner.compare_options(one));
  }

  Finding saved(const RewriteCase& one, const RewriteTrial& trial, const CompareOptions& compare) {
    const FunctionWriter writer = one.written();
    const std::string text = writer.function("main");
    Finding finding = trial.outcome.finding;
    const auto directory = options_->destination.directory / (dialect_ + "-" + short_hash(text));
    ledger_.try_writing([&] {
      write_file(directory / "before.mlir", text);
      if (!trial.output.empty()) write_file(directory / "after.mlir", trial.output);
    });
    finding.function.clear();
    finding.shown.description = text + finding.shown.description;
    if (!writer.missed().empty()) finding.features.push_back("misses-" + writer.missed());
    finding.shown.case_file = (directory / "before.mlir").string();
    const std::string program = shell_quote(invoked_program());
    const std::string file = shell_quote(as_operand(finding.shown.case_file));
    const std::string optimizer = shell_quote(optimizer_.command());
    finding.shown.replay =
        finding.implementation.empty()
            ? fmt::format("{} verify {} --optimizer {} --seed {}{}{}", program, file, optimizer,
                          one.seed, compare.assume_finite ? " --assume-finite" : "",
                          narrowing_flag(options_->narrows_to))
            : fmt::format("{} run {} --backend {} --check --seed {}", program, file,
                          shell_quote(backend_), one.seed);
    finding.excuse.draft = evidence_.draft_for({"main", text, trial.output}, finding);
    return finding;
  }

  Ledger& ledger_;
  const CampaignOptions* options_;
  std::string dialect_;
  std::string backend_;
  const std::vector<Pattern>& patterns_;
  const Optimizer& optimizer_;
  std::vector<std::optional<RewriteRunner>> runners_;  ///< One for each job.
  FunctionEvidence evidence_;
  Memory memory_;
};

}  // namespace

Result fuzz_rewrites(const std::string& command, const std::string& dialect,
                     const std::string& backend, const CampaignOptions& options) {
  std::vector<Pattern> patterns = patterns_of(dialect);
  const Optimizer optimizer(with_passes(command, patterns), options.timeout, options.assume_finite);
  if (!options.dtypes.empty()) throw InputError("--dtype applies to TOSA programs only");
  if (const OptimizerRun plain = optimizer.run({"func.func @f() {\n  return\n}\n"});
      plain.failure) {
    throw InputError(fmt::format("the optimizer '{}' fails on a function without operators: {}",
                                 command, plain.detail));
  }
  keep_patterns_for(optimizer, patterns);
  Ledger ledger(options, {.command = "fuzz", .subject = optimizer.command()}, cause_by_operators);
  RewriteTester tester(command, optimizer, patterns, dialect, backend, ledger);
  return run_campaign(drawn_rewrites(patterns, dialect, options), tester, ledger);
}

}  // namespace tensorcheck::rewrites
