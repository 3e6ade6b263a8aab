#pragma once

#include "properties/kernels/generators/case_choices.h"

namespace tensorcheck {

/// Gives some of the drawn cases what `Feature::compression` stands for. The others stay as they
/// are, and nothing is drawn for them. `wanted` are the types that the user has asked for, if any.
void maybe_compress(const CaseChoices& choices, const std::vector<DType>& wanted,
                    Primitive& primitive);

}  // namespace tensorcheck
