#pragma once

#include <filesystem>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "ir/source.h"
#include "properties/values/fill.h"
#include "reference/graph/executor.h"
#include "reports/result.h"

namespace tensorcheck {

/// What `run` is told.
struct RunOptions {
  std::string function;  ///< Empty for all that are public.
  /// One for each argument. Without them, the arguments are drawn.
  std::vector<std::filesystem::path> inputs;
  std::uint64_t seed = 0;
  ValueFamily values = ValueFamily::real;
  bool draw_weights = false;
  bool split = false;
  bool check = false;  ///< Hold each operator that the backend runs to the reference's bound.
  std::filesystem::path out;  ///< Where .npy files go; empty for nowhere.
  Int print_limit = 1024;     ///< Elements of each tensor.
};

/// Runs a program on `backend`, or on the reference when that is null. Results go to
/// `out`. Errors, warnings and which operators ran where go to `log`. Throws InputError when the
/// options do not suit the program.
ExitStatus run_program(const Source& source, const RunOptions& options,
                       std::unique_ptr<Executor> backend, std::ostream& out, std::ostream& log);

/// `name` with only characters that are safe in a file's name.
std::string file_stem(std::string name);

}  // namespace tensorcheck
