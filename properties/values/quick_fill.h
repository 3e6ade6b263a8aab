#pragma once

// The distributions `quick_integers` and `quick_reals`, for large tensors.

#include "properties/values/fill.h"

namespace tensorcheck {

bool is_quick(const Fill& fill);
/// Whether a quick distribution is defined for the numbers of `fill`.
bool has_quick_form(const Fill& fill);

/// Sets `part` to the elements from `first` on. `fill` must have a quick form.
void draw_quickly(const Fill& fill, Int first, Tensor& part);

/// The numbers among which a valid recipe of `quick_integers` draws.
Tensor quick_choices(const Fill& fill, DType dtype);

}  // namespace tensorcheck
