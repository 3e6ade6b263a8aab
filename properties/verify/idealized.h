#pragma once

// The worst-case bound of a long sum in a narrow type accepts anything, and so do the bounds of
// all that follows it. But no rewrite can rely on how a sum is rounded, since its order is free,
// nor on the error of an operator that it leaves as it is. So the programs are compared once more
// with only those errors that the rewrite itself may trade for others.

#include <optional>

#include "properties/verify/changes.h"

namespace tensorcheck {

/// Two graphs in which every float is an f64. Operators that the rewrite added or removed keep the
/// error of their own type, unless they are sums. So do all that work on constants alone, and a new
/// constant may be the rounded merger of old ones.
struct Idealized {
  Idealized(const Changes& changes, std::optional<DType> narrows_to);

  Graph source;
  Graph rewritten;
};

/// `tensor`, in f64 if it holds floats.
Tensor idealized(const Tensor& tensor);

}  // namespace tensorcheck
