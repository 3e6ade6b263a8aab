#pragma once

// Who is to blame for the failure of a program: which pass, or none?

#include <optional>
#include <string>

#include "properties/programs/trials.h"

namespace tensorcheck::programs {

/// The first pass after which the program fails. Empty if the command has no passes to tell apart.
std::string first_breaking_pass(const TrialRunner& runner, const ProgramCase& test,
                                const Effort& effort);

/// A refusal is no finding if the tool refuses without its passes too, or if a pass that is there
/// to refuse programs does.
std::optional<std::string> reason_to_refuse(const TrialRunner& runner, const ProgramCase& test,
                                            const Trial& trial);

}  // namespace tensorcheck::programs
