#pragma once

#include <string>

#include "ir/dialect.h"

// The operators of Paddle's infrt runtime that make, fill and print values. A tensor is a buffer,
// of which `Importer::contents` tells what it holds. A graph holds a scalar as a tensor of rank 0,
// a shape and a string as vectors, and a context as a tensor without elements.

namespace tensorcheck::paddle {

struct RuntimeOperator {
  /// A final '*' stands for a type: f32, f64, i32 or i64.
  std::string_view name;
  std::size_t operands;
  std::size_t results;
  Results (*lower)(const OperationSite&);
  /// For an operator that prints, the line for its operand.
  std::string (*line)(const Tensor&) = nullptr;
};

/// Null for any other name.
const RuntimeOperator* find_runtime_operator(std::string_view name);
std::vector<DialectOperator> runtime_operators();

std::optional<DeclaredType> runtime_type(const std::string& text);

/// What the buffer `operand` holds. Throws InputError for a value of another kind.
ValueId tensor_operand(const OperationSite& site, std::size_t operand);

/// The elements that a create_inited_dense_tensor or a create_host_inited_dense_tensor gives.
Tensor initial_tensor(mlir::Operation* op);

}  // namespace tensorcheck::paddle
