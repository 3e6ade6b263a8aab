#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"

namespace tensorcheck {

/// --max-rank and its like, which take effect as they are parsed.
void declare_limits(CLI::App& command);

/// Applies those among `arguments` and returns the rest, for a command that parses its own.
std::vector<std::string> take_limits(const std::vector<std::string>& arguments);

}  // namespace tensorcheck
