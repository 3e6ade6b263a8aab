#pragma once

#include <string>

namespace tensorcheck {

/// The part of a thread's floating-point environment that a call must leave as it has found it: all
/// but the flags that exceptions raise.
struct FloatModes {
  int rounding = 0;
  int vector_rounding = 0;  ///< x86 has one mode for each of its two units.
  bool flushes_results = false;
  bool flushes_operands = false;
  unsigned traps = 0;
  unsigned x87_precision = 0;
  bool x87_stack_in_use = false;

  static FloatModes current();

  /// Throws std::runtime_error with what this thread now has otherwise, and resets it.
  void require_unchanged() const;
  /// The same for the threads that OpenMP keeps for the next kernel, if its runtime is loaded.
  void require_in_openmp_threads() const;

 private:
  /// "" when they are the same.
  std::string changes_in(const FloatModes& later) const;
};

}  // namespace tensorcheck
