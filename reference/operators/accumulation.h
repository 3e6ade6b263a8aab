#pragma once

// Additions to a sum, whose accumulator a kernel may start from the addend.

#include <span>
#include <vector>

#include "reference/operators/independence.h"
#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// Operands (x, bias): x + bias. The bias broadcasts to x, or has one value for each channel.
struct AddBias {
  static constexpr const char* tag = "add_bias";
  static constexpr bool elementwise = true;
  bool per_channel = false;

  /// The shape of `bias`, lined up with the last dimensions of `x`.
  Shape lined_up(const Shape& bias, const Shape& x) const {
    return per_channel ? masked(x, 0b10) : bias;
  }
  bool operator==(const AddBias&) const = default;
};

template <class Io>
void fields(Io& io, AddBias& op) {
  io.unless_zero("per_channel", op.per_channel);
}

/// Operands (x, earlier), of one shape: x + scale * (earlier - zero_point).
struct Accumulate {
  static constexpr const char* tag = "accumulate";
  static constexpr bool elementwise = true;
  double scale = 1;
  Int zero_point = 0;
  /// Where they differ, the bits that `earlier` has in the first are taken for the second.
  DType stored = DType::f32;
  DType read_as = DType::f32;

  double as_read(double earlier) const;
  bool operator==(const Accumulate&) const = default;
};

template <class Io>
void fields(Io& io, Accumulate& op) {
  io("scale", op.scale);
  io.unless_zero("zero_point", op.zero_point);
  io.unless_zero("stored", op.stored);
  io.unless_zero("read_as", op.read_as);
}

std::vector<Shape> result_shapes(const AddBias& op, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Accumulate& op, std::span<const Shape> operands);
Independence independence(const AddBias& op, std::span<const Shape> operands, const Shape& y);

}  // namespace tensorcheck
