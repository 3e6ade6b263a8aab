#pragma once

#include <optional>

#include "properties/engine/known_faults.h"
#include "properties/programs/trials.h"

namespace tensorcheck::programs {

/// How the saved case of a known fault has failed.
struct ReplayedFault {
  Finding finding;
  bool stops = false;  ///< It keeps the optimizer from giving any program back.
};

/// Nothing if the saved case no longer shows the fault. Throws InputError.
std::optional<ReplayedFault> replay_fault(const KnownFault& fault, const TrialRunner& runner);

}  // namespace tensorcheck::programs
