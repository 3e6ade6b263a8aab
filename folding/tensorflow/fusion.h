#pragma once

// What the fusions of tf and tfl share. This header includes MLIR.

#include "folding/rules/rule.h"

namespace tensorcheck {

/// Whether `op` is one of `names`, with '|' between them, and has one result and these operands.
bool is_one_of(mlir::Operation* op, std::string_view names, unsigned operands);
/// The operation that `is_one_of` these and defines `value`, if `value` has one use. Else null.
mlir::Operation* sole_producer(mlir::Value value, std::string_view names, unsigned operands);

std::optional<Tensor> f32_constant(mlir::Value value);

/// The operands of a binary operator that has an f32 constant on one side.
struct WithConstant {
  mlir::Value other;
  Tensor constant;
  unsigned side = 1;
};
std::optional<WithConstant> split_constant(mlir::Operation* binary);

/// `constant` as a vector of one element or of `channels`, if it varies along its last axis alone.
std::optional<Tensor> per_channel(const Tensor& constant, Int channels);

/// `tensor` combined with `vector`, which runs along the axis that has `trailing` others after it.
/// Nothing if a result is not finite, or has lost precision to an underflow.
std::optional<Tensor> combined(const Tensor& tensor, char sign, const Tensor& vector,
                               Int trailing = 0);

}  // namespace tensorcheck
