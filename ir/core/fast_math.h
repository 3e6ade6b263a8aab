#pragma once

// Steps of IEEE 754, and what the fast-math flags of their operation change about them.

#include <mlir/Dialect/Arith/IR/Arith.h>

#include "ir/core/emitter.h"

namespace tensorcheck::core {

using mlir::arith::FastMathFlags;

/// Whether `op`, which may be null, has any of `flag`.
bool has_flag(mlir::Operation* op, FastMathFlags flag);
Assumed assumption_of(mlir::Operation* op);
/// `x` as the flags of `op` let it see or give it.
ValueId assumed(const Emitter& emit, mlir::Operation* op, ValueId x);
/// The other flags of `op`, as `Liberties`.
std::uint8_t liberties_of(mlir::Operation* op);

/// A step that IEEE 754 fixes, unless one of the `loosening` flags is set.
ValueId ieee_step(const Emitter& emit, Operator step, Results operands,
                  std::optional<DType> result = {}, FastMathFlags loosening = FastMathFlags::none);

/// Nothing computes in 8 bits. f32 has over twice their digits, so rounding twice does no harm.
ValueId widened(const Emitter& emit, ValueId x);

/// The operation `name` that gives operand `k`, if the two may be contracted. Else null.
mlir::Operation* contractible(const Emitter& emit, unsigned k, std::string_view name);

/// Lowers an operation between what its flags assume of its operands and of its results.
Results between_assumptions(const Emitter& given, Results (*lower)(const Emitter&));
template <Results (*Lower)(const Emitter&)>
Results flagged(const Emitter& emit) {
  return between_assumptions(emit, Lower);
}

}  // namespace tensorcheck::core
