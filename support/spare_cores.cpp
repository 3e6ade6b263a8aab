#include "support/spare_cores.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <vector>

#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

/// Less work than this is not worth starting a thread for.
constexpr std::chrono::microseconds least_shared_time{500};
constexpr Int shared_bytes = Int{1} << 28;
/// A case takes up to four times the bytes of its tensors, in two processes.
constexpr Int memory_per_paired_byte = 8;
/// Smaller cases never wait.
constexpr Int least_counted_bytes = Int{1} << 24;

/// Below zero while a core that was lent is wanted back.
std::atomic<Int> spare_cores = 0;

bool borrow_core() {
  Int spare = spare_cores;
  return spare > 0 && spare_cores.compare_exchange_strong(spare, spare - 1);
}

void wait_lending(std::condition_variable& change, std::unique_lock<std::mutex>& lock,
                  const auto& is_over) {
  if (is_over()) return;
  const SpareCore lent;
  change.wait(lock, is_over);
}

/// Takes up to `most_helpers` spare cores, once the work has gone on for `time_alone`.
void share(Int count, const std::function<void(Int)>& work, Int most_helpers,
           std::chrono::microseconds time_alone) {
  std::atomic<Int> next = 0;
  std::once_flag first_error;
  std::exception_ptr error;
  const auto work_once = [&] {
    const Int i = next++;
    try {
      if (i < count) work(i);
    } catch (...) {
      std::call_once(first_error, [&] { error = std::current_exception(); });
      next = count;
    }
    return i < count;
  };
  {
    std::atomic<Int> helping = 0;
    std::optional<SpareCore> lent_while_joining;
    std::vector<std::jthread> helpers;
    const auto help = [&] {
      while (work_once() && spare_cores >= 0) {
      }
      --helping;
      ++spare_cores;
    };
    const auto start = std::chrono::steady_clock::now();
    do {
      while (helping < std::min(most_helpers, count - next - 1) && spare_cores > 0 &&
             std::chrono::steady_clock::now() - start >= time_alone && borrow_core()) {
        ++helping;
        try {
          helpers.emplace_back(help);
        } catch (const std::system_error&) {
          // Under a limit on threads or memory, the work goes on without.
          --helping;
          ++spare_cores;
          most_helpers = 0;
        }
      }
    } while (work_once());
    if (helping > 0) lent_while_joining.emplace();
  }
  if (error) std::rethrow_exception(error);
}

std::mutex turns;
std::condition_variable turn_ended;
Int bytes_in_use = 0;
Int turns_in_use = 0;

}  // namespace

SpareCore::SpareCore() { ++spare_cores; }
SpareCore::~SpareCore() { --spare_cores; }

void share_work(Int count, const std::function<void(Int)>& work) {
  share(count, work, count, least_shared_time);
}

void stagger(Int count, const Stages& stages) {
  std::mutex mutex;
  std::condition_variable moved_on;
  Int next_in_order = 0;
  bool failed = false;
  const auto take_through = [&](Int i) {
    try {
      stages.before(i);
      std::unique_lock lock(mutex);
      wait_lending(moved_on, lock, [&] { return next_in_order == i || failed; });
      if (failed) return;
      lock.unlock();
      stages.in_order(i);
      lock.lock();
      ++next_in_order;
    } catch (...) {
      const std::scoped_lock lock(mutex);
      failed = true;
      moved_on.notify_all();
      throw;
    }
    moved_on.notify_all();
    stages.after(i);
  };
  share(count, take_through, 1, {});
}

MemoryTurn::MemoryTurn(Int bytes) : bytes_(bytes < least_counted_bytes ? 0 : bytes) {
  if (bytes_ == 0) return;
  std::unique_lock lock(turns);
  wait_lending(turn_ended, lock, [&] {
    const Int total = bytes_in_use + bytes_;
    return turns_in_use == 0 || total <= shared_bytes ||
           (turns_in_use == 1 && total <= limit(Limit::memory) / memory_per_paired_byte);
  });
  bytes_in_use += bytes_;
  ++turns_in_use;
}

bool MemoryTurn::has_room_for_another() const {
  const std::scoped_lock lock(turns);
  return bytes_ == 0 || 2 * bytes_in_use <= limit(Limit::memory) / memory_per_paired_byte;
}

MemoryTurn::~MemoryTurn() {
  if (bytes_ == 0) return;
  const std::scoped_lock lock(turns);
  bytes_in_use -= bytes_;
  --turns_in_use;
  turn_ended.notify_all();
}

}  // namespace tensorcheck
