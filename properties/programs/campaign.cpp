#include "properties/programs/campaign.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "properties/programs/batches.h"
#include "properties/programs/triage.h"

namespace tensorcheck::programs {
namespace {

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

  Result run() {
    const auto may_stop = [&](const Program& program) {
      return triage_.causes().may_stop_optimizer(program);
    };
    BatchRunner batches(runner_, may_stop, options_->schedule.time);
    run_in_batches(generator_, *options_, result_, [&](std::vector<ProgramCase> cases) -> Commit {
      TriedBatch batch = batches.run(cases);
      return
          [this, cases = std::move(cases), batch = std::move(batch)](Int) { commit(cases, batch); };
    });
    const Int total = std::max<Int>(result_.counts.total(), 1);
    result_.notes.push_back(
        fmt::format("the optimizer changed {}% of the programs", 100 * changed_ / total));
    return result_;
  }

 private:
  void commit(const std::vector<ProgramCase>& cases, const TriedBatch& batch) {
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (!batch.trials[i]) continue;
      const Trial& trial = *batch.trials[i];
      const FunctionOutcome outcome =
          trial.failed() ? triage_.record(cases[i], trial) : trial.outcome;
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
    for (const JointFailure& failure : batch.joint_failures) triage_.record(failure);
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
                      const CampaignOptions& options) {
  spare_stack_traces();
  const Optimizer optimizer(command, options.timeout, options.assume_finite);
  return Campaign(optimizer, probe(optimizer, release), options).run();
}

}  // namespace tensorcheck::programs
