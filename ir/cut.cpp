#include "ir/cut.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace tensorcheck {

bool cut_operations(Module& module, const std::string& function,
                    const std::function<bool(const std::string&)>& chosen) {
  mlir::func::FuncOp found;
  module.root()->walk([&](mlir::func::FuncOp op) {
    if (op.getSymName() == function) found = op;
  });
  if (!found || !found.getBody().hasOneBlock()) return false;
  mlir::Block& body = found.front();
  mlir::Operation& last = body.back();
  const auto stop_at_chosen = [&](mlir::Operation* op) {
    return chosen(op->getName().getStringRef().str()) ? mlir::WalkResult::interrupt()
                                                      : mlir::WalkResult::advance();
  };
  for (mlir::Operation& op : llvm::make_early_inc_range(body)) {
    if (&op == &last || !op.walk(stop_at_chosen).wasInterrupted()) continue;
    for (const mlir::Value operand : op.getOperands()) {
      mlir::Operation* const producer = operand.getDefiningOp();
      if (producer != nullptr && producer->getNumOperands() > 0)
        last.insertOperands(last.getNumOperands(), operand);
    }
    for (mlir::Value result : op.getResults())
      result.replaceAllUsesWith(body.addArgument(result.getType(), op.getLoc()));
    op.erase();
  }
  found.setFunctionType(
      mlir::FunctionType::get(found.getContext(), body.getArgumentTypes(), last.getOperandTypes()));
  found.removeArgAttrsAttr();
  found.removeResAttrsAttr();
  return true;
}

}  // namespace tensorcheck
