#pragma once

#include <string>

#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// "2x2xf32 [[1, 2], [3, 4]]". Past `most_elements`, "..." stands for the rest.
std::string tensor_text(const Tensor& tensor, Int most_elements);

/// As `tensor_text`, but a long tensor of nearly one value is given by its exceptions:
/// "8x8xf32 all 0 but [3, 1] = nan".
std::string brief_text(const Tensor& tensor);

}  // namespace tensorcheck
