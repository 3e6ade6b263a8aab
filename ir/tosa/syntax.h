#pragma once

#include "ir/dialect.h"

namespace tensorcheck {

/// The custom syntax of TOSA in LLVM 19 to 22. It gives the operands, attributes and regions of
/// the generic form, with three things to know:
/// - a bare enumerator, `nan_mode = IGNORE`, becomes `#tosa.nan_mode<IGNORE>`;
/// - `tosa.variable` gets LLVM 19's attributes: `name`, a tensor `type`, and `initial_value`;
/// - a constant's value is a property, as mlir-opt prints it, and everything else is an attribute.
OpenSyntax tosa_syntax();

}  // namespace tensorcheck
