#pragma once

#include "properties/programs/tosa/operators.h"

namespace tensorcheck::programs::tosa {

inline constexpr Types small_unsigned{DType::u8, DType::u16};

void draw_rescale(Builder& builder, Step& step);
Type infer_rescale(Step& step, const Operands& operands);
void spell_rescale(Statement& s);

}  // namespace tensorcheck::programs::tosa
