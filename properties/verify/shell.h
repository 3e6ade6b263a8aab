#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace tensorcheck {

struct ShellRun {
  int status = 0;  ///< As a shell gives it: 128 plus the number, for a signal.
  bool timed_out = false;
  bool overflowed = false;
  std::string output;
  std::string errors;  ///< The first 64 KB.
};

/// Runs `command` through /bin/sh on `input`. Whatever it starts ends with it, at the time limit,
/// past `most_output` bytes, and when this process dies. A command that a signal from outside has
/// disturbed is run again. Throws InputError.
ShellRun run_shell(const std::string& command, std::string_view input,
                   std::chrono::duration<double> timeout, std::size_t most_output);

}  // namespace tensorcheck
