#include "optimized/contract.h"

#include <algorithm>
#include <cmath>

namespace tensorcheck {

Numerics Contract::numerics_for(const Problem& problem) const {
  Numerics result = numerics;
  const auto is_bf16 = [](const Argument& argument) { return argument.type.dtype == DType::bf16; };
  if (bf16_flushes && result.subnormals == Subnormals::kept &&
      std::ranges::any_of(problem.arguments(), is_bf16)) {
    result.subnormals = Subnormals::may_flush;
  }
  return result;
}

bool Contract::needs_exact_int8(const Problem& problem, const std::vector<Tensor>& inputs) const {
  if (exact_int8_implementations.empty() || !problem.is_integer_product()) return false;
  // The instruction multiplies unsigned by signed bytes, so a signed source is shifted by 128.
  const double shift = inputs[0].dtype() == DType::s8 ? 128 : 0;
  double source = shift;
  for (const double x : inputs[0].values()) source = std::max(source, x + shift);
  return std::ranges::any_of(inputs[1].values(), [&](double weight) {
    return 2 * source * std::abs(weight) > 32767 || (shift != 0 && std::fmod(weight, 2) != 0);
  });
}

}  // namespace tensorcheck
