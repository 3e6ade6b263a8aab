#pragma once

#include "reference/tensor/shape.h"

namespace tensorcheck {

/// The solver's steps for a function that the user gives, and for one of thousands that are drawn.
inline constexpr Int given_proof_limit = 8'000'000;
inline constexpr Int drawn_proof_limit = 50'000;

}  // namespace tensorcheck
