#pragma once

#include <span>

#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// `Tensor::set` for the elements from `first` on, in vector code for the common types.
void set_elements(Tensor& tensor, Int first, std::span<const double> values);

}  // namespace tensorcheck
