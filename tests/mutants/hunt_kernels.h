#pragma once

#include "optimized/worker/launch.h"
#include "properties/kernels/generator.h"
#include "tests/mutants/detection.h"
#include "tests/mutants/kernels/variant.h"

namespace tensorcheck::mutants {

Launch launch_of(const Variant& variant);

/// Draws and checks the cases of `fuzz`, up to the first that fails.
std::optional<Detection> hunt(const Launch& launch, const CampaignOptions& options,
                              const Pins& pins);
std::optional<Detection> hunt(const Variant& faulty, Filter filter, std::uint64_t seed);

}  // namespace tensorcheck::mutants
