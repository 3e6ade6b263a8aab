#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "reference/graph/kernel_graph.h"

namespace tensorcheck {

struct TensorSpec {
  DType dtype = DType::f32;
  Shape shape;
  Layout layout;
  Coefficients scale;
  Coefficients zero_point;
  /// A mask of the dimensions whose sizes the kernel is told when it runs, not when it is built.
  Int runtime_dims = 0;

  TensorType type() const { return {dtype, shape}; }
  bool operator==(const TensorSpec&) const = default;
};

/// Adds scale * (what the result's buffer held - zero_point).
struct SumPostOp {
  double scale = 1;
  Int zero_point = 0;
  bool operator==(const SumPostOp&) const = default;
};

/// Combines the result with a further tensor of shape `masked(result, mask)`.
struct BinaryPostOp {
  BinaryFunction function = BinaryFunction::add;
  DType dtype = DType::f32;
  Int mask = 0;
  Layout layout;
  bool operator==(const BinaryPostOp&) const = default;
};

using PostOp = std::variant<SumPostOp, Unary, BinaryPostOp>;

enum class Pass { inference, training, backward_data, backward_weights };
constexpr const char* spellings(Pass) {
  return "inference training backward_data backward_weights";
}

enum class Role {
  operand,
  result,
  post_op,   ///< The tensor of a binary post-op.
  gradient,  ///< What a backward function writes, beside the operand that it reads.
};

struct PrimitiveArgument : Argument {
  Role role = Role::operand;
  Int index = 0;  ///< Among the operands, the results or the post-ops.
};

/// How kernel libraries spell a graph of one operator with fused steps. `Problem` writes it out.
///
///   result = post_ops(op(operands - their zero points) with their scales) / its scale + its zero
///   point
///
/// An operand's scale multiplies the operand itself, except where `scales_result` says that it
/// multiplies the operator's result, before any bias. The tensors are those of the forward
/// operator in every pass: a backward pass reads a gradient in place of the result, and writes
/// gradients in place of the operands that it is about.
struct Primitive {
  KernelOperator op;
  Pass pass = Pass::inference;
  std::vector<TensorSpec> operands;
  std::vector<TensorSpec> results;
  std::vector<PostOp> post_ops;
  bool in_place = false;     ///< The first tensor written shares the buffer of its like input.
  bool from_result = false;  ///< A backward function reads the forward result, not its operand.

  bool is_backward() const { return pass == Pass::backward_data || pass == Pass::backward_weights; }
  /// Whether each element of the result is a sum of products of the first two operands.
  bool is_product() const;
  bool scales_result() const;
  bool has_bias() const { return is_product() && operands.size() == 3; }
  bool has_sum_post_op() const;
  /// Whether the operator sums products of integers, which it does in s32.
  bool is_integer_product() const;
  /// The type of all other arithmetic: f64 when a tensor has it, else f32.
  DType compute_type() const;

  /// About how many terms go into one element that is written.
  Int terms() const;
  /// The elements that are written, times their terms.
  double work() const;

  /// The buffers: operands, results, then the rest.
  std::vector<PrimitiveArgument> arguments() const;
  /// Nothing unless it works `in_place`.
  std::optional<InPlace> shared_arguments() const;
  /// For a backward pass of a product.
  LayerGradient layer_gradient() const;

  /// Sets the results' shapes by the operator's shape rule, adding f32 results as needed.
  void derive_results();
  /// Throws ShapeError or LimitError unless everything fits together.
  void validate() const;

  bool operator==(const Primitive&) const = default;
};

}  // namespace tensorcheck
