#include "properties/campaign/ordered_run.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <map>
#include <mutex>
#include <ranges>
#include <thread>

#include "properties/campaign/spare_cores.h"

namespace tensorcheck {
namespace {

std::atomic<bool> stop_requested = false;

/// While it lives, the first SIGINT or SIGTERM only asks the run to stop.
class InterruptHandler {
 public:
  InterruptHandler() {
    struct sigaction action{};
    action.sa_handler = [](int) { stop_requested = true; };
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &action, &previous_[i]);
  }
  InterruptHandler(const InterruptHandler&) = delete;
  InterruptHandler& operator=(const InterruptHandler&) = delete;
  ~InterruptHandler() {
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &previous_[i], nullptr);
  }

 private:
  static constexpr std::array signals{SIGINT, SIGTERM};
  std::array<struct sigaction, 2> previous_{};
};

class OrderedRun {
 public:
  OrderedRun(const Schedule& schedule, Result& result, const std::function<Commit(Int, Int)>& work)
      : schedule_(schedule), result_(result), work_(work) {}

  Seconds elapsed() const { return Clock::now() - start_; }

  void run_job(Int job) {
    try {
      while (const std::optional<Int> ticket = take()) {
        deliver(*ticket, work_(index_of(*ticket), job), job);
      }
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!error_) error_ = std::current_exception();
      room_.notify_all();
    }
    const std::scoped_lock lock(mutex_);
    idle_jobs_.emplace_back();
  }

  void finish() const {
    if (on_terminal_) fmt::print(stderr, "\r\033[K");
    if (error_) std::rethrow_exception(error_);
  }

 private:
  /// How far the jobs may run ahead of a slow commit.
  static constexpr Int most_pending = 1024;

  Int index_of(Int ticket) const { return ticket * schedule_.shard.count + schedule_.shard.index; }

  std::optional<Int> take() {
    std::unique_lock lock(mutex_);
    room_.wait(lock, [&] { return error_ || issued_ - committed_ < most_pending; });
    if (error_ || stop_requested || (schedule_.time && elapsed() >= *schedule_.time) ||
        (schedule_.cases && index_of(issued_) >= *schedule_.cases)) {
      return std::nullopt;
    }
    return issued_++;
  }

  /// Whoever delivers the next commit in order runs it, and all that follow without a gap.
  void deliver(Int ticket, Commit commit, Int job) {
    std::unique_lock lock(mutex_);
    pending_.emplace(ticket, std::move(commit));
    while (const auto next = pending_.extract(committed_)) {
      lock.unlock();
      const Int earlier_findings = std::ssize(result_.findings);
      next.mapped()(job);
      for (Finding& finding : result_.findings | std::views::drop(earlier_findings))
        finding.order = index_of(next.key());
      show_progress();
      lock.lock();
      ++committed_;
      room_.notify_all();
    }
  }

  void show_progress() {
    if (!on_terminal_ || elapsed() < next_progress_) return;
    next_progress_ = elapsed() + Seconds(0.2);
    const Int cases = result_.counts.total();
    fmt::print(stderr, "\r\033[K{:.0f} s: {} cases ({:.0f} a second), {} failed, {} findings",
               elapsed().count(), cases, static_cast<double>(cases) / elapsed().count(),
               result_.counts.failed, result_.findings.size());
  }

  const Schedule& schedule_;
  Result& result_;
  const std::function<Commit(Int, Int)>& work_;
  const Clock::time_point start_ = Clock::now();
  const bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  Seconds next_progress_{0.2};

  std::mutex mutex_;
  std::condition_variable room_;
  Int issued_ = 0;
  Int committed_ = 0;
  std::map<Int, Commit> pending_;
  std::exception_ptr error_;
  std::deque<SpareCore> idle_jobs_;
};

}  // namespace

void run_in_order(const Schedule& schedule, Result& result,
                  const std::function<Commit(Int index, Int job)>& work) {
  const InterruptHandler handler;
  OrderedRun run(schedule, result, work);
  {
    std::vector<std::jthread> others;
    for (Int job = 1; job < schedule.jobs; ++job)
      others.emplace_back([&run, job] { run.run_job(job); });
    run.run_job(0);
  }
  run.finish();
  result.seconds = run.elapsed().count();
  if (interrupted()) result.notes.emplace_back("the run was interrupted");
}

void run_interruptibly(const std::function<void()>& task) {
  const InterruptHandler handler;
  task();
}

bool interrupted() { return stop_requested; }

}  // namespace tensorcheck
