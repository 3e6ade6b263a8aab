#pragma once

#include <string>
#include <vector>

#include "optimized/worker/launch.h"
#include "properties/kernels/generator.h"

namespace tensorcheck {

/// Checks the cases in `files` on a backend, and shrinks the failures. "-" is standard input. One
/// that is malformed is named in the result, and the others go on. Throws InputError.
Result check_kernels(const std::vector<std::string>& files, const Launch& launch,
                     const CampaignOptions& options, const Pins& pins);

/// The same for drawn cases.
inline Result fuzz_kernels(const Launch& launch, const CampaignOptions& options, const Pins& pins) {
  return check_kernels({}, launch, options, pins);
}

}  // namespace tensorcheck
