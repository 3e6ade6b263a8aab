// The operators of linalg that are no loop nests.

#include <mlir/Dialect/Linalg/IR/Linalg.h>

#include <array>

#include "ir/core/iteration_space.h"

namespace tensorcheck::core {
namespace {

/// How a pack cuts a tensor into tiles. Loop 2d counts the tiles along dimension d, and loop 2d + 1
/// runs within one.
struct Tiling {
  Shape extents;
  std::vector<Int> packed_loops;  ///< Those of the packed tensor's dimensions.

  Shape packed_shape() const {
    Shape shape;
    for (const Int loop : packed_loops) shape.push_back(extents[loop]);
    return shape;
  }
  /// That of the plain tensor, with whole tiles.
  Shape padded_shape() const {
    Shape shape;
    for (Int loop = 0; loop < rank(extents); loop += 2)
      shape.push_back(element_count({extents[loop], extents[loop + 1]}));
    return shape;
  }
};

template <class Op>
Tiling tiling_of(const Emitter& emit, const Shape& plain) {
  auto op = mlir::cast<Op>(emit.op);
  Tiling tiling{Shape(2 * plain.size(), 1), {}};
  const llvm::ArrayRef<Int> outer = op.getOuterDimsPerm();
  for (Int d = 0; d < rank(plain); ++d) {
    tiling.extents[2 * d] = plain[d];
    tiling.packed_loops.push_back(2 * (outer.empty() ? d : outer[d]));
  }
  const Shape tiles = emit.sizes(emit.values(op.getMixedTiles()));
  for (const auto [d, tile] : llvm::zip(op.getInnerDimsPos(), tiles)) {
    require(tile > 0, "a tile is empty");
    tiling.extents[2 * d] = (plain[d] + tile - 1) / tile;
    tiling.extents[2 * d + 1] = tile;
    tiling.packed_loops.push_back(2 * d + 1);
  }
  return tiling;
}

Results packed(const Emitter& emit) {
  const Shape plain = emit.shape(0);
  const Tiling tiling = tiling_of<mlir::linalg::PackOp>(emit, plain);
  require(tiling.packed_shape() == emit.shape(1), "its destination does not have just its tiles");
  ValueId x = emit.operands[0];
  if (Pad pad{Shape(plain.size()), tiling.padded_shape()}; pad.after != plain) {
    const mlir::Value filling = mlir::cast<mlir::linalg::PackOp>(emit.op).getPaddingValue();
    require(filling != nullptr, "a tile is not whole, and it has no padding value");
    for (Int d = 0; d < rank(plain); ++d) pad.after[d] -= plain[d];
    x = emit.builder.apply(pad, {x, emit.value(filling)});
  }
  const ValueId tiles = emit.builder.reshape(x, tiling.extents);
  return {emit.builder.reshape(grouped(emit, tiles, tiling.extents, {tiling.packed_loops}),
                               emit.shape(1))};
}

Results unpacked(const Emitter& emit) {
  const Shape plain = emit.shape(1);
  const Tiling tiling = tiling_of<mlir::linalg::UnPackOp>(emit, plain);
  require(tiling.packed_shape() == emit.shape(0), "its source does not have just its tiles");
  ValueId x = ungrouped(emit, emit.operands[0], tiling.packed_loops, tiling.extents);
  x = emit.builder.reshape(x, tiling.padded_shape());
  for (Int d = 0; d < rank(plain); ++d) x = emit.strided(x, d, 0, plain[d]);
  return {x};
}

Results softmax(const Emitter& emit) {
  if (emit.results.empty()) throw Unsupported("it does not work on tensors");
  require(emit.shape(0) == emit.shape(1), "the shapes of its operands differ");
  if (emit.dtype(0) != emit.dtype(1) || is_storage_only(emit.dtype()) || !is_float(emit.dtype()))
    throw Unsupported("its operands must have one float type of 16 bits or more");
  return {emit.builder.apply(Softmax{emit.integer("dimension")}, {emit.operands[0]})};
}

Results loop_index(const Emitter& emit) {
  return {emit.nesting().loop_indices.at(emit.integer("dim"))};
}

Results loop_nest(const Emitter& emit) { return *lower_structured(emit); }

/// The named loop nests need no row, since their bodies hold no calls.
constexpr auto linalg_table = std::to_array<Rule>({
    {"linalg.generic", loop_nest, OperatorRole::control},
    {"linalg.index", loop_index},
    {"linalg.map", loop_nest, OperatorRole::control},
    {"linalg.pack", packed},
    {"linalg.reduce", loop_nest, OperatorRole::control},
    {"linalg.softmax", softmax},
    {"linalg.unpack", unpacked},
});

}  // namespace

std::span<const Rule> linalg_rules() { return linalg_table; }

}  // namespace tensorcheck::core
