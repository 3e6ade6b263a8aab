#include "support/spare_cores.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace tensorcheck {
namespace {

/// Less work than this is not worth starting a thread for.
constexpr std::chrono::microseconds least_shared_time{500};
constexpr Int shared_bytes = Int{1} << 28;
/// Smaller cases never wait.
constexpr Int least_counted_bytes = Int{1} << 24;

std::atomic<Int> spare_cores = 0;

bool borrow_core() {
  Int spare = spare_cores;
  return spare > 0 && spare_cores.compare_exchange_strong(spare, spare - 1);
}

std::mutex turns;
std::condition_variable turn_ended;
Int bytes_in_use = 0;

}  // namespace

SpareCore::SpareCore() { ++spare_cores; }
SpareCore::~SpareCore() { --spare_cores; }

void share_work(Int count, const std::function<void(Int)>& work) {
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
    std::vector<std::jthread> helpers;
    const auto start = std::chrono::steady_clock::now();
    while (work_once()) {
      while (std::ssize(helpers) < count - next && spare_cores > 0 &&
             std::chrono::steady_clock::now() - start > least_shared_time && borrow_core()) {
        helpers.emplace_back([&] {
          while (work_once()) {
          }
          ++spare_cores;
        });
      }
    }
  }
  if (error) std::rethrow_exception(error);
}

MemoryTurn::MemoryTurn(Int bytes) : bytes_(bytes < least_counted_bytes ? 0 : bytes) {
  if (bytes_ == 0) return;
  std::unique_lock lock(turns);
  const auto fits = [&] { return bytes_in_use == 0 || bytes_in_use + bytes_ <= shared_bytes; };
  if (!fits()) {
    const SpareCore lent;
    turn_ended.wait(lock, fits);
  }
  bytes_in_use += bytes_;
}

MemoryTurn::~MemoryTurn() {
  if (bytes_ == 0) return;
  const std::scoped_lock lock(turns);
  bytes_in_use -= bytes_;
  turn_ended.notify_all();
}

}  // namespace tensorcheck
