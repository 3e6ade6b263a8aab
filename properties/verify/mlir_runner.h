#pragma once

// Runs functions of arith, math, index, tensor, linalg and scf on given tensors, as LLVM compiles
// them: lowered by mlir-opt with no pass that optimizes, and executed by mlir-runner.

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "reference/tensor/tensor.h"

namespace tensorcheck {

struct RunnerTools {
  std::string optimizer = "mlir-opt-22";
  /// Its libraries lie in `../lib`, once links are followed.
  std::string runner = "mlir-runner-22";
  std::string runner_flags;
  std::chrono::duration<double> timeout = std::chrono::minutes(2);  ///< For each command.
};

struct RunnerJob {
  std::string text;      ///< Operations for a module. No two jobs may share a symbol.
  std::string function;  ///< The one to call.
  std::vector<std::vector<Tensor>> calls;  ///< The arguments of each call.
};

struct RunnerAnswer {
  enum class Status { ran, not_lowered, failed };

  Status status = Status::ran;
  std::string detail;                        ///< What the tool said, unless it ran.
  std::vector<std::vector<Tensor>> results;  ///< Of each call.
};

/// One answer for each job. They share a module, which is split if a tool fails on it.
/// Throws InputError when a text does not parse or an argument does not fit, and Unsupported for
/// an unranked argument or result.
std::vector<RunnerAnswer> run_on_mlir_runner(std::span<const RunnerJob> jobs,
                                             const RunnerTools& tools = {});

}  // namespace tensorcheck
