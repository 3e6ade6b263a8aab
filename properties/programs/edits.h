#pragma once

// The changes that shrinking makes. None checks that the program stays valid.

#include "properties/programs/program.h"

namespace tensorcheck::programs {

void redirect(Program& program, Int from, Int to);

/// Puts the steps of `region` in front of the operation `at`, and gives their result to its users.
void inline_region(Program& program, Int at, const Program& region);

void erase_axis(List& list, Int axis, Int each = 1);

/// Removes `axis` from whatever in `step` is written for `axes` axes.
void drop_axis(Step& step, Int axes, Int axis);

/// What an entry of a parameter may shrink to. `size` is that of the result at its place.
List simpler_entries(const Key& key, Int entry, Int size);

}  // namespace tensorcheck::programs
