#pragma once

#include "ir/dialects.h"

namespace tensorcheck {

/// The custom syntax of TOSA in LLVM 19 to 22. It gives the operands, attributes and regions of
/// the generic form, with two things to know:
/// - a bare enumerator, `nan_mode = IGNORE`, becomes `#tosa.nan_mode<IGNORE>`;
/// - `tosa.variable` gets LLVM 19's attributes: `name`, a tensor `type`, and `initial_value`.
extern const OpenSyntax tosa_syntax;

/// Gives equal operations equal storage, however they were written: a constant's value is a
/// property, as mlir-opt prints it, and everything else is an attribute.
void normalize_tosa(mlir::Operation* op);

/// Rewrites the TOSA operations under `root` for printing in generic form, and for nothing else.
void prepare_generic_tosa(mlir::Operation* root);

}  // namespace tensorcheck
