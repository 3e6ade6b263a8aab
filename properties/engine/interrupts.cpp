#include <array>
#include <atomic>
#include <csignal>
#include <ctime>

#include "properties/engine/ordered_run.h"

namespace tensorcheck {
namespace {

/// `timeout` sends its signal twice, to the process and to its group, and means it once.
constexpr Int echo_milliseconds = 250;

std::atomic<Int> first_interrupt = 0;  ///< In milliseconds of the monotonic clock.

void on_interrupt(int signal) {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  const Int now = time.tv_sec * 1000 + time.tv_nsec / 1'000'000 + 1;
  Int first = 0;
  if (first_interrupt.compare_exchange_strong(first, now)) return;
  // A batch system may repeat SIGTERM, and has SIGKILL for when it is serious.
  if (signal != SIGINT || now - first < echo_milliseconds) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// While it lives, SIGINT and SIGTERM only ask the run to stop.
class InterruptHandler {
 public:
  InterruptHandler() {
    struct sigaction action{};
    action.sa_handler = on_interrupt;
    action.sa_flags = SA_RESTART;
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

}  // namespace

void run_interruptibly(const std::function<void()>& task) {
  const InterruptHandler handler;
  task();
}

bool interrupted() { return first_interrupt != 0; }

}  // namespace tensorcheck
