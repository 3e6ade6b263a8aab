#include "properties/engine/ordered_run.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <limits>
#include <map>
#include <mutex>
#include <ranges>
#include <thread>
#include <utility>

#include "properties/engine/batched_run.h"
#include "properties/engine/journal.h"
#include "reports/this_run.h"
#include "support/spare_cores.h"

namespace tensorcheck {
namespace {

class OrderedRun {
 public:
  OrderedRun(const Schedule& schedule, Result& result, Journal* journal, const BatchEnd& batch_end,
             const BatchWork& work)
      : schedule_(schedule),
        result_(result),
        journal_(journal),
        batch_end_(batch_end),
        work_(work),
        progress_(journal != nullptr ? journal->take_up(result, schedule) : Progress()),
        earlier_errors_(result.input_errors.size()),
        postponed_(progress_.postponed.begin(), progress_.postponed.end()),
        issued_(progress_.reached) {
    reach_boundary(true);
  }

  void run_job(Int job) {
    try {
      while (std::optional<Batch> batch = take()) {
        batch->commits = work_(batch->numbers, job);
        deliver(*std::move(batch), job);
      }
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!error_) error_ = std::current_exception();
      room_.notify_all();
    }
    const std::scoped_lock lock(mutex_);
    idle_jobs_.emplace_back();
  }

  void finish() {
    if (on_terminal_) fmt::print(stderr, "\r\033[K");
    if (error_) std::rethrow_exception(error_);
    result_.seconds = total_time().count();
    if (journal_ != nullptr && !halted_)
      try_writing(result_, [&] { journal_->close(result_, progress_); });
    if (journal_ != nullptr && result_.input_errors.size() > earlier_errors_)
      result_.notes.emplace_back("the run stopped when it could not write; --resume goes on");
    if (interrupted()) result_.notes.emplace_back(interrupted_note);
  }

 private:
  struct Batch {
    Int ticket = 0;
    std::vector<Int> numbers;
    Commits commits;
  };

  /// The jobs may run ahead of a slow commit by this many cases, or else by a few batches each.
  static constexpr Int most_pending_cases = 1024;
  static constexpr Int most_pending_batches = 4;

  Seconds elapsed() const { return Clock::now() - start_; }
  Seconds total_time() const {
    return elapsed() + (journal_ != nullptr ? journal_->time_spent() : Seconds(0));
  }

  Int cases_in_shard() const {
    if (!schedule_.cases) return std::numeric_limits<Int>::max();
    const Shard& shard = schedule_.shard;
    return (*schedule_.cases - shard.index + shard.count - 1) / shard.count;
  }

  std::optional<Batch> take() {
    std::unique_lock lock(mutex_);
    room_.wait(lock, [&] {
      return error_ || pending_cases_ < most_pending_cases ||
             tickets_ - committed_ < most_pending_batches * schedule_.jobs;
    });
    if (error_ || halted_ || interrupted() || (schedule_.time && elapsed() >= *schedule_.time))
      return std::nullopt;
    std::vector<Int> numbers = std::exchange(postponed_, {});
    if (numbers.empty()) {
      for (const Int end = std::min(batch_end_(issued_), cases_in_shard()); issued_ < end;
           ++issued_)
        numbers.push_back(issued_ * schedule_.shard.count + schedule_.shard.index);
    }
    if (numbers.empty()) return std::nullopt;
    pending_cases_ += std::ssize(numbers);
    return Batch{tickets_++, std::move(numbers)};
  }

  /// Whoever delivers the next batch in order commits it, and all that follow without a gap.
  void deliver(Batch batch, Int job) {
    std::unique_lock lock(mutex_);
    const Int ticket = batch.ticket;
    pending_.emplace(ticket, std::move(batch));
    while (const auto next = pending_.extract(committed_)) {
      lock.unlock();
      commit(next.mapped(), job);
      show_progress();
      lock.lock();
      ++committed_;
      pending_cases_ -= std::ssize(next.mapped().numbers);
      room_.notify_all();
    }
  }

