#include "properties/rewrites/campaign.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "properties/engine/batched_run.h"
#include "properties/engine/draw.h"
#include "properties/engine/journal.h"
#include "properties/engine/shrink.h"
#include "properties/rewrites/trial.h"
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

struct Tally {
  Int drawn = 0;
  Int missed = 0;
  Int changed = 0;
};

/// What a campaign knows beyond its result, and a checkpoint holds.
struct Memory {
  std::map<std::string, Int> fired;
  std::map<std::string, Tally> tallies;       ///< By pass.
  std::map<std::string, std::size_t> groups;  ///< Positions among the findings.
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

class Campaign {
 public:
  Campaign(const std::string& command, const std::string& dialect, const std::string& backend,
           const CampaignOptions& options)
      : options_(&options),
        dialect_(dialect),
        backend_(backend),
        patterns_(patterns_of(dialect)),
        optimizer_(with_passes(command, patterns_), options.timeout, options.assume_finite),
        runners_(options.schedule.jobs),
        evidence_(options.known_faults, command, &optimizer_),
        result_{.command = "fuzz",
                .subject = optimizer_.command(),
                .seed = options.seed,
                .strict = options.strict} {
    if (!options.dtypes.empty()) throw InputError("--dtype applies to TOSA programs only");
    const OptimizerRun plain = optimizer_.run({"func.func @f() {\n  return\n}\n"});
    if (plain.failure) {
      throw InputError(fmt::format("the optimizer '{}' fails on a function without operators: {}",
                                   command, plain.detail));
    }
    keep_patterns_of_builtin_passes();
    for (const std::string& op : options.ops) draw_case(0, {op});
  }

  Result run(Journal* journal) {
    if (journal != nullptr)
      journal->keep(
          {[this] { return encode(memory_); }, [this](const Json& json) { restore(json); }});
    const auto batch_end = [](Int position) { return (position / batch_size + 1) * batch_size; };
    run_batched(options_->schedule, result_, journal, batch_end,
                [this](const std::vector<Int>& numbers, Int job) { return work(numbers, job); });
    add_notes();
    return result_;
  }

