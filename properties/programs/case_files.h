#pragma once

// The file of a finding is a lit test that `verify` fails, with what went wrong in its comments.

#include <string>

#include "properties/engine/ledger.h"
#include "properties/programs/trials.h"

namespace tensorcheck::programs {

/// Saves the program on which `trial` was made, and says so in `finding`. One of a pattern gets a
/// directory with before.mlir and after.mlir.
void save_program(Finding& finding, const ProgramCase& test, const Trial& trial,
                  const Effort& effort, const TrialRunner& runner, Ledger& ledger);
/// The same for a module that only fails as a whole.
void save_module(Finding& finding, const std::string& text, const std::string& optimizer,
                 Ledger& ledger);

}  // namespace tensorcheck::programs
