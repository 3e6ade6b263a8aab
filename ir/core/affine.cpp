// Affine maps, and the operators that compute indices with them. A signed overflow is poison.

#include <mlir/Dialect/Affine/IR/AffineOps.h>

#include <array>

#include "ir/core/emitter.h"

namespace tensorcheck::core {
namespace {

ValueId unwrapped(const Emitter& emit, WordFunction function, ValueId a, ValueId b) {
  return emit.word({.function = function, .bits = index_bits, .no_signed_wrap = true}, {a, b});
}

ValueId divided(const Emitter& emit, WordFunction function, ValueId a, ValueId b) {
  emit.presume(emit.on_indices(WordFunction::lt_signed, emit.index(0), b),
               "a divisor is not positive");
  return emit.on_indices(function, a, b);
}

ValueId modulo(const Emitter& emit, ValueId a, ValueId b) {
  using enum WordFunction;
  return emit.on_indices(sub, a, emit.on_indices(mul, divided(emit, floor_div_signed, a, b), b));
}

/// The results of its map, combined.
template <WordFunction Combine>
Results mapped(const Emitter& emit) {
  const mlir::AffineMap map = mlir::cast<mlir::AffineMapAttr>(attribute(emit.op, "map")).getValue();
  const Results dimensions = dims(emit.operands, 0, map.getNumDims());
  const Results symbols = dims(emit.operands, map.getNumDims(), map.getNumInputs());
  Results result;
  for (const mlir::AffineExpr expression : map.getResults()) {
    const ValueId next = affine_value(emit, expression, dimensions, symbols);
    result = {result.empty() ? next : emit.on_indices(Combine, result[0], next)};
  }
  return result;
}

Results delinearized(const Emitter& emit) {
  const Results basis =
      emit.values(mlir::cast<mlir::affine::AffineDelinearizeIndexOp>(emit.op).getMixedBasis());
  Results point(emit.results.size(), emit.operands[0]);
  for (std::size_t k = point.size(), next = basis.size(); k-- > 1;) {
    point[k] = modulo(emit, point[0], basis[--next]);
    point[0] = emit.on_indices(WordFunction::floor_div_signed, point[0], basis[next]);
  }
  if (basis.size() == point.size() && !basis.empty()) {
    emit.presume(emit.on_indices(WordFunction::lt_unsigned, point[0], basis[0]),
                 "the index is past its outer bound");
  }
  return point;
}

Results linearized(const Emitter& emit) {
  using enum WordFunction;
  auto op = mlir::cast<mlir::affine::AffineLinearizeIndexOp>(emit.op);
  const Results point = emit.values(op.getMultiIndex());
  const Results basis = emit.values(op.getMixedBasis());
  const std::size_t unbounded = point.size() - basis.size();
  ValueId position = emit.index(0);
  for (std::size_t k = 0; k < point.size(); ++k) {
    if (k >= unbounded) {
      const ValueId extent = basis[k - unbounded];
      if (op.getDisjoint()) {
        emit.presume(emit.on_indices(le_signed, emit.index(0), extent), "its basis is negative");
        emit.presume(emit.on_indices(k == 0 ? lt_signed : lt_unsigned, point[k], extent),
                     "its indices are not disjoint");
      }
      position = unwrapped(emit, mul, position, extent);
    }
    position = unwrapped(emit, add, position, point[k]);
  }
  return {position};
}

constexpr auto affine_table = std::to_array<Rule>({
    {"affine.apply", mapped<WordFunction::add>},
    {"affine.delinearize_index", delinearized},
    {"affine.linearize_index", linearized},
    {"affine.max", mapped<WordFunction::max_signed>},
    {"affine.min", mapped<WordFunction::min_signed>},
});

}  // namespace

std::span<const Rule> affine_rules() { return affine_table; }

ValueId affine_value(const Emitter& emit, mlir::AffineExpr expression, const Results& dimensions,
                     const Results& symbols) {
  if (const auto constant = mlir::dyn_cast<mlir::AffineConstantExpr>(expression))
    return emit.index(constant.getValue());
  if (const auto dimension = mlir::dyn_cast<mlir::AffineDimExpr>(expression))
    return dimensions.at(dimension.getPosition());
  if (const auto symbol = mlir::dyn_cast<mlir::AffineSymbolExpr>(expression))
    return symbols.at(symbol.getPosition());
  const auto binary = mlir::cast<mlir::AffineBinaryOpExpr>(expression);
  const ValueId a = affine_value(emit, binary.getLHS(), dimensions, symbols);
  const ValueId b = affine_value(emit, binary.getRHS(), dimensions, symbols);
  switch (binary.getKind()) {
    case mlir::AffineExprKind::Add: return unwrapped(emit, WordFunction::add, a, b);
    case mlir::AffineExprKind::Mul: return unwrapped(emit, WordFunction::mul, a, b);
    case mlir::AffineExprKind::FloorDiv: return divided(emit, WordFunction::floor_div_signed, a, b);
    case mlir::AffineExprKind::CeilDiv: return divided(emit, WordFunction::ceil_div_signed, a, b);
    default: return modulo(emit, a, b);
  }
}

}  // namespace tensorcheck::core
