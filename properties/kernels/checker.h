#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "optimized/worker/worker.h"
#include "properties/engine/options.h"
#include "properties/kernels/kernel_case.h"

namespace tensorcheck {

class CaseJudge;

/// The cases that one process has run, the latest first.
struct History {
  KernelCase latest;
  std::shared_ptr<const History> before;
  Int length = 1;
};

/// One implementation's failure on one case.
struct Failure {
  Verdict verdict;
  std::string implementation;
  std::string detail;
  std::optional<Mismatch> mismatch;
  std::shared_ptr<const History> history;  ///< What its process had run before, if anything.
};

/// What one implementation wrote.
struct Observation {
  std::string implementation;
  /// Of the first call that is wrong, or else of the first. Follows `Problem::arguments()`.
  std::shared_ptr<const std::vector<Tensor>> outputs;
  Numerics numerics;  ///< What it was judged by.
};

struct Outcome {
  Status status = Status::passed;
  std::string reason;     ///< Why it is unsupported or undetermined.
  std::string preferred;  ///< The first implementation that ran.
  std::vector<std::string> passing;
  std::vector<Failure> failures;

  std::vector<Observation> observations;  ///< Only `Checker::observe` keeps them.

  bool hangs() const;
};

/// Runs cases on one backend and judges them. It keeps one worker for each instruction set cap,
/// since a process can be capped only once.
class Checker {
 public:
  /// `timeout` is for a small case, and grows with the work and the threads.
  Checker(Launch launch, Seconds timeout, bool assume_finite = false);

  /// Of the backend without a cap.
  const BackendInfo& info();
  Numerics numerics_for(const Problem& problem);

  /// A case counts as a hang only when it also fails to return given twice the time.
  Outcome check(const KernelCase& test);
  /// Checks cases of one problem in order, up to the first that hangs. On a spare core, one of them
  /// is drawn or judged while another runs.
  std::vector<Outcome> check(std::span<const KernelCase> variants);
  /// As `check`, with an observation of each implementation whose outputs were judged.
  Outcome observe(const KernelCase& test);
  /// The same with a judge that other checkers may share. The caller holds the MemoryTurn.
  Outcome observe(CaseJudge& judge);
  /// The time of each of `calls` calls of the first implementation that the case selects, after one
  /// that warms it up. Compiling it and placing its tensors are left out. Empty when it is
  /// declined or fails.
  std::vector<Seconds> time(const KernelCase& test, Int calls);
  /// One attempt, with `patience` times the usual time limit.
  Outcome attempt(const KernelCase& test, double patience = 1);
  /// Makes the next run of `test` start from a fresh process.
  void restart(const KernelCase& test);

 private:
  struct Lane {
    Lane(const Launch& launch, const std::string& cap) : worker(launch, cap) {}

    /// Returns what the process has run before `test`.
    std::shared_ptr<const History> record(const KernelCase& test);

    Worker worker;
    std::shared_ptr<const History> history;
  };

  class Attempt;

  Lane& lane(const std::string& isa);
  /// Leaves the process that `test` is to run in, with its earlier cases behind it.
  void run_earlier_cases(const KernelCase& test);
  Numerics allowing(Numerics numerics) const;
  Seconds time_limit(const KernelCase& test) const;

  Launch launch_;
  Seconds timeout_;
  bool assume_finite_;
  std::map<std::string, Lane> lanes_;
  std::optional<BackendInfo> info_;
};

}  // namespace tensorcheck
