#include "properties/programs/campaign.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "properties/engine/journal.h"
#include "properties/programs/composites.h"
#include "properties/programs/triage.h"
#include "support/json.h"

namespace tensorcheck::programs {

template <class Io>
void fields(Io& io, Causes::Pattern& pattern) {
  io("verdict", pattern.verdict);
  io("features", pattern.features);
  io("finding", pattern.finding);
  io("stops", pattern.stops);
}

namespace {

/// What a checkpoint holds beyond the result.
struct Stored {
  Int changed = 0;
  std::vector<Causes::Pattern> patterns;
  Int joint_finding = -1;
};

template <class Io>
void fields(Io& io, Stored& stored) {
  io("changed", stored.changed);
  io("patterns", stored.patterns);
  io("joint_finding", stored.joint_finding);
}

Int gravity(Status status) {
  constexpr std::array order{Status::passed, Status::undetermined, Status::unsupported,
                             Status::failed};
  return std::ranges::find(order, status) - order.begin();
}

class Campaign {
 public:
  Campaign(const Optimizer& optimizer, const Probe& probed, const CampaignOptions& options)
      : options_(&options),
        generator_(options, probed.release),
        runner_(optimizer.command(), options, probed),
        result_{.command = "fuzz",
                .subject = optimizer.command(),
                .seed = options.seed,
                .strict = options.strict},
        triage_(runner_, options, result_) {
    const Identity identity = identity_of(optimizer, options.timeout);
    result_.version = identity.version;
    result_.notes.push_back(fmt::format("programs are in the TOSA of LLVM {}", probed.release));
    triage_.replay_known_faults(identity);
  }

  Result run(Journal* journal) {
    if (journal != nullptr)
      journal->keep({[this] { return saved(); }, [this](const Json& json) { restore(json); }});
    const auto may_stop = [&](const Program& program) {
      return triage_.causes().may_stop_optimizer(program);
    };
    BatchRunner batches(runner_, may_stop, options_->schedule.time);
    run_in_batches(generator_, *options_, result_, journal, [&](std::vector<CompositeCase> cases) {
      return commits_of(run_composites(batches, std::move(cases)));
    });
    const Int total = std::max<Int>(result_.counts.total(), 1);
    result_.notes.push_back(
        fmt::format("the optimizer changed {}% of the programs", 100 * changed_ / total));
    return result_;
  }

 private:
  Json saved() const {
    const ProgramTriage::Memory memory = triage_.memory();
    return encode(Stored{changed_, memory.patterns, memory.joint_finding.value_or(-1)});
  }

  void restore(const Json& json) {
    Stored stored;
    decode(json, stored, "/state");
    changed_ = std::clamp<Int>(stored.changed, 0, result_.counts.total());
    triage_.recall({stored.patterns,
                    stored.joint_finding < 0 ? std::nullopt : std::optional(stored.joint_finding)});
  }

  Commits commits_of(TriedComposites batch) {
    // Cut elsewhere, the batch would not fail jointly in the same way.
    Commits commits{.of_cases = std::vector<Commit>(batch.pieces.size()),
                    .indivisible = !batch.joint_failures.empty()};
    // Backwards, so that the last program that was tried takes the joint failures along.
    for (std::size_t i = batch.pieces.size(); i-- > 0;) {
      if (batch.pieces[i].empty()) continue;
      commits.of_cases[i] = [this, pieces = std::move(batch.pieces[i]),
                             joint = std::exchange(batch.joint_failures, {})](Int) {
        commit(pieces);
        for (const JointFailure& failure : joint) triage_.record(failure);
      };
    }
    return commits;
  }

  /// A program counts once, as the worst of its pieces. For an operator, only those that have it
  /// are looked at.
  void commit(const std::vector<TriedProgram>& pieces) {
    FunctionOutcome worst;
    std::map<std::string, Status> by_operator;
    std::set<std::string> changed_ops;
    std::set<Int> findings;
    bool changed = false;
    for (const auto& [test, trial] : pieces) {
      const FunctionOutcome outcome =
          trial.failed() ? triage_.record(test, trial, findings) : trial.outcome;
      if (gravity(outcome.status) > gravity(worst.status)) worst = outcome;
      for (const std::string& op : trial.ops) {
        Status& status = by_operator.try_emplace(op, Status::passed).first->second;
        status = std::ranges::max(status, outcome.status, {}, gravity);
      }
      changed = changed || trial.changed;
      changed_ops.insert(trial.changed_ops.begin(), trial.changed_ops.end());
    }
    result_.counts.add(worst.status);
    changed_ += changed ? 1 : 0;
    if (worst.status == Status::unsupported || worst.status == Status::undetermined)
      ++result_.not_judged[without_place(worst.reason)];
    for (const auto& [op, status] : by_operator) {
      Coverage& coverage = result_.coverage[op];
      coverage.counts.add(status);
      coverage.changed = coverage.changed.value_or(0) + (changed_ops.contains(op) ? 1 : 0);
    }
  }

  const CampaignOptions* options_;
  ProgramGenerator generator_;
  TrialRunner runner_;
  Result result_;
  ProgramTriage triage_;
  Int changed_ = 0;
};

}  // namespace

Result fuzz_optimizer(const std::string& command, std::optional<int> release,
                      const CampaignOptions& options, Journal* journal) {
  spare_stack_traces();
  const Optimizer optimizer(command, options.timeout, options.assume_finite);
  return Campaign(optimizer, probe(optimizer, release), options).run(journal);
}

}  // namespace tensorcheck::programs
