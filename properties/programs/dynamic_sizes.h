#pragma once

#include "properties/programs/program.h"

namespace tensorcheck::programs {

/// Takes `changed` for `program` if it is valid, and the comparison, which draws the dynamic sizes
/// blindly, will find some that fit: there is only one, or one size suits them all.
bool adopt_if_sizes_are_easy(Program& program, Program changed);

/// Makes a dimension of the arguments dynamic, or one of a result, whose size is known but not
/// declared. Sometimes it makes several.
void hide_dimensions(Program& program);

/// That, or hides sizes of any arguments, weights included, or a rank. It may also hide all sizes
/// or the ranks of results, as they are before shape inference.
void hide_shapes(Program& program);

}  // namespace tensorcheck::programs
