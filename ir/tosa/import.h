#pragma once

#include "ir/importer.h"

// TOSA's operations as the importer meets them. This header includes MLIR.

namespace tensorcheck::tosa {

/// Whether it is an operator that `find_tosa_operator` may know.
bool is_plain(mlir::Operation* op);
/// Checks what needs no shapes.
void check_plain(mlir::Operation* op);
Results import_plain(GraphBuilder& builder, mlir::Operation* op, const Results& operands);

// These two give their errors a place themselves.
Results import_branch(Importer& importer, mlir::Operation* op, const Results& operands);
Results import_loop(Importer& importer, mlir::Operation* op, const Results& operands);

Results declare_variable(Importer& importer, mlir::Operation* op);
bool accesses_variable(std::string_view name);
Results access_variable(GraphBuilder& builder, mlir::Operation* op, const Results& operands);

}  // namespace tensorcheck::tosa
