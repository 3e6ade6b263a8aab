#include "properties/programs/batches.h"

#include <algorithm>

namespace tensorcheck::programs {
namespace {

/// Batches double in size. The small ones bring the first findings early, and the large ones spread
/// the start-up of a process, about 50 ms for mlir-opt.
constexpr Int first_batch = 16;
constexpr Int largest_batch = 1024;

/// Where the batch ends that has the program at `position`.
Int batch_end(Int position) {
  Int end = first_batch;
  for (Int size = 2 * first_batch; size < largest_batch && end <= position; size *= 2) end += size;
  return end > position ? end : position + largest_batch - (position - end) % largest_batch;
}

/// The functions of a batch, and their variables, are named by their position in it.
std::string without_function_numbers(std::string text) {
  for (std::size_t at = text.find("@f"); at != std::string::npos; at = text.find("@f", at)) {
    at += 2;
    text.erase(at, text.find_first_not_of("0123456789", at) - at);
  }
  return text;
}

}  // namespace

void run_in_batches(const ProgramGenerator& generator, const CampaignOptions& options,
                    Result& result, Journal* journal,
                    const std::function<Commits(std::vector<ProgramCase>)>& work) {
  const auto draw_and_work = [&](const std::vector<Int>& numbers, Int) {
    constexpr std::uint64_t input_seeds = 100000;
    std::vector<ProgramCase> cases;
    cases.reserve(numbers.size());
    for (const Int index : numbers)
      cases.push_back(
          {generator.draw(options.seed, index), mix(options.seed, index) % input_seeds});
    return work(std::move(cases));
  };
  run_batched(options.schedule, result, journal, batch_end, draw_and_work);
}

void run_in_batches(const ProgramGenerator& generator, const CampaignOptions& options,
                    Result& result, const std::function<Commit(std::vector<ProgramCase>)>& work) {
  run_in_batches(generator, options, result, nullptr, [&](std::vector<ProgramCase> cases) {
    Commits commits{.of_cases = std::vector<Commit>(cases.size(), [](Int) {})};
    commits.of_cases[0] = work(std::move(cases));
    return commits;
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
  if (file == std::string::npos) return without_function_numbers(reason);
  const std::size_t start = reason.rfind(' ', file);
  const std::size_t end = std::min(reason.find(' ', file), reason.size());
  return without_function_numbers(start == std::string::npos
                                      ? reason.substr(std::min(end + 1, reason.size()))
                                      : reason.substr(0, start) + reason.substr(end));
}

}  // namespace tensorcheck::programs
