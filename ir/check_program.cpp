// Checks each operation without the rest of its function, which may hold what cannot be run.

#include "ir/importer.h"
#include "ir/open_dialect.h"

namespace tensorcheck {
namespace {

/// MLIR takes any operation that it does not know for a possible terminator.
void check_function_end(mlir::Operation* function) {
  for (mlir::Block& block : function->getRegion(0)) {
    const DialectOperator* const last = find_operator(name_of(&block.back()));
    if (last != nullptr && last->role != OperatorRole::terminator)
      fail_at(&block.back(), "a return must follow");
  }
}

void check_operation(mlir::Operation* op, const Dialect& dialect,
                     mlir::SymbolTableCollection& symbols) {
  const DialectOperator* const listed = find_operator(name_of(op));
  const bool is_lowered =
      listed != nullptr &&
      (listed->role == OperatorRole::constant ? !constant_elements(op) : listed->computes());
  try {
    if (dialect.check != nullptr) located(op, [&] { dialect.check(op); });
    if (is_lowered && dialect.result_types != ResultTypes::ignored)
      Importer(symbols).import_alone(op);
  } catch (const Unsupported&) {
    return;
  } catch (const LimitError&) {
    return;
  }
}

}  // namespace

void check_program(const Module& module, bool allow_unregistered) {
  mlir::SymbolTableCollection symbols;
  module.root()->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (const Dialect* const dialect = find_dialect(name_of(op))) {
      if (dialect->upstream == nullptr) check_operation(op, *dialect, symbols);
    } else if (name_of(op) == "func.func") {
      check_function_end(op);
    } else if (!allow_unregistered && !is_known_dialect(dialect_of(op))) {
      fail_at(op, "unknown operator; --allow-unregistered-dialect passes it through");
    }
  });
}

}  // namespace tensorcheck
