#pragma once

#include "ir/operation.h"
#include "ir/program.h"

namespace mlir {
class SymbolTableCollection;
}

// From MLIR's operations and types to graphs. This header includes MLIR.

namespace tensorcheck {

/// Also takes a scalar, a shape (as s64), and a quantized or 4-bit tensor (as its storage).
/// Throws Unsupported.
DeclaredType to_declared(mlir::Type type);

/// The elements of a constant operation. Null for any other operation.
mlir::Attribute constant_elements(mlir::Operation* op);

/// Why the body of a function did not parse. Nothing if it did, and for any other operation.
std::optional<std::string> unread_error(mlir::Operation* function);

mlir::FunctionType function_type(mlir::Operation* function);

/// The function that a call names. Throws InputError when there is none.
mlir::Operation* callee_of(mlir::Operation* call, mlir::SymbolTableCollection& symbols);

Graph import_function(mlir::Operation* function, const std::vector<mlir::Operation*>& variables,
                      const std::vector<Shape>& arguments, const SizeArguments& sizes = {});

/// The elements of a value, if they are known before the program runs.
using KnownValues = std::function<std::optional<Tensor>(mlir::Value)>;

/// One operation on known operands, whatever its declared shapes are. Unknown values that its
/// regions read from outside are the graph's arguments. Throws as `Function::import` does.
Graph import_operation(mlir::Operation* op, const KnownValues& known);

}  // namespace tensorcheck
