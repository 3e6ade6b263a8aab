#pragma once

#include <memory>

#include "optimized/backend.h"

namespace tensorcheck::eigen {

/// Kernels written on Eigen's vectorized arrays and matrix products.
std::unique_ptr<Backend> make_backend();

}  // namespace tensorcheck::eigen