  void commit(const Batch& batch, Int job) {
    const std::size_t size = batch.numbers.size();
    const std::size_t step = batch.commits.indivisible ? size : 1;
    for (std::size_t begin = 0; begin < size; begin += step) {
      // The signal may have reached the code under test too, and then its failure is none.
      if (journal_ != nullptr && (halted_ || interrupted())) return;
      for (std::size_t i = begin; i < begin + step; ++i)
        commit_case(batch.numbers[i], batch.commits.of_cases[i], job);
      reach_boundary(begin + step == size);
    }
  }

  void commit_case(Int number, const Commit& outcome, Int job) {
    progress_.reached = std::max(progress_.reached, number / schedule_.shard.count + 1);
    if (!outcome) {
      progress_.postponed.insert(number);
      return;
    }
    progress_.postponed.erase(number);
    const Int earlier_findings = std::ssize(result_.findings);
    outcome(job);
    for (Finding& finding : result_.findings | std::views::drop(earlier_findings))
      finding.order = number;
  }

  /// Here the result is that of an unbroken run, unless the work since the last time was disturbed.
  void reach_boundary(bool ends_batch) {
    if (journal_ == nullptr) return;
    result_.seconds = total_time().count();
    halted_ = interrupted() || result_.input_errors.size() > earlier_errors_ ||
              !try_writing(result_, [&] { journal_->update(result_, progress_, ends_batch); });
  }

  void show_progress() {
    if (!on_terminal_ || elapsed() < next_progress_) return;
    next_progress_ = elapsed() + Seconds(0.2);
    const Int cases = result_.counts.total();
    const double seconds = total_time().count();
    fmt::print(stderr, "\r\033[K{:.0f} s: {} cases ({:.0f} a second), {} failed, {} findings",
               seconds, cases, static_cast<double>(cases) / seconds, result_.counts.failed,
               result_.findings.size());
  }

  const Schedule& schedule_;
  Result& result_;
  Journal* journal_;
  const BatchEnd& batch_end_;
  const BatchWork& work_;
  const Clock::time_point start_ = Clock::now();
  const bool on_terminal_ = isatty(STDERR_FILENO) != 0;

  // For whoever is committing.
  Progress progress_;
  const std::size_t earlier_errors_;
  Seconds next_progress_{0.2};
  std::atomic<bool> halted_ = false;  ///< No further commit, and no further checkpoint.

  std::mutex mutex_;
  std::condition_variable room_;
  std::vector<Int> postponed_;  ///< By an earlier run. They are the first batch.
  Int issued_;
  Int tickets_ = 0;
  Int committed_ = 0;
  Int pending_cases_ = 0;
  std::map<Int, Batch> pending_;
  std::exception_ptr error_;
  std::deque<SpareCore> idle_jobs_;
};

}  // namespace

void run_batched(const Schedule& schedule, Result& result, Journal* journal,
                 const BatchEnd& batch_end, const BatchWork& work) {
  run_interruptibly([&] {
    OrderedRun run(schedule, result, journal, batch_end, work);
    {
      std::vector<std::jthread> others;
      for (Int job = 1; job < schedule.jobs; ++job)
        others.emplace_back([&run, job] { run.run_job(job); });
      run.run_job(0);
    }
    run.finish();
  });
}

void run_in_order(const Schedule& schedule, Result& result, Journal* journal,
                  const std::function<Commit(Int index, Int job)>& work) {
  run_batched(
      schedule, result, journal, [](Int position) { return position + 1; },
      [&](const std::vector<Int>& numbers, Int job) {
        Commits commits;
        commits.of_cases.push_back(work(numbers[0], job));
        return commits;
      });
}

void run_in_order(const Schedule& schedule, Result& result,
                  const std::function<Commit(Int index, Int job)>& work) {
  run_in_order(schedule, result, nullptr, work);
}

}  // namespace tensorcheck
