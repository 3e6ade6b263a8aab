#pragma once

#include <memory>
#include <string>

#include "optimized/backend.h"

namespace tensorcheck::blas {

/// The matrix products of a CBLAS. Throws InputError with the cause.
std::unique_ptr<Backend> load_backend(const std::string& library);

}  // namespace tensorcheck::blas
