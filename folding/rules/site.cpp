#include <mlir/IR/PatternMatch.h>

#include "folding/rules/rule.h"

namespace tensorcheck {
namespace {

Tensor integer_tensor(DType dtype, const std::vector<Int>& list) {
  Tensor tensor({dtype, {std::ssize(list)}});
  for (Int i = 0; i < tensor.size(); ++i) tensor.set_integer(i, list[i]);
  return tensor;
}

}  // namespace

bool Site::replace(mlir::ValueRange values) {
  if (!llvm::equal(values.getTypes(), op_->getResultTypes())) return false;
  rewriter_.replaceOp(op_, values);
  return true;
}

bool Site::replace_with_constants(llvm::ArrayRef<mlir::DenseElementsAttr> elements) {
  llvm::SmallVector<mlir::Value> values;
  for (const mlir::DenseElementsAttr each : elements) values.push_back(create_constant(each));
  return replace(values);
}

bool Site::replace_with_splat(Number value) {
  const mlir::RankedTensorType type = static_type_of(result());
  const auto dtype = dtype_of(result());
  if (!type || !dtype || type.getNumElements() == 0) return false;
  Tensor scalar({*dtype, {}});
  if (is_float(*dtype)) {
    scalar.set(0, static_cast<double>(value));
  } else {
    scalar.set_integer(0, static_cast<WideInt>(value));
  }
  return replace_with_constants(to_attribute(scalar, type));
}

bool Site::replace_with_block(mlir::Block& block, mlir::ValueRange arguments) {
  mlir::Operation* const yield = &block.back();
  if (!llvm::equal(block.getArgumentTypes(), arguments.getTypes()) ||
      !llvm::equal(yield->getOperandTypes(), op_->getResultTypes())) {
    return false;
  }
  rewriter_.inlineBlockBefore(&block, op_, arguments);
  const llvm::SmallVector<mlir::Value> yielded(yield->getOperands());
  rewriter_.eraseOp(yield);
  return replace(yielded);
}

mlir::Operation* Site::copy(mlir::Operation* model, mlir::Value input, mlir::Type type) {
  mlir::Operation* const op = rewriter_.clone(*model);
  op->setOperand(0, input);
  if (type) op->getResult(0).setType(type);
  return op;
}

mlir::Operation* Site::create(std::string_view name, mlir::ValueRange operands, mlir::Type type) {
  return rewriter_.create(mlir::OperationState(op_->getLoc(), name, operands, type));
}

mlir::Value Site::create_shape(const std::vector<Int>& sizes) {
  const mlir::Type type = mlir::OpaqueType::get(rewriter_.getStringAttr("tosa"),
                                                "shape<" + std::to_string(sizes.size()) + ">");
  mlir::Operation* const op = create("tosa.const_shape", {}, type);
  op->setAttr(name(settings_.constant_key), rewriter_.getIndexTensorAttr(sizes));
  return op->getResult(0);
}

mlir::Value Site::create_constant(const Tensor& tensor) {
  const mlir::Type element = to_element_type(tensor.dtype(), op_->getContext());
  return create_constant(
      to_attribute(tensor, mlir::RankedTensorType::get(tensor.shape(), element)));
}

mlir::Value Site::create_constant(mlir::DenseElementsAttr elements) {
  const Dialect& dialect = *find_dialect(name_of(op_));
  const auto constant =
      std::ranges::find(dialect.operators, OperatorRole::constant, &DialectOperator::role);
  mlir::Operation* const op = create(constant->name, {}, elements.getType());
  op->setAttr(dialect.name == "tosa" ? name(settings_.constant_key) : "value", elements);
  if (dialect.syntax.normalize != nullptr) dialect.syntax.normalize(op);
  return op->getResult(0);
}

void Site::set_list(mlir::Operation* op, ListParameter parameter, const std::vector<Int>& list) {
  if (parameter.operand >= op->getNumOperands()) {
    if (op->hasAttrOfType<mlir::DenseI32ArrayAttr>(parameter.attribute)) {
      const std::vector<std::int32_t> narrow(list.begin(), list.end());
      op->setAttr(parameter.attribute, rewriter_.getDenseI32ArrayAttr(narrow));
    } else {
      op->setAttr(parameter.attribute, rewriter_.getDenseI64ArrayAttr(list));
    }
    return;
  }
  const mlir::OpBuilder::InsertionGuard guard(rewriter_);
  rewriter_.setInsertionPoint(op);
  const auto type = mlir::dyn_cast<mlir::ShapedType>(op->getOperand(parameter.operand).getType());
  op->setOperand(parameter.operand,
                 type ? create_constant(to_attribute(
                            integer_tensor(to_dtype(type.getElementType()), list), type))
                      : create_shape(list));
}

}  // namespace tensorcheck
