#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>

#include "folding/arithmetic/call.h"

namespace tensorcheck {
namespace {

using Numbers = std::vector<Number>;
/// Turns the elements of a line or a window, of which there is at least one, into one number.
using Combine = std::function<Number(const Numbers&)>;

void combine_lines(Call& call, const Combine& combine) {
  const Tensor& input = call.inputs[0];
  const Int axis = call.axis();
  const Int length = input.shape()[axis];
  const Int step = row_major_strides(input.shape())[axis];
  need(call.result().size() * length == input.size());
  Numbers line(length);
  for (Int i = 0; i < call.result().size(); ++i) {
    const Int first = i / step * step * length + i % step;
    for (Int k = 0; k < length; ++k) line[k] = number_at(input, first + k * step);
    store_number(call.result(), i, combine(line));
  }
}

/// Combines the real cells of each window over an input [N, H, W, C].
void combine_windows(Call& call, const Combine& combine) {
  const Shape& in = call.inputs[0].shape();
  const Shape& out = call.result().shape();
  need(rank(in) == 4 && rank(out) == 4 && in[0] == out[0] && in[3] == out[3]);
  const std::vector<Int> kernel = call.list(parameter::kernel, 2);
  const std::vector<Int> stride = call.list(parameter::stride, 2);
  const std::vector<Int> pad = call.list(parameter::pad, 4);
  Index index(4);
  Numbers cells;
  for (Int i = 0; i < call.result().size(); ++i, advance(index, out)) {
    const Int top = index[1] * stride[0] - pad[0];
    const Int left = index[2] * stride[1] - pad[2];
    cells.clear();
    for (Int y = std::max<Int>(top, 0); y < std::min(top + kernel[0], in[1]); ++y) {
      for (Int x = std::max<Int>(left, 0); x < std::min(left + kernel[1], in[2]); ++x) {
        const Int cell = ((index[0] * in[1] + y) * in[2] + x) * in[3] + index[3];
        cells.push_back(number_at(call.inputs[0], cell));
      }
    }
    need(!cells.empty());
    call.budget.spend_on_elements(cells.size());
    store_number(call.result(), i, combine(cells));
  }
}

template <Number (*Choose)(Number, Number, bool)>
Combine extremum_of(const Call& call) {
  return [ignore_nan = ignores_nan(call.op)](const Numbers& numbers) {
    Number best = numbers[0];
    for (const Number x : numbers) best = Choose(best, x, ignore_nan);
    return best;
  };
}

/// Integers are declined once a partial result leaves the type.
template <class Operation>
Combine accumulation(const Call& call) {
  return [type = call.inputs[0].dtype()](const Numbers& numbers) {
    Number total = numbers[0];
    for (std::size_t k = 1; k < numbers.size(); ++k) {
      total = Operation()(total, numbers[k]);
      need(is_float(type) || (total >= static_cast<Number>(min_integer(type)) &&
                              total <= static_cast<Number>(max_integer(type))));
    }
    return total;
  };
}

void argmax(Call& call) {
  const Combine largest = extremum_of<larger>(call);
  const bool ignore_nan = ignores_nan(call.op);
  combine_lines(call, [&](const Numbers& line) -> Number {
    const Number best = largest(line);
    if (std::isnan(best) && ignore_nan) return 0;
    const auto is_best = [&](Number x) { return x == best || (std::isnan(x) && std::isnan(best)); };
    return std::ranges::find_if(line, is_best) - line.begin();
  });
}

void average_pool(Call& call) {
  const Int input_zp = call.zero_point("input_zp", 1);
  const Int output_zp = call.zero_point("output_zp", 2);
  const DType type = call.result().dtype();
  need(type == call.inputs[0].dtype());
  combine_windows(call, [&](const Numbers& cells) {
    Number sum = 0;
    for (const Number x : cells) sum += x - input_zp;
    const Int count = std::ssize(cells);
    if (is_float(type)) return sum / count;
    // The specification's reciprocal_scale.
    const Int k = std::bit_width(static_cast<std::uint64_t>(count - 1));
    const Int multiplier = (((Int{1} << 30) + 1) << k) / count;
    const Int mean = scale_32(static_cast<WideInt>(sum), multiplier, 30 + k, false);
    return static_cast<Number>(saturate(mean + output_zp, type));
  });
}

constexpr auto reduction_table = std::to_array<Evaluator>({
    {"reduce_max reduce_any", [](Call& call) { combine_lines(call, extremum_of<larger>(call)); }},
    {"reduce_min reduce_all", [](Call& call) { combine_lines(call, extremum_of<smaller>(call)); }},
    {"reduce_sum", [](Call& call) { combine_lines(call, accumulation<std::plus<>>(call)); }},
    {"reduce_prod reduce_product",
     [](Call& call) { combine_lines(call, accumulation<std::multiplies<>>(call)); }},
    {"argmax", argmax},
    {"max_pool2d", [](Call& call) { combine_windows(call, extremum_of<larger>(call)); }},
    {"avg_pool2d", average_pool},
});

}  // namespace

std::span<const Evaluator> reduction_evaluators() { return reduction_table; }

}  // namespace tensorcheck
