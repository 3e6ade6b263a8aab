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

/// What is done for each of several items, of which only the middle step needs them in order.
struct Stages {
  std::function<void(Int)> before;
  std::function<void(Int)> in_order;
  std::function<void(Int)> after;
};

/// Takes items 0 to `count - 1` through `stages`: one after the other, or two at a time while a
/// core is spare. The first exception is rethrown.
void stagger(Int count, const Stages& stages);

/// Room in memory for the tensors of one case. Cases run at once up to a total of 256 MB, so that
/// the jobs do not multiply the memory needed. Beyond that two do, if they take at most an eighth
/// of the limit on memory, and else one. Waiting lends the core.
class MemoryTurn {
 public:
  explicit MemoryTurn(Int bytes);
  MemoryTurn(const MemoryTurn&) = delete;
  MemoryTurn& operator=(const MemoryTurn&) = delete;
  ~MemoryTurn();

  /// Whether each case that has a turn could hold its tensors twice within that eighth.
  bool has_room_for_another() const;

 private:
  Int bytes_;
};

}  // namespace tensorcheck
