#pragma once

#include "properties/programs/patterns.h"

namespace tensorcheck::programs::stablehlo {

std::span<const OperatorInfo> operator_table();

/// Of f32 or i32.
Int small_constant(Builder& builder, const Type& type, bool nonzero = false);

}  // namespace tensorcheck::programs::stablehlo
