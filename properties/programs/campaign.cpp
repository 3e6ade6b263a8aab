#include "properties/programs/campaign.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "properties/campaign/ordered_run.h"
#include "properties/programs/generator.h"
#include "properties/programs/triage.h"

namespace tensorcheck::programs {
namespace {

/// Batches double in size. The small ones bring the first findings early, and the large ones spread
/// the start-up of a process, about 50 ms for mlir-opt.
constexpr Int first_batch = 16;
constexpr Int doublings = 6;

/// How many programs come before batch `number`.
Int batch_start(Int number) {
  const Int grown = std::min(number, doublings);
  return (first_batch << grown) - first_batch + (number - grown) * (first_batch << doublings);
}

/// Places in a batch mean nothing to the reader, and would keep equal reasons apart.
std::string without_place(const std::string& reason) {
  const std::size_t file = reason.find(".mlir:");
  if (file == std::string::npos) return reason;
  const std::size_t start = reason.rfind(' ', file);
  const std::size_t end = std::min(reason.find(' ', file), reason.size());
  return start == std::string::npos ? reason.substr(std::min(end + 1, reason.size()))
                                    : reason.substr(0, start) + reason.substr(end);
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

  Result run() {
    const Schedule& schedule = options_->schedule;
    Schedule batches{.time = schedule.time, .jobs = schedule.jobs};
    if (schedule.cases) {
      own_cases_ = (*schedule.cases - schedule.shard.index + schedule.shard.count - 1) /
                   schedule.shard.count;
      const Int full = *own_cases_ / (first_batch << doublings);
      batches.cases = full + doublings + 1;
    }
    start_ = Clock::now();
    run_in_order(batches, result_, [&](Int number, Int) -> Commit {
      return [this, batch = try_batch(number)](Int) { commit(batch); };
    });
    const Int total = std::max<Int>(result_.counts.total(), 1);
    result_.notes.push_back(
        fmt::format("the optimizer changed {}% of the programs", 100 * changed_ / total));
    return result_;
  }

 private:
  struct Tried {
    Int position = 0;
    Trial trial;
    ProgramCase failed;
  };
  struct Batch {
    std::vector<Tried> trials;
    std::vector<JointFailure> joint_failures;
  };
  /// Programs that are sent together, with their positions in the campaign.
  struct Group {
    std::vector<ProgramCase> cases;
    List positions;
  };

  bool time_is_up() const {
    return options_->schedule.time && Clock::now() - start_ > *options_->schedule.time;
  }

  /// Returns how many of them stopped the optimizer.
  Int try_group(const Group& group, Int begin, Int count, Batch& batch) const {
    Int stopped = 0;
    const auto report = [&](Int i, Trial trial) {
      const bool slow = trial.stopped;
      stopped += slow ? 1 : 0;
      const ProgramCase& test = group.cases[begin + i];
      Tried& tried = batch.trials.emplace_back(Tried{group.positions[begin + i], std::move(trial)});
      if (tried.trial.failed()) tried.failed = test;
      return !slow || !time_is_up();
    };
    for (JointFailure& failure :
         runner_.run(std::span(group.cases).subspan(begin, count), campaign_effort, report))
      batch.joint_failures.push_back(std::move(failure));
    return stopped;
  }

  /// Programs that are likely to stop the optimizer go apart. That changes no outcome, but saves
  /// the calls that would split the batch.
  Batch try_batch(Int number) {
    Group plain;
    Group suspects;
    const Shard& shard = options_->schedule.shard;
    const Int end = std::min(batch_start(number + 1), own_cases_.value_or(batch_start(number + 1)));
    for (Int position = batch_start(number); position < end; ++position) {
      const Int index = position * shard.count + shard.index;
      constexpr std::uint64_t input_seeds = 100000;
      ProgramCase drawn{generator_.draw(options_->seed, index),
                        mix(options_->seed, index) % input_seeds};
      Group& group = triage_.causes().may_stop_optimizer(drawn.program) ? suspects : plain;
      group.cases.push_back(std::move(drawn));
      group.positions.push_back(position);
    }
    Batch batch;
    try_group(plain, 0, std::ssize(plain.cases), batch);
    for (Int begin = 0, count = 0; begin < std::ssize(suspects.cases) && !time_is_up();
         begin += count) {
      // So many that about every other call succeeds.
      count = std::clamp<Int>(suspected_ / (2 * convicted_), 1, std::ssize(suspects.cases) - begin);
      convicted_ += try_group(suspects, begin, count, batch);
      suspected_ += count;
    }
    std::ranges::sort(batch.trials, {}, &Tried::position);
    return batch;
  }

  void commit(const Batch& batch) {
    for (const auto& [position, trial, failed] : batch.trials) {
      const FunctionOutcome outcome =
          trial.failed() ? triage_.record(failed, trial) : trial.outcome;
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
  std::optional<Int> own_cases_;
  Clock::time_point start_;
  Int changed_ = 0;
  std::atomic<Int> suspected_ = 1;
  std::atomic<Int> convicted_ = 1;
};

}  // namespace

Result fuzz_optimizer(const std::string& command, std::optional<int> release,
                      const CampaignOptions& options) {
  // An LLVM tool that crashes spends most of its time on naming the frames of its stack.
  setenv("LLVM_DISABLE_SYMBOLIZATION", "1", 0);
  const Optimizer optimizer(command, options.timeout, options.assume_finite);
  return Campaign(optimizer, probe(optimizer, release), options).run();
}

}  // namespace tensorcheck::programs
