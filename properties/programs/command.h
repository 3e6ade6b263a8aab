#pragma once

// What can be told from the command line of an optimizer, and by asking it.

#include <optional>
#include <string>
#include <vector>

#include "properties/programs/program.h"
#include "properties/verify/optimizer.h"

namespace tensorcheck::programs {

/// A pass, and a command that runs those up to it and no later one.
struct Stage {
  std::string pass;
  std::string command;
};

/// The passes of `command` in order: its flags, the entries of a --pass-pipeline, and the later
/// commands of a shell pipeline. Empty when it has none or cannot be taken apart.
std::vector<Stage> stages_of(const std::string& command);

/// What the known faults of an optimizer are filed under.
struct Identity {
  std::string subject;  ///< The program's name without directory or release, such as "mlir-opt".
  std::string version;  ///< What an `opt` tool answers to --version, such as "22.1.8"; else "".
  std::string command;  ///< As it was typed, if that is a name for it too.
};
Identity identity_of(const Optimizer& optimizer, Seconds timeout);

/// An LLVM tool that crashes spends most of its time on naming the frames of its stack. This keeps
/// those that we start from doing so.
void spare_stack_traces();

struct Probe {
  int release = 0;
  Seconds startup{0};  ///< How long a call takes at least.
};

/// Finds the newest release whose `dialect` the optimizer reads, or checks that it reads the
/// constants of `given`. Throws InputError with the cause when it does not.
Probe probe(const DrawnDialect& dialect, const Optimizer& optimizer, std::optional<int> given);

}  // namespace tensorcheck::programs
