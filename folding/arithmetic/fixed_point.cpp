// After the pseudocode of TOSA 1.0.1. Where that has a REQUIRE, the fold is declined.

#include "folding/arithmetic/operators.h"

namespace tensorcheck {
namespace {

WideInt scale_16(WideInt value, Int multiplier, Int shift) {
  need(multiplier >= 0 && shift >= 2 && shift <= 62);
  return (value * multiplier + (WideInt{1} << (shift - 1))) >> shift;
}

}  // namespace

Int scale_32(WideInt value, Int multiplier, Int shift, bool double_round) {
  need(multiplier >= 0 && shift >= 2 && shift <= 62);
  const WideInt half = WideInt{1} << (shift - 1);
  need(value >= -half && value < half && saturate(value, DType::s32) == value);
  const Int second_half = double_round && shift > 31 ? (value >= 0 ? 1 : -1) * (Int{1} << 30) : 0;
  return static_cast<Int>((value * multiplier + half + second_half) >> shift);
}

void fold(const ShiftedProduct& /*op*/, const Inputs& in, Tensor& y) {
  const WideInt shift = in[2]->integer_at(0);
  need(shift >= 0 && shift <= 63);
  const std::vector<Int> a = broadcast_offsets(in[0]->shape(), y.shape());
  const std::vector<Int> b = broadcast_offsets(in[1]->shape(), y.shape());
  for (Int i = 0; i < y.size(); ++i) {
    const WideInt product = exact_product(in[0]->integer_at(a[i]), in[1]->integer_at(b[i]));
    store_integer(y, i, shift > 0 ? ((product >> (shift - 1)) + 1) >> 1 : wrap(product, y.dtype()));
  }
}

/// The single rounding is one of the results that the inexact one allows.
void fold(const Rescale& op, const Inputs& in, Tensor& y) {
  const bool has_32_bits = bit_width(in[1]->dtype()) > 16;
  for (Int i = 0; i < y.size(); ++i) {
    const WideInt value = in[0]->integer_at(i);
    const auto multiplier = static_cast<Int>(in[1]->integer_at(i % in[1]->size()));
    const auto shift = static_cast<Int>(in[2]->integer_at(i % in[2]->size()));
    store_integer(y, i,
                  has_32_bits
                      ? scale_32(value, multiplier, shift, op.rounding == ScaleRounding::twice)
                      : scale_16(value, multiplier, shift));
  }
}

void fold(const Table& /*op*/, const Inputs& in, Tensor& y) {
  const DType type = in[0]->dtype();
  const Tensor& entries = *in[1];
  const bool interpolates = type == DType::s16;
  need((interpolates || is_8bit(type)) && !is_float(entries.dtype()) &&
       entries.size() == (interpolates ? 513 : 256));
  for (Int i = 0; i < y.size(); ++i) {
    const auto x = static_cast<Int>(in[0]->integer_at(i) - min_integer(type));
    if (!interpolates) {
      store_integer(y, i, entries.integer_at(x));
      continue;
    }
    const WideInt base = entries.integer_at(x >> 7);
    const WideInt slope = entries.integer_at((x >> 7) + 1) - base;
    need(saturate(slope, DType::s16) == slope);
    store_integer(y, i, base * 128 + slope * (x & 127));
  }
}

}  // namespace tensorcheck
