#pragma once

// What a fill lays over the elements that it has drawn. `part` holds those from `first` on.

#include "properties/values/fill.h"

namespace tensorcheck {

void lay_stretches(const Fill& fill, Int first, Tensor& part);
void vary_nans(const Fill& fill, Int first, Tensor& part);

}  // namespace tensorcheck
