#pragma once

#include <string>
#include <vector>

namespace tensorcheck {

// Checkpoints and known faults store these, so they are spelled as Linux does. Each is empty on a
// processor other than x86 and 64-bit Arm.

std::string cpu_model();
/// The extensions of the instruction set, such as "avx512f". No variable of the environment hides
/// one.
std::vector<std::string> cpu_flags();

}  // namespace tensorcheck
