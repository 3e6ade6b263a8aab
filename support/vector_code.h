#pragma once

// For loops that the compiler can vectorize by itself. Code that names Highway's operations has a
// source of its own, such as reference/fast/gemm.cpp, and does not include this.

#include <utility>

#include "support/vector_targets.h"

#define HWY_TARGET_INCLUDE "support/vector_code_per_target.h"
#include <hwy/foreach_target.h>

#include "support/vector_code_per_target.h"

namespace tensorcheck {

/// Calls `Function` as compiled, with all that it calls, for the chosen target. All targets give
/// the same results, since products are never fused into sums.
template <auto Function, class... Arguments>
auto vectorized(Arguments&&... arguments) {
  const auto call = [&] { return Function(std::forward<Arguments>(arguments)...); };
  return TENSORCHECK_DISPATCH(inline_whole<decltype(call)>)(call);
}

}  // namespace tensorcheck
