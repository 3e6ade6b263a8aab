#pragma once

#include "optimized/worker/launch.h"
#include "tests/mutants/detection.h"
#include "tests/mutants/kernels/variant.h"

namespace tensorcheck::mutants {

Launch launch_of(const Variant& variant);

/// Draws and checks the cases of `fuzz` on a faulty variant, up to the first that fails.
std::optional<Detection> hunt(const Variant& faulty, Filter filter, std::uint64_t seed);

}  // namespace tensorcheck::mutants
