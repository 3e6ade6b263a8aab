#pragma once

#include <cstdint>

#include "properties/kernels/kernel_case.h"

namespace tensorcheck {

/// Sets `test.values` and chooses a fill for each input, to suit the operator and its types.
/// `numerics` decides which special values are drawn. 8-bit products stay within what every
/// implementation sums exactly, unless `full_int8`.
void plan_values(KernelCase& test, ValueFamily family, std::uint64_t seed,
                 const Numerics& numerics = {}, bool full_int8 = false);

}  // namespace tensorcheck
