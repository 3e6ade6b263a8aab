#include "properties/programs/campaign.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "properties/campaign/journal.h"
#include "properties/programs/batches.h"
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
    run_in_batches(generator_, *options_, result_, journal, [&](std::vector<ProgramCase> cases) {
      TriedBatch batch = batches.run(cases);
      return commits_of(std::move(cases), std::move(batch));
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

  Commits commits_of(std::vector<ProgramCase> cases, TriedBatch batch) {
    // Cut elsewhere, the batch would not fail jointly in the same way.
    Commits commits{.of_cases = std::vector<Commit>(cases.size()),
                    .indivisible = !batch.joint_failures.empty()};
    // Backwards, so that the last program that was tried takes the joint failures along.
    for (std::size_t i = cases.size(); i-- > 0;) {
      if (!batch.trials[i]) continue;
      commits.of_cases[i] = [this, test = std::move(cases[i]), trial = *std::move(batch.trials[i]),
                             joint = std::exchange(batch.joint_failures, {})](Int) {
        commit(test, trial);
        for (const JointFailure& failure : joint) triage_.record(failure);
      };
    }
    return commits;
  }

  void commit(const ProgramCase& test, const Trial& trial) {
    const FunctionOutcome outcome = trial.failed() ? triage_.record(test, trial) : trial.outcome;
    result_.counts.add(outcome.status);
    changed_ += trial.changed ? 1 : 0;
    if (outcome.status == Status::unsupported || outcome.status == Status::undetermined)
      ++result_.not_judged[without_place(outcome.reason)];
    for (const std::string& op : std::set(trial.ops.begin(), trial.ops.end())) {
      Coverage& coverage = result_.coverage[op];
      coverage.counts.add(outcome.status);
      coverage.changed = coverage.changed.value_or(0) + (trial.changed ? 1 : 0);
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
