#pragma once

#include <mutex>
#include <set>

#include "properties/kernels/checker.h"
#include "reports/result.h"

namespace tensorcheck {

/// Each hang costs three time limits, so an operator that keeps hanging would hold a run up for
/// hours. This gives it up. Only the result decides, so jobs and resuming change nothing.
class HangLimit {
 public:
  /// What stands for the outcome of a case that is given up.
  static Outcome outcome();

  /// For a commit, which records `outcome` when this is true, even for a case that has run.
  bool gives_up(const KernelCase& test, const Result& result);
  /// For any thread: whether the case need not run.
  bool has_given_up(const KernelCase& test) const;

 private:
  mutable std::mutex mutex_;
  std::set<std::string> given_up_;
};

}  // namespace tensorcheck
