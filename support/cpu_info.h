#pragma once

#include <string>
#include <vector>

namespace tensorcheck {

// What Linux says of the first processor. Each is empty where it says nothing.

std::string cpu_model();
/// Such as "avx512f". No variable of the environment hides one.
std::vector<std::string> cpu_flags();

}  // namespace tensorcheck
