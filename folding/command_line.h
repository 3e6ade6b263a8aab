#pragma once

#include <string>
#include <vector>

#include "folding/optimize.h"

namespace tensorcheck {

struct OptCommand {
  OptimizeOptions options;
  std::string input = "-";
  std::string output = "-";
  bool list_rules = false;
  bool print_statistics = false;
};

/// Reads arguments as mlir-opt does: a flag takes one dash or two, and passes run in the order
/// given. Throws InputError.
OptCommand parse_opt_command(const std::vector<std::string>& arguments);

/// The flags, one to a line, for --help.
std::string opt_flags_help();

}  // namespace tensorcheck
