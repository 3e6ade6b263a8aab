// The operators of the tensor dialect that make or reshape whole tensors.

#include <mlir/Dialect/Tensor/IR/Tensor.h>

#include <algorithm>
#include <array>

#include "ir/core/emitter.h"

namespace tensorcheck::core {
namespace {

Shape result_shape(const Emitter& emit, mlir::ValueRange dynamic) {
  return emit.shape_from(emit.op->getResult(0).getType(), dynamic);
}

Results empty(const Emitter& emit) {
  return {emit.unspecified({emit.result_type(), result_shape(emit, emit.op->getOperands())})};
}

Results splat(const Emitter& emit) {
  return {
      emit.broadcast(emit.operands[0], result_shape(emit, emit.op->getOperands().drop_front()))};
}

Results generated(const Emitter& emit) {
  const Shape shape = result_shape(emit, emit.op->getOperands());
  if (element_count(shape) == 0) return {emit.unspecified({emit.result_type(), shape})};
  return {emit.broadcast(emit.body_at_points(shape)[0], shape)};
}

Results from_elements(const Emitter& emit) {
  GraphBuilder& builder = emit.builder;
  Tensor constant(TensorType{emit.result_type(), result_shape(emit, {})});
  bool is_constant = true;
  Results elements;
  for (const ValueId element : emit.operands) {
    const Tensor* const known = builder.known(element);
    is_constant = is_constant && known != nullptr;
    if (known != nullptr)
      std::ranges::copy(known->bytes(), &constant.bytes()[elements.size() * known->bytes().size()]);
    elements.push_back(builder.reshape(element, {1}));
  }
  if (is_constant) return {builder.constant(std::move(constant))};
  return {builder.reshape(emit.joined_along(elements, 0), constant.shape())};
}

Results dimension(const Emitter& emit) {
  const Shape shape = emit.shape();
  Tensor extents(TensorType{DType::s64, {rank(shape)}});
  for (Int d = 0; d < rank(shape); ++d) extents.set_integer(d, shape[d]);
  return {emit.gathered(emit.builder.constant(std::move(extents)), {emit.operands[1]})};
}

Results tensor_rank(const Emitter& emit) { return {emit.index(rank(emit.shape()))}; }

Results concatenated(const Emitter& emit) {
  return {emit.builder.apply(Concat{emit.integer("dim")}, emit.operands)};
}

Results reshaped(const Emitter& emit) {
  Results extents;
  for (Int d = 0; d < emit.shape(1)[0]; ++d) {
    const ValueId extent = emit.gathered(emit.operands[1], {emit.index(d)});
    const int bits = bits_of(emit.op->getOperand(1).getType());
    extents.push_back(emit.word({WordFunction::resize_signed, bits, index_bits}, {extent}));
  }
  return {emit.builder.reshape(emit.operands[0], emit.sizes(extents))};
}

Shape collapsed_shape(const Shape& shape, llvm::ArrayRef<mlir::ReassociationIndices> groups) {
  Shape collapsed;
  for (const mlir::ReassociationIndices& group : groups)
    collapsed.push_back(element_count(dims(shape, group.front(), group.back() + 1)));
  return collapsed;
}

Results collapsed(const Emitter& emit) {
  const auto groups = mlir::cast<mlir::tensor::CollapseShapeOp>(emit.op).getReassociationIndices();
  return {emit.builder.reshape(emit.operands[0], collapsed_shape(emit.shape(), groups))};
}

Results expanded(const Emitter& emit) {
  auto op = mlir::cast<mlir::tensor::ExpandShapeOp>(emit.op);
  const Shape shape = emit.sizes(emit.values(op.getMixedOutputShape()));
  require(collapsed_shape(shape, op.getReassociationIndices()) == emit.shape(),
          "its output shape does not multiply to that of its operand");
  return {emit.builder.reshape(emit.operands[0], shape)};
}

Results padded(const Emitter& emit) {
  GraphBuilder& builder = emit.builder;
  auto op = mlir::cast<mlir::tensor::PadOp>(emit.op);
  const Pad pad{emit.sizes(emit.values(op.getMixedLowPad())),
                emit.sizes(emit.values(op.getMixedHighPad()))};
  const Shape shape = result_shapes(pad, std::array{emit.shape(), Shape()})[0];
  if (element_count(shape) == element_count(emit.shape()))
    return {builder.reshape(emit.operands[0], shape)};
  const auto around = [&](ValueId x, ValueId filling) { return builder.apply(pad, {x, filling}); };
  Nesting inner = emit.nesting();
  inner.conditional = true;
  inner.active = around(emit.broadcast(builder.integer(DType::boolean, 0), emit.shape()),
                        builder.integer(DType::boolean, 1));
  const ValueId filling = emit.within(inner, [&] { return emit.body_at_points(shape); })[0];
  if (element_count(builder.shape(filling)) == 1) return {around(emit.operands[0], filling)};
  return {emit.select(*inner.active, filling,
                      around(emit.operands[0], builder.integer(emit.dtype(), 0)))};
}

constexpr auto tensor_table = std::to_array<Rule>({
    {"tensor.collapse_shape", collapsed},
    {"tensor.concat", concatenated},
    {"tensor.dim", dimension},
    {"tensor.empty", empty},
    {"tensor.expand_shape", expanded},
    {"tensor.from_elements", from_elements},
    {"tensor.generate", generated, OperatorRole::control},
    {"tensor.pad", padded, OperatorRole::control},
    {"tensor.rank", tensor_rank},
    {"tensor.reshape", reshaped},
    {"tensor.splat", splat},
});

}  // namespace

std::span<const Rule> tensor_rules() { return tensor_table; }

}  // namespace tensorcheck::core
