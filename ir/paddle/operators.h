#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "ir/dialect.h"

namespace tensorcheck::paddle {

/// An operator that computes, on f32: pd.*, phi_cpu.*, dt.naive_* or external.*.
struct ComputingOperator {
  std::string_view name;
  /// Tensors only: the context that a phi_cpu operator takes first does not count.
  std::size_t operands;
  std::size_t results;
  /// Reads the attributes of `op`. No result is an operand, since each is a buffer of its own.
  Results (*lower)(mlir::Operation* op, GraphBuilder&, const Results& operands);

  /// Whether the last operand is a buffer that takes the one result.
  bool has_destination() const { return results == 0; }
};

std::span<const ComputingOperator> computing_operators();
/// Null for any other name.
const ComputingOperator* find_computing_operator(std::string_view name);

/// In syntax.cpp. These dialects are printed in generic form.
bool parse_operation(mlir::OpAsmParser& parser, mlir::OperationState& state);

}  // namespace tensorcheck::paddle
