#pragma once

// The inner forms of what reference/bounds/arithmetic.h does between types.

#include "reference/fast/inner/inner.h"

namespace tensorcheck::fast {

/// Whether `stored` and `narrowed` take it.
bool has_inner_conversion(DType type);

/// A subnormal number of the float `type` may be zero too, unless those are kept.
Inner flushed(const Inner& x, DType type);
/// Infinities and NaN become unpredictable.
Inner without_non_finite(const Inner& x);
Inner admitted(const Inner& x, DType type, const Numerics& numerics);

Inner narrowed(const Inner& x, DType type);
Inner between_steps(const Inner& x);

/// As `FusedArithmetic::loaded`.
Inner loaded(const Tensor& tensor, const Box& box, const Arithmetic& arithmetic);
/// As `FusedArithmetic::stored`, but where NaN makes a result unpredictable, it may stay plain.
Inner stored(const Inner& x, DType type);

}  // namespace tensorcheck::fast
