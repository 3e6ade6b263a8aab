#include "properties/engine/journal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "properties/engine/checkpoint.h"
#include "reports/shards.h"
#include "reports/this_run.h"

namespace tensorcheck {
namespace {

constexpr Seconds least_interval{2};
/// On a slow disk the interval grows, so that checkpoints take no more than this share of a run.
constexpr double greatest_share = 0.01;

/// `run` with all that must stay the same among its settings.
Invocation with_conditions(Invocation run, const std::map<std::string, std::string>& conditions) {
  run.settings.erase("--cases");
  run.settings.insert(conditions.begin(), conditions.end());
  run.settings["the shard"] = std::to_string(run.shard.index);
  run.settings["the CPU"] = run.processor();
  // A checkpoint opens in every later release.
  run.settings.erase(release_setting);
  return run;
}

}  // namespace

Journal::Journal(const std::string& command, Destination destination, bool resume)
    : destination_(std::move(destination)),
      file_(destination_.directory / (command + checkpoint_extension)),
      resume_(resume),
      // A clean `check` writes no report, so it works where nothing may be written.
      enabled_(resume || access(destination_.directory.c_str(), W_OK) == 0) {
  std::error_code unreadable;
  if (!resume || !std::filesystem::exists(file_, unreadable)) return;
  earlier_ = std::make_unique<Checkpoint>(read_checkpoint(file_));
  time_spent_ = Seconds(std::max(0.0, earlier_->result.seconds));
}

Journal::~Journal() = default;

void Journal::depend_on(const std::string& condition, const std::string& value) {
  conditions_[condition] = value;
}

void Journal::require_same_run(const Result& result) const {
  const std::string cause =
      differences(with_conditions(this_run(result, destination_), conditions_),
                  with_conditions(earlier_->result.runs[0], earlier_->conditions));
  if (cause.empty()) return;
  throw InputError(
      fmt::format("--resume: {} is of another run: {}. Without --resume, this one starts afresh",
                  file_.string(), cause));
}

Progress Journal::take_up(Result& result, const Schedule& schedule) {
  std::error_code unreadable;
  if (!earlier_) {
    // Replaying one case must not replace the checkpoint of the run that found it.
    if (result.command == "check" && schedule.cases <= 1 && !resume_) enabled_ = false;
    const bool may_be_brief = result.command == "check" && !resume_ && schedule.shard.count == 1 &&
                              !std::filesystem::exists(file_, unreadable);
    if (may_be_brief) next_due_ = least_interval;
    return {};
  }
  require_same_run(result);
  const Int last = (earlier_->reached - 1) * schedule.shard.count + schedule.shard.index;
  if (schedule.cases && last >= *schedule.cases) {
    throw InputError(
        fmt::format("--resume: {} has come to case {} already; give --cases {} or more",
                    file_.string(), last, last + 1));
  }
  earlier_->result.runs = std::move(result.runs);
  result = std::move(earlier_->result);
  try {
    if (state_.restore) state_.restore(earlier_->state);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file_.string(), error.what()));
  }
  if (earlier_->release != TENSORCHECK_VERSION) {
    result.notes.push_back(
        fmt::format("tensorcheck {} began this run, and may draw other cases", earlier_->release));
  }
  saved_ = {earlier_->reached, {earlier_->postponed.begin(), earlier_->postponed.end()}};
  saved_findings_ = std::ssize(result.findings);
  next_due_ = time_spent_ + least_interval;
  earlier_.reset();
  return *saved_;
}

void Journal::write(const Result& result, const Progress& progress) {
  const auto start = Clock::now();
  Checkpoint checkpoint{.release = TENSORCHECK_VERSION,
                        .conditions = conditions_,
                        .reached = progress.reached,
                        .postponed = {progress.postponed.begin(), progress.postponed.end()},
                        .state = state_.save ? state_.save() : Json::object(),
                        .result = result};
  checkpoint.result.runs = {this_run(result, destination_)};
  withdraw_reports(destination_.directory);
  write_checkpoint(file_, checkpoint);
  saved_ = progress;
  saved_findings_ = std::ssize(result.findings);
  next_due_ = Seconds(result.seconds) +
              std::max(least_interval, Seconds(Clock::now() - start) / greatest_share);
}

void Journal::update(const Result& result, const Progress& progress, bool ends_batch) {
  // Known faults come by the dozen and are cheap to meet again, so they wait.
  const bool urgent =
      std::ranges::any_of(result.findings | std::views::drop(saved_findings_),
                          [&](const Finding& finding) { return result.is_failed_by(finding); });
  const bool due = Seconds(result.seconds) >= next_due_ || (ends_batch && saved_within_batch_);
  if (!enabled_ || !(urgent || due)) return;
  write(result, progress);
  saved_within_batch_ = !ends_batch;
}

void Journal::close(const Result& result, const Progress& progress) {
  if (saved_ && saved_ != progress) write(result, progress);
}

bool try_writing(Result& result, const std::function<void()>& write) {
  try {
    write();
    return true;
  } catch (const InputError& error) {
    result.input_errors.emplace_back(error.what());
    return false;
  }
}

}  // namespace tensorcheck
