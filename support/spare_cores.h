#pragma once

// With few and large cases, the jobs that have nothing to do lend their cores to those that have.

#include <functional>

#include "reference/tensor/shape.h"

namespace tensorcheck {

/// While it lives, `share_work` may use one more thread.
class SpareCore {
 public:
  SpareCore();
  SpareCore(const SpareCore&) = delete;
  SpareCore& operator=(const SpareCore&) = delete;
  ~SpareCore();
};

/// Calls `work(0)` to `work(count - 1)` on this thread and on whatever cores are spare, or become
/// so. The first exception is rethrown.
void share_work(Int count, const std::function<void(Int)>& work);

/// Room in memory for the tensors of one case. Cases run at once up to a total of 256 MB, and a
/// larger one alone, so that the jobs do not multiply the memory needed. Waiting lends the core.
class MemoryTurn {
 public:
  explicit MemoryTurn(Int bytes);
  MemoryTurn(const MemoryTurn&) = delete;
  MemoryTurn& operator=(const MemoryTurn&) = delete;
  ~MemoryTurn();

 private:
  Int bytes_;
};

}  // namespace tensorcheck
