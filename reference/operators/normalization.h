#pragma once

#include <span>
#include <vector>

#include "reference/operators/independence.h"
#include "reference/tensor/tensor.h"

namespace tensorcheck {

enum class NormKind {
  batch,  ///< x [N, C, ...]: statistics [C].
  layer,  ///< x [..., C]: statistics [...], over the last dimension.
  group,  ///< x [N, C, ...]: statistics [N, groups].
};
constexpr const char* spellings(NormKind) { return "batch layer group"; }

enum class Statistics {
  given,     ///< The mean and the variance are operands, as in inference.
  internal,  ///< They are computed from x.
  returned,  ///< They are computed from x and follow y as results, as in training.
};
constexpr const char* spellings(Statistics) { return "given internal returned"; }

/// y = (x - mean) / sqrt(variance + epsilon) * scale + shift, with the biased variance.
/// Operands: x, then those of scale [C], shift [C], mean and variance that are present.
struct Normalization {
  static constexpr const char* tag = "normalization";
  NormKind kind = NormKind::batch;
  Statistics statistics = Statistics::given;
  bool scale = false;
  bool shift = false;
  double epsilon = 1e-5;
  Int groups = 1;
  /// RMS normalization: the mean counts as zero, and is neither an operand nor a result.
  bool rms = false;
  /// A lone relu post-op is asked for as a part of the operator. The result is the same.
  bool fuses_relu = false;

  Int shift_operand() const { return scale ? 2 : 1; }
  Int mean_operand() const { return shift_operand() + (shift ? 1 : 0); }
  Int variance_operand() const { return mean_operand() + (rms ? 0 : 1); }
  Int channel_axis(const Shape& x) const { return kind == NormKind::layer ? rank(x) - 1 : 1; }
  Shape statistics_shape(const Shape& x) const;
  /// The shapes of all operands, given that of x.
  std::vector<Shape> operand_shapes(const Shape& x) const;

  bool operator==(const Normalization&) const = default;
};

template <class Io>
void fields(Io& io, Normalization& op) {
  io("kind", op.kind);
  io("statistics", op.statistics);
  io.unless_zero("scale", op.scale);
  io.unless_zero("shift", op.shift);
  io("epsilon", op.epsilon);
  io("groups", op.groups);
  io.unless_zero("rms", op.rms);
  io.unless_zero("fuses_relu", op.fuses_relu);
}

/// exp(x) / sum(exp(x)) along `axis`, or its logarithm.
struct Softmax {
  static constexpr const char* tag = "softmax";
  Int axis = 0;
  bool logarithm = false;
  bool operator==(const Softmax&) const = default;
};

template <class Io>
void fields(Io& io, Softmax& op) {
  io("axis", op.axis);
  io.unless_zero("logarithm", op.logarithm);
}

std::vector<Shape> result_shapes(const Normalization& norm, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Softmax& softmax, std::span<const Shape> operands);
Independence independence(const Normalization& norm, std::span<const Shape> operands,
                          const Shape& y);
Independence independence(const Softmax& softmax, std::span<const Shape> operands, const Shape& y);

}  // namespace tensorcheck
