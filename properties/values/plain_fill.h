#pragma once

// The distributions `literal`, `integers` and `reals`.

#include "properties/values/fill.h"

namespace tensorcheck {

/// Sets `part` to the elements from `first` on. `fill` must be valid.
void draw_plainly(const Fill& fill, Int first, Tensor& part);

}  // namespace tensorcheck
