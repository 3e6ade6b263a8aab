// Each function follows the TOSA 1.0.1 helper that its comment names. Where that has a REQUIRE, the
// result here is unpredictable.

#include <bit>

#include "reference/kernels/choices.h"
#include "reference/kernels/graph_kernels.h"

namespace tensorcheck {
namespace {

Bound checked(WideInt value, DType type, bool required = true) {
  const Bound result = Bound::exactly_integer(wrap(value, type));
  return required && wrap(value, type) == value ? result : unpredictable(result);
}

struct Scale {
  Int multiplier = 0;
  Int shift = 0;
  bool wide = true;  ///< The multiplier has 32 bits.
};

/// apply_scale_32 and apply_scale_16.
Bound scaled(WideInt value, const Scale& scale, ScaleRounding rounding) {
  if (scale.shift < 2 || scale.shift > 62) return Bound::anything();
  const WideInt half = WideInt{1} << (scale.shift - 1);
  WideInt round = half;
  if (rounding == ScaleRounding::twice && scale.shift > 31)
    round += value >= 0 ? 1 << 30 : -(1 << 30);
  const bool required = scale.multiplier >= 0 && (!scale.wide || (value >= -half && value < half));
  Bound result = checked((value * scale.multiplier + round) >> scale.shift, DType::s32, required);
  if (rounding != ScaleRounding::inexact || result.unpredictable) return result;
  // RESCALE's precision rule: three roundings of the product, and one of its sum with a zero
  // point, which is at most 2^15.
  const double real = std::ldexp(static_cast<double>(value * scale.multiplier), -scale.shift);
  const double error = 0.5 + (4 * std::abs(real) + 0x1p15) * 0x1p-24;
  result.include(std::max(std::ceil(real - error), -0x1p31));
  result.include(std::min(std::floor(real + error), 0x1p31 - 1));
  return result;
}

Bound scaled(const Bound& x, DType type, const Scale& scale, ScaleRounding rounding) {
  return over_choices(x, Bound(), type, Extremes::at_ends,
                      [&](WideInt value, WideInt) { return scaled(value, scale, rounding); });
}

/// reciprocal_scale.
Scale reciprocal_scale(Int count) {
  const Int k = std::bit_width(static_cast<std::uint64_t>(count - 1));
  return {.multiplier = (((Int{1} << 30) + 1) << k) / count, .shift = 30 + k};
}

/// apply_lookup_s.
Bound interpolated(const BoundTensor& table, Int value) {
  const Bound& base = table[(value + 32768) >> 7];
  const Bound& next = table[((value + 32768) >> 7) + 1];
  const Int slope = next.integer - base.integer;
  return checked(base.integer * 128 + slope * (value & 0x7F), DType::s32,
                 base.definite() && next.definite() && wrap(slope, DType::s16) == slope);
}

}  // namespace

void compute(const Table&, const Operands& in, const Arithmetic&, BoundTensor& y) {
  const DType type = in[0]->type.dtype;
  const BoundTensor& table = *in[1];
  if (!is_8bit(type) && type != DType::s16) throw Unsupported("a table takes 8 or 16 bits");
  const auto look_up = [&](WideInt value, WideInt) {
    if (table.size() != (is_8bit(type) ? 256 : 513)) return Bound::anything();
    return is_8bit(type) ? table[static_cast<Int>(value - min_integer(type))]
                         : interpolated(table, static_cast<Int>(value));
  };
  for (Int i = 0; i < y.size(); ++i) {
    y[i] = over_choices((*in[0])[i], Bound(), type, Extremes::anywhere, look_up);
  }
}

void compute(const Rescale& op, const Operands& in, const Arithmetic&, BoundTensor& y) {
  for (Int i = 0; i < y.size(); ++i) {
    const Bound& multiplier = (*in[1])[i % in[1]->size()];
    const Bound& shift = (*in[2])[i % in[2]->size()];
    const Scale scale{multiplier.integer, shift.integer, bit_width(in[1]->type.dtype) > 16};
    y[i] = scaled((*in[0])[i], in[0]->type.dtype, scale, op.rounding);
    if (!multiplier.definite() || !shift.definite()) y[i] = unpredictable(y[i]);
  }
}

void compute(const ShiftedProduct&, const Operands& in, const Arithmetic&, BoundTensor& y) {
  const DType type = y.type.dtype;
  if (bit_width(type) > 32 && !is_signed_integer(type) && (*in[2])[0].integer != 0) {
    throw Unsupported("a shifted product of 64-bit unsigned integers");
  }
  const Int shift = (*in[2])[0].integer;
  const auto product = [&](WideInt a, WideInt b) {
    if (!(*in[2])[0].definite() || shift < 0 || shift > 63) return Bound::anything();
    if (shift > 0) return checked((a * b + (WideInt{1} << (shift - 1))) >> shift, type);
    const std::uint64_t low_bits = static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b);
    return Bound::exactly_integer(wrap(low_bits, type));
  };
  const auto a = broadcast_offsets(in[0]->shape(), y.shape());
  const auto b = broadcast_offsets(in[1]->shape(), y.shape());
  for (Int i = 0; i < y.size(); ++i) {
    const Bound& left = (*in[0])[a[i]];
    const Bound& right = (*in[1])[b[i]];
    const bool may_wrap = shift == 0 && !(left.magnitude() * right.magnitude() <
                                          static_cast<double>(max_integer(type)));
    y[i] = over_choices(left, right, in[0]->type.dtype,
                        may_wrap ? Extremes::anywhere : Extremes::at_ends, product);
    // Only 32-bit factors may be shifted. Narrower ones keep the value that the formula gives.
    if (shift != 0 && bit_width(in[0]->type.dtype) < 32) y[i] = unpredictable(y[i]);
  }
}

void compute(const FixedPointAverage& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y) {
  // A window's sum is a convolution with ones, and its count is the sum over an input of ones.
  const auto ones = [&](const Shape& plane) {
    BoundTensor tensor(TensorType{arithmetic.type(), joined({1, 1}, plane)});
    std::ranges::fill(tensor.elements, Bound::exactly_integer(1));
    return tensor;
  };
  const BoundTensor weights = ones(op.kernel);
  const auto window_sums = [&](const BoundTensor& planes) {
    return evaluate(Conv{op.window}, {&planes, &weights}, arithmetic)[0];
  };
  BoundTensor planes = *in[0];
  const Shape plane = dims(planes.shape(), 2, rank(planes.shape()));
  planes.type.shape = joined({y.shape()[0] * y.shape()[1], 1}, plane);
  const BoundTensor sums = window_sums(planes);
  const BoundTensor counts = window_sums(ones(plane));
  for (Int i = 0; i < y.size(); ++i) {
    const Int count = counts[i % counts.size()].integer;
    y[i] = count == 0
               ? Bound::anything()
               : scaled(sums[i], arithmetic.type(), reciprocal_scale(count), ScaleRounding::single);
  }
}

}  // namespace tensorcheck
