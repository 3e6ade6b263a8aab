#include "properties/programs/batches.h"

#include <algorithm>
#include <ranges>

namespace tensorcheck::programs {
namespace {

std::uint64_t input_seed(std::uint64_t seed, Int index) {
  constexpr std::uint64_t input_seeds = 100000;
  return mix(seed, index) % input_seeds;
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

CaseSource<CompositeCase> composite_programs(const ProgramGenerator& generator,
                                             std::uint64_t seed) {
  return {[&generator, seed](Int number) {
    std::vector<Program> sites = generator.draw_sites(seed, number);
    return CompositeCase{{side_by_side(sites), input_seed(seed, number)}, std::move(sites)};
  }};
}

CaseSource<ProgramCase> programs_of_one_site(const ProgramGenerator& generator,
                                             std::uint64_t seed) {
  return {[&generator, seed](Int number) {
    return ProgramCase{generator.draw(seed, number), input_seed(seed, number)};
  }};
}

Int end_of_doubling_batch(Int position, Int first, Int largest) {
  Int end = first;
  for (Int size = 2 * first; size < largest && end <= position; size *= 2) end += size;
  return end > position ? end : position + largest - (position - end) % largest;
}

void add_joint_commit(Commits& commits, std::function<void()> record) {
  commits.indivisible = true;
  for (Commit& commit : commits.of_cases | std::views::reverse) {
    if (!commit) continue;
    commit = [own = std::move(commit), record = std::move(record)](Int job) {
      own(job);
      record();
    };
    return;
  }
}

BatchRunner::BatchRunner(const TrialRunner& runner,
                         std::function<bool(const Program&)> may_stop_optimizer,
                         const Ledger& ledger)
    : runner_(&runner), may_stop_optimizer_(std::move(may_stop_optimizer)), ledger_(&ledger) {}

Int BatchRunner::run_together(const std::vector<ProgramCase>& cases, std::span<const Int> positions,
                              const Effort& effort, TriedBatch& batch) const {
  std::vector<ProgramCase> sent;
  for (const Int position : positions) sent.push_back(cases[position]);
  Int stopped = 0;
  const auto report = [&](Int i, Trial trial) {
    const bool slow = trial.stopped;
    stopped += slow ? 1 : 0;
    batch.trials[positions[i]] = std::move(trial);
    return !slow || !ledger_->time_is_up();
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
  for (Int begin = 0, count = 0; begin < std::ssize(doubtful) && !ledger_->time_is_up();
       begin += count) {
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
