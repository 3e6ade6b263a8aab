#pragma once

#include "ir/operation.h"
#include "ir/program.h"

// From MLIR's operations and types to graphs. This header includes MLIR.

namespace tensorcheck {

/// Also takes a scalar, a shape (as s64), and a quantized or 4-bit tensor (as its storage).
/// Throws Unsupported.
DeclaredType to_declared(mlir::Type type);

/// The elements of a constant operation. Null for any other operation.
mlir::Attribute constant_elements(mlir::Operation* op);

/// Why the body of a function did not parse. Nothing if it did, and for any other operation.
std::optional<std::string> unread_error(mlir::Operation* function);

/// The function that a `func.call` names. Throws InputError when there is none.
mlir::Operation* callee_of(mlir::Operation* call);

Graph import_function(mlir::Operation* function, const std::vector<mlir::Operation*>& variables,
                      const std::vector<Shape>& arguments);

/// One operation whose operands come from operations without any, as a graph without arguments.
Graph import_operation(mlir::Operation* op);

/// Checks one TOSA operation by itself. Throws as `Function::import` does.
void check_operation(mlir::Operation* op);

}  // namespace tensorcheck
