#include <mlir/IR/OpImplementation.h>

#include "ir/tensorflow/common.h"

namespace tensorcheck::tensorflow {

/// `%a, %b {...} : type` where all types agree, and else `(%a, %b) <{...}> : (types) -> type`.
bool parse_operation(mlir::OpAsmParser& parser, mlir::OperationState& state) {
  llvm::SmallVector<mlir::OpAsmParser::UnresolvedOperand> operands;
  if (parser.parseOperandList(operands, mlir::AsmParser::Delimiter::OptionalParen) ||
      (operands.empty() && parser.parseOperandList(operands))) {
    return false;
  }
  if (mlir::succeeded(parser.parseOptionalLess()) &&
      (parser.parseOptionalAttrDict(state.attributes) || parser.parseGreater())) {
    return false;
  }
  mlir::Type type;
  if (parser.parseOptionalAttrDict(state.attributes) || parser.parseColonType(type)) return false;
  const auto function = mlir::dyn_cast<mlir::FunctionType>(type);
  state.addTypes(function ? function.getResults() : llvm::ArrayRef(type));
  return !(function ? parser.resolveOperands(operands, function.getInputs(), parser.getNameLoc(),
                                             state.operands)
                    : parser.resolveOperands(operands, type, state.operands));
}

}  // namespace tensorcheck::tensorflow
