#include "properties/programs/batches.h"

#include <algorithm>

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

}  // namespace

void run_in_batches(const ProgramGenerator& generator, const CampaignOptions& options,
                    Result& result, const std::function<Commit(std::vector<ProgramCase>)>& work) {
  const Schedule& schedule = options.schedule;
  const Shard& shard = schedule.shard;
  Schedule batches{.time = schedule.time, .jobs = schedule.jobs};
  std::optional<Int> own_cases;
  if (schedule.cases) {
    own_cases = (*schedule.cases - shard.index + shard.count - 1) / shard.count;
    batches.cases = *own_cases / (first_batch << doublings) + doublings + 1;
  }
  run_in_order(batches, result, [&](Int number, Int) {
    std::vector<ProgramCase> cases;
    const Int end = std::min(batch_start(number + 1), own_cases.value_or(batch_start(number + 1)));
    for (Int position = batch_start(number); position < end; ++position) {
      const Int index = position * shard.count + shard.index;
      constexpr std::uint64_t input_seeds = 100000;
      cases.push_back(
          {generator.draw(options.seed, index), mix(options.seed, index) % input_seeds});
    }
    return work(std::move(cases));
  });
}

BatchRunner::BatchRunner(const TrialRunner& runner,
                         std::function<bool(const Program&)> may_stop_optimizer,
                         std::optional<Seconds> time)
    : runner_(&runner), may_stop_optimizer_(std::move(may_stop_optimizer)), time_(time) {}

Int BatchRunner::run_together(const std::vector<ProgramCase>& cases, std::span<const Int> positions,
                              TriedBatch& batch) const {
  std::vector<ProgramCase> sent;
  for (const Int position : positions) sent.push_back(cases[position]);
  Int stopped = 0;
  const auto report = [&](Int i, Trial trial) {
    const bool slow = trial.stopped;
    stopped += slow ? 1 : 0;
    batch.trials[positions[i]] = std::move(trial);
    return !slow || !time_is_up();
  };
  for (JointFailure& failure : runner_->run(sent, campaign_effort, report))
    batch.joint_failures.push_back(std::move(failure));
  return stopped;
}

TriedBatch BatchRunner::run(const std::vector<ProgramCase>& cases) {
  List plain;
  List suspects;
  for (Int i = 0; i < std::ssize(cases); ++i)
    (may_stop_optimizer_(cases[i].program) ? suspects : plain).push_back(i);
  TriedBatch batch;
  batch.trials.resize(cases.size());
  run_together(cases, plain, batch);
  for (Int begin = 0, count = 0; begin < std::ssize(suspects) && !time_is_up(); begin += count) {
    // So many that about every other call succeeds.
    count = std::clamp<Int>(suspected_ / (2 * convicted_), 1, std::ssize(suspects) - begin);
    convicted_ += run_together(cases, std::span(suspects).subspan(begin, count), batch);
    suspected_ += count;
  }
  return batch;
}

std::string without_place(const std::string& reason) {
  const std::size_t file = reason.find(".mlir:");
  if (file == std::string::npos) return reason;
  const std::size_t start = reason.rfind(' ', file);
  const std::size_t end = std::min(reason.find(' ', file), reason.size());
  return start == std::string::npos ? reason.substr(std::min(end + 1, reason.size()))
                                    : reason.substr(0, start) + reason.substr(end);
}

}  // namespace tensorcheck::programs
