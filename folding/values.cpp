#include "folding/values.h"

#include <llvm/Support/MathExtras.h>

#include "ir/import.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

bool is_holdable(mlir::ShapedType type) {
  std::uint64_t count = 1;
  for (const Int size : type.getShape()) {
    count = llvm::SaturatingMultiply<std::uint64_t>(count, std::max<Int>(size, 1));
  }
  return type.getRank() <= limit(Limit::rank) && count <= max_folded_elements &&
         find_dtype(type.getElementType());
}

}  // namespace

std::optional<Shape> shape_of(mlir::Value value) {
  const auto type = mlir::dyn_cast<mlir::RankedTensorType>(value.getType());
  return type ? std::optional(type.getShape().vec()) : std::nullopt;
}

std::optional<DType> dtype_of(mlir::Value value) {
  const auto type = mlir::dyn_cast<mlir::TensorType>(value.getType());
  return type ? find_dtype(type.getElementType()) : std::nullopt;
}

mlir::RankedTensorType static_type_of(mlir::Value value) {
  const auto type = mlir::dyn_cast<mlir::RankedTensorType>(value.getType());
  return type && type.hasStaticShape() ? type : nullptr;
}

std::optional<TensorType> tensor_type_of(mlir::Value value) {
  const mlir::RankedTensorType type = static_type_of(value);
  if (!type || !is_holdable(type)) return std::nullopt;
  return TensorType{to_dtype(type.getElementType()), type.getShape().vec()};
}

mlir::Operation* producer(mlir::Value value, std::string_view name) {
  mlir::Operation* const op = value.getDefiningOp();
  return op != nullptr && name_of(op) == name ? op : nullptr;
}

SideEffects effects_of(mlir::Operation* op) {
  const DialectOperator* const listed = find_operator(name_of(op));
  return listed != nullptr ? listed->effects : SideEffects::any;
}

bool is_pure(mlir::Operation* op) {
  const auto stop_at_effect = [](mlir::Operation* inner) {
    return effects_of(inner) == SideEffects::none ? mlir::WalkResult::advance()
                                                  : mlir::WalkResult::interrupt();
  };
  return op->getNumResults() > 0 && !op->walk(stop_at_effect).wasInterrupted();
}

bool is_constant(mlir::Operation* op) { return has_role(op, OperatorRole::constant); }

mlir::ElementsAttr elements_of(mlir::Value value) {
  mlir::Operation* const op = value.getDefiningOp();
  if (op == nullptr || !is_constant(op)) return {};
  const mlir::Attribute stored = constant_elements(op);
  if (!mlir::isa_and_present<mlir::DenseIntOrFPElementsAttr, mlir::DenseResourceElementsAttr>(
          stored)) {
    return {};
  }
  // A quantized constant stores plain integers, which are not its values.
  const auto elements = mlir::cast<mlir::ElementsAttr>(stored);
  const bool agree = elements.getType() == value.getType() || name_of(op) == "tosa.const_shape";
  return agree ? elements : nullptr;
}

mlir::DenseElementsAttr dense_of(mlir::Value value) {
  return mlir::dyn_cast_if_present<mlir::DenseElementsAttr>(elements_of(value));
}

std::optional<Tensor> tensor_of(mlir::Value value) {
  const mlir::ElementsAttr elements = elements_of(value);
  if (!elements || !is_holdable(elements.getShapedType())) return std::nullopt;
  try {
    return to_tensor(elements);
  } catch (const Unsupported&) {
    return std::nullopt;  // An elided resource.
  }
}

std::optional<Tensor> splat_tensor_of(mlir::Value value) {
  mlir::DenseElementsAttr dense = dense_of(value);
  if (!dense || !dense.isSplat() || dense.empty() || !find_dtype(dense.getElementType())) {
    return std::nullopt;
  }
  return to_tensor(dense.resizeSplat(mlir::RankedTensorType::get({}, dense.getElementType())));
}

std::optional<Number> splat_of(mlir::Value value) {
  const auto scalar = splat_tensor_of(value);
  return scalar ? std::optional(number_at(*scalar, 0)) : std::nullopt;
}

}  // namespace tensorcheck
