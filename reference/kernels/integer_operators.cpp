#include <cstring>

#include "reference/kernels/choices.h"
#include "reference/kernels/graph_kernels.h"

namespace tensorcheck {
namespace {

/// The one element of `from` with its bytes taken for `type`.
Tensor with_same_bytes(const Tensor& from, DType type) {
  Tensor to(TensorType{type, {}});
  std::memcpy(to.bytes().data(), from.bytes().data(), to.bytes().size());
  return to;
}

Bound bits_of_float(const Bound& x, DType from, DType to) {
  const auto bits_of = [&](double number) {
    return Bound::exactly_integer(with_same_bytes(Tensor({from, {}}, {number}), to).integer_at(0));
  };
  // Within one sign, the bits run one way. Two ends in 64 bits may be one double.
  const bool known =
      !x.nan && std::signbit(x.low) == std::signbit(x.high) && (x.definite() || bit_width(to) < 64);
  return known ? hull(hull(bits_of(std::clamp(x.value, x.low, x.high)), bits_of(x.low)),
                      bits_of(x.high))
               : unpredictable(bits_of(x.value));
}

Bound float_of_bits(const Bound& x, DType from, DType to) {
  return over_choices(x, Bound(), from, Extremes::anywhere, [&](WideInt bits, WideInt) {
    Tensor integer(TensorType{from, {}});
    integer.set_integer(0, bits);
    return Bound::exactly(with_same_bytes(integer, to).at(0));
  });
}

}  // namespace

void compute(const Truncate& op, const Operands& in, const Arithmetic&, BoundTensor& y) {
  const auto least = static_cast<double>(min_integer(op.dtype));
  const auto beyond = static_cast<double>(max_integer(op.dtype) + 1);
  // An integer has but one zero.
  const auto whole = [](double number) { return std::trunc(number) + 0.0; };
  for (Int i = 0; i < y.size(); ++i) {
    const Bound& x = (*in[0])[i];
    const bool fits = x.finite() && whole(x.low) >= least && x.high < beyond;
    y[i] = fits ? Bound{.value = whole(x.value), .low = whole(x.low), .high = whole(x.high)}
                : Bound::anything();
  }
}

void compute(const FloorDivision& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y) {
  const auto left = broadcast_offsets(in[0]->shape(), y.shape());
  const auto right = broadcast_offsets(in[1]->shape(), y.shape());
  const auto divided = [&](WideInt a, WideInt b) {
    if (b == 0) return Bound::anything();
    const WideInt quotient = a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
    return arithmetic.integer(op.gives_remainder ? a - quotient * b : quotient);
  };
  for (Int i = 0; i < y.size(); ++i) {
    y[i] = over_choices((*in[0])[left[i]], (*in[1])[right[i]], arithmetic.type(),
                        Extremes::anywhere, divided);
  }
}

void compute(const Reinterpret& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y) {
  const BoundTensor& x = *in[0];
  const DType integer = arithmetic.is_integer() ? arithmetic.type() : x.type.dtype;
  require(is_float(op.dtype) && !is_float(integer) && bit_width(integer) == bit_width(op.dtype),
          "bits pass between a float and an integer type of one width");
  for (Int i = 0; i < y.size(); ++i) {
    y[i] = arithmetic.is_integer() ? bits_of_float(x[i], op.dtype, integer)
                                   : float_of_bits(x[i], integer, op.dtype);
  }
}

}  // namespace tensorcheck
