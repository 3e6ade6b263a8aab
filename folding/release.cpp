#include "folding/release.h"

#include "ir/operation.h"
#include "ir/tosa/lowering.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

/// What the spelling of an operator other than a constant says of its release.
std::optional<ConstantKey> key_shown_by(mlir::Operation* op) {
  const std::string_view name = name_of(op);
  if (dialect_of(op) != "tosa") return std::nullopt;
  const auto old_if = [](bool old) { return old ? ConstantKey::value : ConstantKey::values; };
  if (matches("tosa.int_div|tosa.reduce_prod|tosa.fully_connected|tosa.variable.*",
              std::string(name))) {
    return ConstantKey::value;
  }
  if (name == "tosa.intdiv" || name == "tosa.reduce_product" ||
      name.starts_with("tosa.variable_")) {
    return ConstantKey::values;
  }
  if (name == "tosa.clamp") return old_if(op->hasAttr("min_int"));
  if (name == "tosa.transpose") return old_if(op->getNumOperands() == 2);
  if (name == "tosa.pad")
    return old_if(op->getNumOperands() == 2 ||
                  !mlir::isa<mlir::OpaqueType>(op->getOperand(1).getType()));
  if (name == "tosa.concat" || !find_operator(name)->computes()) return std::nullopt;
  // Where the counts differ, LLVM 21 turned attributes into operands.
  const TosaOperator& entry = find_tosa_operator(op->getName().stripDialect());
  if (entry.least_operands == entry.most_operands) return std::nullopt;
  return old_if(op->getNumOperands() == entry.least_operands);
}

}  // namespace

std::optional<ConstantKey> find_constant_key(mlir::Operation* root) {
  std::optional<ConstantKey> key;
  root->walk([&](mlir::Operation* op) {
    if (name_of(op).starts_with("tosa.const")) {
      key = attribute(op, "value") ? ConstantKey::value : ConstantKey::values;
      return mlir::WalkResult::interrupt();
    }
    if (!key) key = key_shown_by(op);
    return mlir::WalkResult::advance();
  });
  return key;
}

}  // namespace tensorcheck
