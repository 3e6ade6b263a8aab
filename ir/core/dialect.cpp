// The operators of MLIR itself that the programs of every dialect use. Those of func and arith have
// MLIR's own parsers.

#include "ir/dialect.h"

#include <mlir/IR/OpImplementation.h>

namespace tensorcheck {
namespace {

/// `tensor.cast %x : A to B`, which canonicalizers write where they refine a type.
bool parse_cast(mlir::OpAsmParser& parser, mlir::OperationState& state) {
  if (state.name.getStringRef() != "tensor.cast") {
    parser.emitError(parser.getNameLoc(), "is an unknown operator");
    return false;
  }
  mlir::OpAsmParser::UnresolvedOperand operand;
  mlir::Type from;
  return !(parser.parseOperand(operand) || parser.parseOptionalAttrDict(state.attributes) ||
           parser.parseColonType(from) ||
           parser.parseKeywordType("to", state.types.emplace_back()) ||
           parser.resolveOperand(operand, from, state.operands));
}

bool is_plain_cast(mlir::Operation* op) {
  return name_of(op) == "tensor.cast" && op->getNumOperands() == 1 && op->getNumResults() == 1 &&
         op->getNumRegions() == 0;
}

void print_cast(mlir::Operation* op, mlir::OpAsmPrinter& printer) {
  printer << ' ' << op->getOperand(0);
  printer.printOptionalAttrDict(op->getAttrs());
  printer << " : " << op->getOperand(0).getType() << " to " << op->getResult(0).getType();
}

}  // namespace

Dialect core_dialect() {
  return {.name = "tensor",
          .title = "MLIR",
          .prefixes = {"tensor"},
          .syntax = {parse_cast, is_plain_cast, print_cast},
          .operators = {{"arith.constant", OperatorRole::constant},
                        {"func.call", OperatorRole::call, SideEffects::any},
                        {"func.return", OperatorRole::terminator},
                        {"tensor.cast", OperatorRole::type_cast}}};
}

}  // namespace tensorcheck