 private:
  Commits work(const std::vector<Int>& numbers, Int job) {
    std::vector<RewriteCase> cases;
    cases.reserve(numbers.size());
    for (const Int number : numbers) cases.push_back(draw_case(number, options_->ops));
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

  void restore(const Json& json) {
    decode(json, memory_, "/state");
    for (const auto& [group, position] : memory_.groups) {
      if (position >= result_.findings.size())
        throw InputError(fmt::format("/state: there is no finding {}", position));
    }
  }

  void keep_patterns_of_builtin_passes() {
    if (optimizer_.builtin() == nullptr) return;
    const auto is_idle = [&](const Pattern& pattern) {
      return std::ranges::count(optimizer_.builtin()->passes, pattern.pass,
                                &ConfiguredPass::kind) == 0;
    };
    if (!std::ranges::all_of(patterns_, is_idle)) std::erase_if(patterns_, is_idle);
  }

  RewriteRunner& runner(Int job) {
    if (!runners_[job]) runners_[job].emplace(optimizer_, backend_, *options_);
    return *runners_[job];
  }

  bool has_one_of(const std::vector<std::string>& ops, const std::string& text) const {
    return ops.empty() || std::ranges::any_of(ops, [&](const std::string& op) {
             const std::string whole = op.find('.') == std::string::npos ? dialect_ + "." + op : op;
             return text.find(whole + "\"") != std::string::npos ||
                    text.find(whole + " ") != std::string::npos;
           });
  }

  /// Throws InputError when no program has any of `ops`.
  RewriteCase draw_case(Int index, const std::vector<std::string>& ops) const {
    constexpr Int attempts = 5000;
    constexpr std::uint64_t input_seeds = 100000;
    RewriteCase drawn{.seed = mix(options_->seed, index) % input_seeds};
    bool found = false;
    draw::draw_case(options_->seed, index, [&] {
      for (Int attempt = 0; attempt < attempts && !found; ++attempt) {
        drawn.pattern = &patterns_[(index + attempt) % patterns_.size()];
        FunctionWriter writer;
        drawn.pattern->draw(writer);
        drawn.choices = writer.choices();
        found = has_one_of(ops, writer.function("main"));
      }
    });
    if (!found) throw InputError("--op: no drawn program has " + join(ops, " or "));
    return drawn;
  }

  void commit(const RewriteCase& one, const RewriteTrial& trial, Int job) {
    const Status status = trial.outcome.status;
    const std::string missed = one.written().missed();
    result_.counts.add(status);
    Tally& tally = memory_.tallies[name(one.pattern->pass)];
    ++tally.drawn;
    tally.missed += missed.empty() ? 0 : 1;
    tally.changed += trial.changed ? 1 : 0;
    for (const std::string& op : std::set(trial.ops.begin(), trial.ops.end())) {
      Coverage& coverage = result_.coverage[op];
      coverage.counts.add(status);
      coverage.changed = coverage.changed.value_or(0) + (trial.changed ? 1 : 0);
    }
    if (status == Status::passed) return;
    if (status != Status::failed) {
      // A place in a batch means nothing to the reader.
      const std::string& reason = trial.outcome.reason;
      const bool placed = matches("before.mlir:*|after.mlir:*", reason);
      ++result_.not_judged[reason.substr(placed ? reason.find(' ') + 1 : 0)];
      return;
    }
    const Finding& finding = trial.outcome.finding;
    const std::string fault = fault_behind(one, finding, runner(job));
    const auto [group, is_new] = memory_.groups.try_emplace(
        fmt::format("{} {} {} {}{}", one.pattern - patterns_.data(), missed, name(finding.verdict),
                    finding.implementation, fault));
    if (is_new) group->second = position_of(shrunk(one, trial, runner(job)), fault);
    Finding& found = result_.findings[group->second];
    ++found.count;
    if (found.draft) found.draft->widen(evidence_.draft_for({}, finding));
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

  /// Failures that shrink to the same operators are one finding.
  std::size_t position_of(Finding finding, const std::string& fault) {
    finding.known_fault = fault;
    if (finding.known()) finding.draft.reset();
    const auto key = [](const Finding& f) {
      return std::tie(f.verdict, f.ops, f.implementation, f.known_fault);
    };
    const auto found = std::ranges::find(result_.findings, key(finding), key);
    if (found != result_.findings.end()) return found - result_.findings.begin();
    finding.count = 0;
    result_.findings.push_back(std::move(finding));
    return result_.findings.size() - 1;
  }

  Finding shrunk(RewriteCase one, RewriteTrial trial, RewriteRunner& runner) {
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
      trial = std::move(again);
      return true;
    };
    if (fails(one.choices)) {
      one.choices = shrink(one.choices, simpler_choices, fails, options_->shrink_time);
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
    try_writing(result_, [&] {
      write_file(directory / "before.mlir", text);
      if (!trial.output.empty()) write_file(directory / "after.mlir", trial.output);
    });
    finding.function.clear();
    finding.description = text + finding.description;
    if (!writer.missed().empty()) finding.features.push_back("misses-" + writer.missed());
    finding.case_file = (directory / "before.mlir").string();
    const std::string program = shell_quote(invoked_program());
    const std::string file = shell_quote(as_operand(finding.case_file));
    const std::string optimizer = shell_quote(optimizer_.command());
    finding.replay =
        finding.implementation.empty()
            ? fmt::format("{} verify {} --optimizer {} --seed {}{}{}", program, file, optimizer,
                          one.seed, compare.assume_finite ? " --assume-finite" : "",
                          narrowing_flag(options_->narrows_to))
            : fmt::format("{} run {} --backend {} --check --seed {}", program, file,
                          shell_quote(backend_), one.seed);
    finding.draft = evidence_.draft_for({"main", text, trial.output}, finding);
    return finding;
  }

  void add_notes() {
    result_.notes.push_back("compared on the reference" +
                            (backend_ == "reference" ? "" : " and on " + backend_));
    for (const PassKind pass : every<PassKind>()) {
      const auto pattern = std::ranges::find(patterns_, pass, &Pattern::pass);
      if (pattern == patterns_.end() || !memory_.tallies.contains(name(pass))) continue;
      const Tally& tally = memory_.tallies[name(pass)];
      const bool finite = pattern->assumes_finite;
      result_.notes.push_back(fmt::format(
          "drawn for {}: {} programs, {} of them near misses; {} changed{}", name(pass),
          tally.drawn, tally.missed, tally.changed, finite ? "; judged on finite values" : ""));
    }
    if (optimizer_.builtin() == nullptr) return;
    for (const RuleInfo& rule : all_rules(dialect_)) {
      if (memory_.tallies.contains(name(rule.pass)) &&
          !memory_.fired.contains(std::string(rule.name))) {
        result_.notes.push_back(fmt::format("the rule {} never fired", rule.name));
      }
    }
  }

  const CampaignOptions* options_;
  std::string dialect_;
  std::string backend_;
  std::vector<Pattern> patterns_;
  Optimizer optimizer_;
  std::vector<std::optional<RewriteRunner>> runners_;  ///< One for each job.
  FunctionEvidence evidence_;
  Result result_;
  Memory memory_;
};

}  // namespace

Result fuzz_rewrites(const std::string& command, const std::string& dialect,
                     const std::string& backend, const CampaignOptions& options, Journal* journal) {
  return Campaign(command, dialect, backend, options).run(journal);
}

}  // namespace tensorcheck::rewrites
