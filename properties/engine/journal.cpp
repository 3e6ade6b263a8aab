#include "properties/engine/journal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "properties/engine/checkpoint.h"
#include "reports/shards.h"
#include "reports/this_run.h"
#include "support/unicode.h"

namespace tensorcheck {
namespace {

constexpr Seconds least_interval{2};
/// On a slow disk the interval grows, so that checkpoints take no more than this share of a run.
constexpr double greatest_share = 0.01;
/// Beyond so many, a checkpoint for each finding would take quadratic time.
constexpr Int most_urgent_findings = 32;

/// `run` with all that must stay the same among its settings.
Invocation with_conditions(Invocation run, const std::map<std::string, std::string>& conditions) {
  run.settings.erase("--cases");
  run.settings.insert(conditions.begin(), conditions.end());
  run.settings["the shard"] = std::to_string(run.shard.index);
  run.settings["the CPU"] = run.processor();
  // A checkpoint opens in every later release.
  run.settings.erase(release_setting);
  // As JSON holds them.
  run.subject = valid_utf8(run.subject);
  for (auto& [setting, value] : run.settings) value = valid_utf8(value);
  return run;
}

}  // namespace

Journal::Journal(Ledger& ledger, TesterBase& tester, std::optional<Int> size)
    : ledger_(ledger),
      tester_(tester),
      options_(ledger.options()),
      file_(options_.destination.directory / (ledger.result().command + checkpoint_extension)) {
  if (!options_.checkpoints) return;
  resumes_ = options_.checkpoints->resume;
  // A clean run on given cases writes no report, so it works where nothing may be written.
  enabled_ = resumes_ || access(options_.destination.directory.c_str(), W_OK) == 0;
  if (resumes_ || !size) return;
  // Replaying one case must not replace the checkpoint of the run that found it.
  if (*size <= 1) enabled_ = false;
  std::error_code unreadable;
  if (options_.schedule.shard.count == 1 && !std::filesystem::exists(file_, unreadable))
    next_due_ = least_interval;
}

void Journal::require_same_run(const Checkpoint& earlier) const {
  std::map<std::string, std::string> conditions = options_.checkpoints->conditions;
  if (!earlier.conditions.contains(optimizer_digest)) conditions.erase(optimizer_digest);
  const std::string cause =
      differences(with_conditions(this_run(ledger_.result(), options_.destination), conditions),
                  with_conditions(earlier.result.runs[0], earlier.conditions));
  if (!cause.empty()) {
    throw InputError(
        fmt::format("--resume: {} is of another run: {}. Without --resume, this one starts afresh",
                    file_.string(), cause));
  }
  if (earlier.result.comparison.has_value() != ledger_.result().comparison.has_value())
    throw InputError(file_.string() + ": /result/comparison: it does not fit the command");
  const Schedule& schedule = options_.schedule;
  const Int last = (earlier.reached - 1) * schedule.shard.count + schedule.shard.index;
  if (schedule.cases && last >= *schedule.cases) {
    throw InputError(
        fmt::format("--resume: {} has come to case {} already; give --cases {} or more",
                    file_.string(), last, last + 1));
  }
}

Progress Journal::take_up() {
  if (std::error_code unreadable; !resumes_ || !std::filesystem::exists(file_, unreadable))
    return {};
  Checkpoint earlier = read_checkpoint(file_);
  require_same_run(earlier);
  ledger_.take_up(std::move(earlier.result));
  try {
    tester_.restore(earlier.state);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file_.string(), error.what()));
  }
  Result& result = ledger_.result();
  if (earlier.release != TENSORCHECK_VERSION) {
    result.notes.push_back(
        fmt::format("tensorcheck {} began this run, and may draw other cases", earlier.release));
  }
  saved_ = {earlier.reached, {earlier.postponed.begin(), earlier.postponed.end()}};
  saved_findings_ = std::ssize(result.findings);
  next_due_ = Seconds(result.seconds) + least_interval;
  return *saved_;
}

void Journal::write(const Progress& progress) {
  const auto start = Clock::now();
  const Result& result = ledger_.result();
  Checkpoint checkpoint{.release = TENSORCHECK_VERSION,
                        .conditions = options_.checkpoints->conditions,
                        .reached = progress.reached,
                        .postponed = {progress.postponed.begin(), progress.postponed.end()},
                        .state = tester_.saved_state(),
                        .result = result};
  checkpoint.result.runs = {this_run(result, options_.destination)};
  withdraw_reports(options_.destination.directory);
  write_checkpoint(file_, checkpoint);
  saved_ = progress;
  saved_findings_ = std::ssize(result.findings);
  next_due_ = Seconds(result.seconds) +
              std::max(least_interval, Seconds(Clock::now() - start) / greatest_share);
}

void Journal::update(const Progress& progress, bool ends_batch) {
  if (!enabled_) return;
  const Result& result = ledger_.result();
  // Known faults come by the dozen and are cheap to meet again, so they wait.
  const bool urgent = saved_findings_ < most_urgent_findings &&
                      std::ranges::any_of(
                          result.findings | std::views::drop(saved_findings_),
                          [&](const Finding& finding) { return result.is_failed_by(finding); });
  const bool due = Seconds(result.seconds) >= next_due_ || (ends_batch && saved_within_batch_);
  if (!urgent && !due) return;
  write(progress);
  saved_within_batch_ = !ends_batch;
}

void Journal::close(const Progress& progress) {
  if (saved_ && saved_ != progress) write(progress);
}

}  // namespace tensorcheck
