#pragma once

// Has an optimizer changed a function, or only printed it in its own way?

#include "ir/program.h"

namespace tensorcheck {

/// Whether both have the same operators, connected alike, and each means the same in both. A tool
/// that prints a program may add the attributes that have defaults, and spell numbers anew.
bool is_respelled(const Function& before, const Function& after);

/// Moving or merging constants, and dropping what nothing uses, are no change.
bool is_changed(const Function& before, const Function& after);

}  // namespace tensorcheck
