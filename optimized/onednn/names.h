#pragma once

// oneDNN's names for our vocabulary. The adapter, benchdnn lines and standalone programs share
// them.

#include <optional>
#include <string>

#include "optimized/family.h"

namespace tensorcheck::onednn {

/// Without the "eltwise_" prefix and the "_use_dst_for_bwd" suffix; nothing when oneDNN lacks it.
std::optional<std::string> eltwise_name(UnaryFunction function);

// Enumerators of `dnnl::algorithm`. Each throws Unsupported when oneDNN has none.
std::string algorithm_name(const Unary& op, bool from_result = false);
std::string algorithm_name(BinaryFunction function);
std::string algorithm_name(PoolKind kind);
std::string algorithm_name(ReduceKind kind);
std::string algorithm_name(const Softmax& op);
std::string algorithm_name(Interpolation interpolation);
std::string algorithm_name(Neighbourhood neighbourhood);

/// A tensor as oneDNN describes it, which differs from ours in three ways: grouped weights have a
/// dimension for the group, all operands that broadcast have one rank, and no operand is
/// transposed.
struct Description {
  DType dtype;
  Shape shape;
  Layout layout;
  Int runtime_dims = 0;
};

/// Follows `problem.arguments()`. Throws Unsupported for a layout that cannot be carried over.
std::vector<Description> describe(const Primitive& problem);

/// The DNNL_ARG_ constant of an argument, such as "DIFF_SRC". "MULTIPLE_SRC" takes an index.
struct Slot {
  std::string name;
  int index = 0;
  std::optional<int> post_op;  ///< Whose argument it is.
};
Slot slot_of(const Primitive& problem, const PrimitiveArgument& argument);

/// Scales or zero points as one attribute of a primitive.
struct Quantization {
  bool zero_points;
  Slot slot;  ///< Without a name for oneDNN 2's scale of the operator's output.
  Int mask;
  Tensor values;
  Shape groups;  ///< Of the last two dimensions, or none.
  bool on_host = false;

  /// Whether the mask says it all, as it must in oneDNN 2.
  bool is_plain() const {
    return groups.empty() && !on_host && values.dtype() == (zero_points ? DType::s32 : DType::f32);
  }
};

/// Throws Unsupported for what that major version cannot state.
std::vector<Quantization> quantization_of(const Primitive& problem, int major_version);

/// The argument that `Modes::rounds_stochastically` is about.
Slot rounded_slot(const Primitive& problem);

/// A window as oneDNN's lists. Its dilation counts the gaps, so 0 is dense.
struct WindowLists {
  Shape strides, dilations, before, after;
};
WindowLists lists_of(const Window& window);

/// The same pooling without ceil mode or adaptive windows. Throws Unsupported when there is none.
Pool with_plain_window(const Pool& pool, const Shape& source);

/// Whether the propagation kind is forward_training, by which a normalization returns statistics.
bool is_training(const Primitive& problem);

}  // namespace tensorcheck::onednn
