#pragma once

// A program of several sites that does not pass is tried again site by site. So a known fault in
// one site hides nothing in another, and shrinking starts from a small program.

#include <vector>

#include "properties/programs/batches.h"

namespace tensorcheck::programs {

struct TriedProgram {
  ProgramCase test;
  Trial trial;
};

struct TriedComposites {
  /// For each program, what to go by: its sites if they show why it did not pass, and otherwise
  /// itself. Empty for one that the time did not reach.
  std::vector<std::vector<TriedProgram>> pieces;
  std::vector<JointFailure> joint_failures;
};

TriedComposites run_composites(BatchRunner& runner, std::vector<CompositeCase> cases);

}  // namespace tensorcheck::programs
