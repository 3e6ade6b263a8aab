#pragma once

#include <string_view>

namespace mlir {
class MLIRContext;
class OpAsmParser;
class OpAsmPrinter;
class Operation;
struct OperationState;
}  // namespace mlir

namespace tensorcheck {

/// The custom syntax of a dialect whose operations, types and attributes MLIR takes on trust.
struct OpenSyntax {
  /// Reads what follows an operation's name. Returns whether it could.
  bool (*parse)(mlir::OpAsmParser&, mlir::OperationState&) = nullptr;
  /// Whether `print` can write the operation. The others come out in generic form.
  bool (*has_custom_form)(mlir::Operation*) = nullptr;
  void (*print)(mlir::Operation*, mlir::OpAsmPrinter&) = nullptr;
};

/// Loads func, arith and the open dialects, and lets the generic form of any other through.
void load_dialects(mlir::MLIRContext& context);

/// Whether `load_dialects` loads a dialect of this name.
bool is_known_dialect(std::string_view name);

}  // namespace tensorcheck
