#pragma once

#include <functional>
#include <vector>

#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// Makes as many elements as it can 0, or else 1, and the rest short, while `fails` holds. It calls
/// `fails` at most `budget` times, and the last call that held was on the inputs that it leaves.
void shrink_inputs(std::vector<Tensor>& inputs, Int budget,
                   const std::function<bool(const std::vector<Tensor>&)>& fails);

}  // namespace tensorcheck
