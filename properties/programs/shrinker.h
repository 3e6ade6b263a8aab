#pragma once

#include <vector>

#include "properties/programs/program.h"

namespace tensorcheck::programs {

/// Valid programs with a part of this one's operations, the smallest first.
std::vector<Program> fewer_operations(const Program& program);

/// Those, and then the programs with simpler types, shapes, parameters or constants. A broadcast
/// may be written out, so a caller must not go back to a program that it has left.
std::vector<Program> simpler_programs(const Program& program);

}  // namespace tensorcheck::programs
