#pragma once

// Vector code is compiled for each of Highway's targets, and the best one that the CPU has is run.
// Only Highway's headers are used. Its library would make the choice, but it calibrates a timer
// when it is loaded, which takes longer than all the rest of a worker's start.

// No CPU that matters stops at SSSE3, and SVE's vectors cannot stand in arrays.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#define HWY_DISABLE_PCLMUL_AES
#include <hwy/targets.h>

#include <array>
#include <cstdint>
#include <vector>

namespace tensorcheck {

/// Those that this CPU can run, the best first.
const std::vector<std::int64_t>& vector_targets();
/// The best, until a test updates it to another.
hwy::ChosenTarget& chosen_vector_target();

}  // namespace tensorcheck

/// The chosen target's copy of a function that is defined in `HWY_NAMESPACE`.
#define TENSORCHECK_DISPATCH(function)                                                    \
  ([] {                                                                                   \
    static constexpr std::array<decltype(&HWY_STATIC_DISPATCH(function)),                 \
                                HWY_MAX_DYNAMIC_TARGETS + 2>                              \
        copies{nullptr, HWY_CHOOSE_TARGET_LIST(function), HWY_CHOOSE_FALLBACK(function)}; \
    return copies[chosen_vector_target().GetIndex()];                                     \
  }())
