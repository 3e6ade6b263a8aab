#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "optimized/worker/launch.h"
#include "optimized/worker/request.h"
#include "reports/result.h"

namespace tensorcheck {

/// Stands in for the name when a backend fails before it has named an implementation.
inline constexpr const char* dispatch_stage = "dispatch";

/// What one implementation did with a problem.
struct Run {
  std::string implementation;
  std::optional<Verdict> verdict;  ///< Set when it did not simply return.
  std::string detail;
  /// Of each judged call that has returned, unless an earlier one gave the same bits. Each follows
  /// `Problem::arguments()`, and is empty where nothing is written.
  std::vector<std::vector<Tensor>> outputs;
  std::optional<Numerics> numerics;                  ///< Where it has a contract of its own.
  std::vector<std::chrono::duration<double>> times;  ///< Of the calls that were to be timed.
};

/// A long-lived process that runs a backend, and is replaced whenever it dies.
class Worker {
 public:
  /// `isa` is the cap, or empty. The process starts with the first call.
  Worker(Launch launch, const std::string& isa);
  ~Worker();

  /// Throws InputError when the process cannot start.
  const BackendInfo& info();

  /// Reports each implementation that `execution` selects. `timeout` is for each of them. Throws
  /// Unsupported when the backend declines, or the user's limits leave it no room. `fills` may give
  /// the recipes of `inputs`: the worker then keeps no copy of a large one.
  void run(const Problem& problem, const Execution& execution, const std::vector<Tensor>& inputs,
           std::chrono::duration<double> timeout, const std::function<void(Run)>& report,
           const Fills& fills = {});

  /// The time of each of `calls` calls of the first implementation selected, or none if it fails.
  std::vector<std::chrono::duration<double>> time(const Problem& problem,
                                                  const Execution& execution,
                                                  const std::vector<Tensor>& inputs, Int calls,
                                                  std::chrono::duration<double> timeout);

  /// Ends the process, so that the next call gets a fresh one.
  void stop();
  /// Whether the next call finds a process that has run nothing.
  bool is_fresh() const;

 private:
  class Connection;

  /// Returns the run that ended the process, if one did.
  std::optional<Run> exchange(Request& request, const std::vector<Tensor>& inputs,
                              const std::function<void(Run)>& report);

  Launch launch_;
  std::unique_ptr<Connection> connection_;
  BackendInfo info_;
};

}  // namespace tensorcheck
