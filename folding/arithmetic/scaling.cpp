#include <algorithm>
#include <array>

#include "folding/arithmetic/call.h"

namespace tensorcheck {
namespace {

/// The type as which rescale reads or writes the bits of `stored`.
DType rescaled_type(DType stored, bool is_unsigned) {
  need(!is_float(stored) && stored != DType::boolean);
  if (!is_unsigned || !is_signed_integer(stored)) return stored;
  need(stored == DType::s8 || stored == DType::s16);
  return stored == DType::s8 ? DType::u8 : DType::u16;
}

WideInt scale_16(WideInt value, Int multiplier, Int shift) {
  need(multiplier >= 0 && shift >= 2 && shift <= 62);
  return (value * multiplier + (WideInt{1} << (shift - 1))) >> shift;
}

void rescale(Call& call) {
  const Tensor& input = call.inputs[0];
  const bool per_channel = call.flag("per_channel");
  need(input.shape() == call.result().shape() && (!per_channel || rank(input.shape()) > 0));
  const Int channels = per_channel ? input.shape().back() : 1;
  const std::vector<Int> multiplier = call.list(parameter::multiplier, channels);
  const std::vector<Int> shift = call.list(parameter::shift, channels);
  const DType from = rescaled_type(input.dtype(), call.flag("input_unsigned"));
  const DType to = rescaled_type(call.result().dtype(), call.flag("output_unsigned"));
  // An operand holds a zero point's bits, and an attribute its value.
  const auto zero_point = [&](std::string_view name, unsigned operand, DType type) {
    const WideInt given = call.zero_point(name, operand);
    need(operand < call.inputs.size() || wrap(given, type) == given);
    return wrap(given, type);
  };
  const WideInt input_zp = zero_point("input_zp", 3, from);
  const WideInt output_zp = zero_point("output_zp", 4, to);
  // The single rounding is one of the results that INEXACT_ROUND allows.
  const bool double_round =
      call.flag("double_round") || word_attribute(call.op, "rounding_mode") == "DOUBLE_ROUND";
  const bool scale32 = known(bool_attribute(call.op, "scale32"));
  for (Int i = 0; i < input.size(); ++i) {
    const WideInt value = wrap(input.integer_at(i), from) - input_zp;
    const Int c = i % channels;
    const WideInt scaled = scale32 ? scale_32(value, multiplier[c], shift[c], double_round)
                                   : scale_16(value, multiplier[c], shift[c]);
    for (const WideInt step : {scaled, scaled + output_zp})
      need(saturate(step, DType::s32) == step);
    call.result().set_integer(i, saturate(scaled + output_zp, to));
  }
}

void table(Call& call) {
  const Tensor& input = call.inputs[0];
  const Tensor& entries = call.inputs[1];
  const bool interpolates = input.dtype() == DType::s16;
  need((interpolates || input.dtype() == DType::s8) && entries.dtype() == input.dtype() &&
       entries.size() == (interpolates ? 513 : 256) && input.shape() == call.result().shape());
  for (Int i = 0; i < input.size(); ++i) {
    const auto x = static_cast<Int>(input.integer_at(i));
    if (!interpolates) {
      store_integer(call.result(), i, entries.integer_at(x + 128));
      continue;
    }
    const Int index = (x + 32768) >> 7;
    const WideInt base = entries.integer_at(index);
    const WideInt slope = entries.integer_at(index + 1) - base;
    need(saturate(slope, DType::s16) == slope);
    store_integer(call.result(), i, base * 128 + slope * (x & 127));
  }
}

/// The two input cells around an output cell along one axis, and how far past the first it lies,
/// in steps of which `unit` make a cell.
struct Neighbours {
  std::array<Int, 2> cells;
  Int past;
  Int unit;

  Int nearest() const { return cells[2 * past >= unit ? 1 : 0]; }
  Number weight(int side, bool fractional) const {
    const Number steps = side == 0 ? unit - past : past;
    return fractional ? steps / unit : steps;
  }
};

Neighbours neighbours(Int output, Int numerator, Int denominator, Int offset, Int size) {
  need(numerator > 0);
  const Int position = output * denominator + offset;
  const Int past = (position % numerator + numerator) % numerator;
  const Int first = (position - past) / numerator;
  need(first >= -1 && first < size);
  return {{std::max<Int>(first, 0), std::min(first + 1, size - 1)}, past, numerator};
}

void resize(Call& call) {
  const Tensor& input = call.inputs[0];
  const Shape& in = input.shape();
  const Shape& out = call.result().shape();
  need(rank(in) == 4 && rank(out) == 4 && in[0] == out[0] && in[3] == out[3]);
  const std::vector<Int> scale = call.list(parameter::scale, 4);
  const std::vector<Int> offset = call.list(parameter::offset, 2);
  const bool bilinear = known(word_attribute(call.op, "mode")) == "BILINEAR";
  const bool fractional = is_float(input.dtype());
  Index index(4);
  for (Int i = 0; i < call.result().size(); ++i, advance(index, out)) {
    const Neighbours y = neighbours(index[1], scale[0], scale[1], offset[0], in[1]);
    const Neighbours x = neighbours(index[2], scale[2], scale[3], offset[1], in[2]);
    const auto at = [&](Int row, Int column) {
      return number_at(input, ((index[0] * in[1] + row) * in[2] + column) * in[3] + index[3]);
    };
    const auto term = [&](int row, int column) {
      return at(y.cells[row], x.cells[column]) * y.weight(row, fractional) *
             x.weight(column, fractional);
    };
    store_number(call.result(), i,
                 bilinear ? term(0, 0) + term(0, 1) + term(1, 0) + term(1, 1)
                          : at(y.nearest(), x.nearest()));
  }
}

constexpr auto scaling_table = std::to_array<Evaluator>({
    {"rescale", rescale},
    {"table", table},
    {"resize", resize},
});

}  // namespace

std::span<const Evaluator> scaling_evaluators() { return scaling_table; }

}  // namespace tensorcheck
