#pragma once

// How a careless but legal caller calls a kernel.

#include <cstdint>

#include "properties/kernels/kernel_case.h"

namespace tensorcheck {

/// Where the buffers lie.
enum class Placing {
  flush_end,
  misaligned,  ///< Each at an odd element of a cache line, and each at another.
  flush_start,
  mixed,  ///< Some aligned, some to 16 bytes, and some only to the element.
};
constexpr const char* spellings(Placing) { return "flush_end misaligned flush_start mixed"; }

/// What those buffers have held in the call before.
enum class Repetition { none, other_values, same_values, some_other_inputs, some_other_elements };
constexpr const char* spellings(Repetition) {
  return "none other_values same_values some_other_inputs some_other_elements";
}

/// Sets `test.execution.calls`. A small case goes on from these choices through all the others.
/// `other` must be the same case with other values.
void plan_calls(KernelCase& test, Placing placing, Repetition repetition, const KernelCase& other,
                std::uint64_t seed);

/// Whether a further call costs little beside getting the case to a kernel at all.
bool is_cheap_to_call(const KernelCase& test);

/// From the randomness in force: the values of `family`, as `plan_values` has them, and the calls.
void draw_values_and_calls(KernelCase& test, ValueFamily family, const Numerics& numerics,
                           bool full_int8 = false);

/// The ways in which a problem that comes without values is run: with those of each family, and
/// between them with each kind of call.
std::vector<KernelCase> with_values_and_calls(const KernelCase& test, const BackendInfo& backend,
                                              const std::vector<ValueFamily>& families,
                                              std::uint64_t seed, const Numerics& numerics);

}  // namespace tensorcheck
