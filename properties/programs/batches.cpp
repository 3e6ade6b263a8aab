#include "properties/programs/batches.h"

#include <algorithm>

namespace tensorcheck::programs {
namespace {

/// Batches double in size. The small ones bring the first findings early, and the large ones spread
/// the start-up of a process, about 50 ms for mlir-opt.
BatchEnd doubling(Int first, Int largest) {
  return [=](Int position) {
    Int end = first;
    for (Int size = 2 * first; size < largest && end <= position; size *= 2) end += size;
    return end > position ? end : position + largest - (position - end) % largest;
  };
}

std::uint64_t input_seed(const CampaignOptions& options, Int index) {
  constexpr std::uint64_t input_seeds = 100000;
  return mix(options.seed, index) % input_seeds;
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
                    const std::function<Commits(std::vector<CompositeCase>)>& work) {
  const auto draw_and_work = [&](const std::vector<Int>& numbers, Int) {
    std::vector<CompositeCase> cases;
    cases.reserve(numbers.size());
    for (const Int index : numbers) {
      std::vector<Program> sites = generator.draw_sites(options.seed, index);
      cases.push_back({{side_by_side(sites), input_seed(options, index)}, std::move(sites)});
    }
    return work(std::move(cases));
  };
  run_batched(options.schedule, result, journal, doubling(8, 256), draw_and_work);
}

void run_in_batches(const ProgramGenerator& generator, const CampaignOptions& options,
                    Result& result, const std::function<Commit(std::vector<ProgramCase>)>& work) {
  const auto draw_and_work = [&](const std::vector<Int>& numbers, Int) {
    std::vector<ProgramCase> cases;
    cases.reserve(numbers.size());
    for (const Int index : numbers)
      cases.push_back({generator.draw(options.seed, index), input_seed(options, index)});
    Commits commits{.of_cases = std::vector<Commit>(cases.size(), [](Int) {})};
    commits.of_cases[0] = work(std::move(cases));
    return commits;
  };
  run_batched(options.schedule, result, nullptr, doubling(16, 1024), draw_and_work);
}

BatchRunner::BatchRunner(const TrialRunner& runner,
                         std::function<bool(const Program&)> may_stop_optimizer,
                         std::optional<Seconds> time)
    : runner_(&runner), may_stop_optimizer_(std::move(may_stop_optimizer)), time_(time) {}

Int BatchRunner::run_together(const std::vector<ProgramCase>& cases, std::span<const Int> positions,
                              const Effort& effort, TriedBatch& batch) const {
  std::vector<ProgramCase> sent;
  for (const Int position : positions) sent.push_back(cases[position]);
  Int stopped = 0;
  const auto report = [&](Int i, Trial trial) {
    const bool slow = trial.stopped;
    stopped += slow ? 1 : 0;
    batch.trials[positions[i]] = std::move(trial);
    return !slow || !time_is_up();
  };
  for (JointFailure& failure : runner_->run(sent, effort, report))
    batch.joint_failures.push_back(std::move(failure));
  return stopped;
}

TriedBatch BatchRunner::run(const std::vector<ProgramCase>& cases, const Effort& effort,
                            const std::set<Int>& cleared) {
  List plain;
  List doubtful;
  for (Int i = 0; i < std::ssize(cases); ++i)
    (!cleared.contains(i) && suspects(cases[i].program) ? doubtful : plain).push_back(i);
  TriedBatch batch;
  batch.trials.resize(cases.size());
  run_together(cases, plain, effort, batch);
  for (Int begin = 0, count = 0; begin < std::ssize(doubtful) && !time_is_up(); begin += count) {
    // So many that about every other call succeeds.
    count = std::clamp<Int>(suspected_ / (2 * convicted_), 1, std::ssize(doubtful) - begin);
    convicted_ += run_together(cases, std::span(doubtful).subspan(begin, count), effort, batch);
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
