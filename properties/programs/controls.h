#pragma once

#include <vector>

#include "properties/engine/known_faults.h"
#include "properties/programs/program.h"

namespace tensorcheck::programs {

/// The variants of a program that lack the trigger of `fault`, those that keep the most of it
/// first. The fault explains a failure only if none of them fails in the same way. They bring
/// in no type but those of `dtypes`, unless that is empty.
std::vector<Program> controls_for(const Program& program, const KnownFault& fault,
                                  const std::vector<DType>& dtypes);

/// The known fault that would excuse a failure of a program with these features.
FaultDraft draft_for(const Finding& failure, const std::vector<std::string>& features,
                     const std::string& subject, const std::string& version);

}  // namespace tensorcheck::programs
