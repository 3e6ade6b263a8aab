#pragma once

// The points of a structured operation. A value "at the points" has a dimension for each loop, of
// size 1 where it does not vary.

#include <mlir/IR/AffineMap.h>

#include "ir/core/emitter.h"

namespace tensorcheck::core {

/// The extent of each loop, from operands of these shapes. Throws ShapeError where they disagree.
Shape loop_extents(llvm::ArrayRef<mlir::AffineMap> maps, const std::vector<Shape>& shapes);

/// The elements of `x` that `map` names, at the points.
ValueId at_points(const Emitter& emit, ValueId x, mlir::AffineMap map, const Shape& extents);

/// `extents`, with 1 for each loop that the `map` of an output does not use.
Shape extents_of_output(mlir::AffineMap map, const Shape& extents);

/// `output`, with `x` written through its `map`. `x` broadcasts to `extents_of_output`.
ValueId written(const Emitter& emit, ValueId x, ValueId output, mlir::AffineMap map,
                const Shape& extents);

/// `x` at all of `shape`, with one dimension for each group of loops.
ValueId grouped(const Emitter& emit, ValueId x, const Shape& shape,
                const std::vector<std::vector<Int>>& groups);
/// `x`, whose dimensions are, or join, the `loops` in order, at the points.
ValueId ungrouped(const Emitter& emit, ValueId x, const std::vector<Int>& loops,
                  const Shape& extents);

}  // namespace tensorcheck::core
