#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "reference/graph/kernel_graph.h"
#include "reference/operators/attention.h"
#include "reference/operators/rope.h"
#include "reference/tensor/numerics.h"

namespace tensorcheck {

/// The last two are no nodes of a graph, but are written out as several.
using PrimitiveOperator = JoinedWith<KernelOperator, Attention, Rope>::Type;

struct TensorSpec {
  DType dtype = DType::f32;
  Shape shape;
  Layout layout;
  /// The masks name dimensions of the result. With `groups`, they name those of this tensor, and an
  /// operand is dequantized before the operator.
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
  std::optional<DType> dtype;  ///< What the bits in the buffer are taken for, if not its own type.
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

/// As libraries take it: with slopes in f32 whose channels are innermost.
inline BinaryPostOp prelu_post_op(Int mask, const Shape& result) {
  return {BinaryFunction::prelu, DType::f32, mask, Layout::channels_last(rank(result))};
}

using PostOp = std::variant<SumPostOp, Unary, BinaryPostOp>;

/// `backward` gives the gradients of the source and of the parameters at once.
enum class Pass { inference, training, backward_data, backward_weights, backward };
constexpr const char* spellings(Pass) {
  return "inference training backward_data backward_weights backward";
}

/// What sums may be kept in. `relaxed` and `any` allow the types of the source and the result.
enum class SumType { strict, relaxed, any, s32, f32, f16 };
constexpr const char* spellings(SumType) { return "strict relaxed any s32 f32 f16"; }

/// The liberties that the caller grants a kernel.
struct Modes {
  FloatMath float_math = FloatMath::strict;
  bool converts_integers = false;  ///< Integer weights may meet a float source.
  SumType sums = SumType::strict;
  bool rounds_stochastically = false;

  /// `numerics` with these liberties, for a kernel that has `arguments`.
  Numerics loosened(Numerics numerics, const std::vector<Argument>& arguments) const;
  bool operator==(const Modes&) const = default;
};

enum class Role {
  operand,
  result,
  post_op,   ///< The tensor of a binary post-op.
  gradient,  ///< What a backward pass writes, beside an operand that it reads.
  saved,     ///< The forward result, which a backward softmax reads.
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
/// gradients in place of the operands that it is about, or beside those that it needs too. It reads
/// the statistics that a normalization has returned.
struct Primitive {
  PrimitiveOperator op;
  Pass pass = Pass::inference;
  std::vector<TensorSpec> operands;
  std::vector<TensorSpec> results;
  std::vector<PostOp> post_ops;
  bool in_place = false;     ///< The first tensor written shares the buffer of its like input.
  bool from_result = false;  ///< A backward function reads the forward result, not its operand.
  Modes modes;

  bool is_backward() const { return pass != Pass::inference && pass != Pass::training; }
  /// Whether each element of the result is a sum of products of the first two operands.
  bool is_product() const;
  /// Whether its operator is written out as several.
  bool is_composite() const;
  bool scales_result() const;
  bool has_bias() const { return is_product() && operands.size() == 3; }
  bool has_sum_post_op() const;
  /// Whether the operator multiplies integers by integers.
  bool is_integer_product() const;
  /// Whether it sums all those products in s32, and no scale comes between.
  bool sums_integers() const;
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

/// For a valid attention.
AttentionSizes attention_sizes(const Primitive& primitive);

/// Whether the only post-op is a relu that a normalization has as a part of itself.
bool has_relu_flag(const Primitive& primitive);

}  // namespace tensorcheck
