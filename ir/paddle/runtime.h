#pragma once

#include <memory>
#include <ostream>
#include <string>
#include <variant>
#include <vector>

#include "ir/attributes.h"
#include "reference/tensor/tensor.h"

// The operators of Paddle's infrt runtime that make, fill and print values.

namespace tensorcheck {

/// A tensor is a mutable buffer, and several values may be handles to one.
using Buffer = std::shared_ptr<Tensor>;
/// A scalar is a Tensor of rank 0, and a context holds nothing.
using RuntimeValue = std::variant<std::monostate, Buffer, Tensor, Shape, std::string>;

/// One operator about to run.
struct RuntimeCall {
  mlir::Operation* op;
  std::vector<RuntimeValue> operands;
  std::ostream& out;

  /// Throws InputError if the operand is of another kind.
  const Buffer& buffer(std::size_t i) const;
};

struct RuntimeOperator {
  /// A final '*' stands for a type: f32, f64, i32 or i64.
  std::string_view name;
  std::size_t operands;
  std::size_t results;
  /// Gives the result, if there is one. Throws InputError.
  RuntimeValue (*run)(const RuntimeCall&);
};

/// Null for any other name.
const RuntimeOperator* find_runtime_operator(std::string_view name);

}  // namespace tensorcheck
