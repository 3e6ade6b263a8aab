#pragma once

#include <functional>

#include "reports/result.h"

namespace CLI {
class App;
}

namespace tensorcheck {

/// Carries out a command once its arguments are parsed.
using Action = std::function<ExitStatus()>;

// Each of these declares one command's options on `command`.
Action declare_accept(CLI::App& command);
Action declare_fuzz(CLI::App& command);
Action declare_check(CLI::App& command);
Action declare_diff(CLI::App& command);
Action declare_opt(CLI::App& command);
Action declare_report(CLI::App& command);
Action declare_run(CLI::App& command);
Action declare_verify(CLI::App& command);

}  // namespace tensorcheck
