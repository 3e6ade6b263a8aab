// The operators that combine the elements of a line or a window, other than by products.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "folding/arithmetic/operators.h"

namespace tensorcheck {
namespace {

using Numbers = std::vector<Number>;

Number combined(ReduceKind kind, const Numbers& numbers, DType type,
                NanMode nan_mode = NanMode::propagate) {
  need(!numbers.empty() && !is_norm(kind) && (is_float(type) || kind != ReduceKind::mean));
  Number total = numbers[0];
  for (std::size_t k = 1; k < numbers.size(); ++k) {
    switch (kind) {
      case ReduceKind::max: total = larger(total, numbers[k], nan_mode); break;
      case ReduceKind::min: total = smaller(total, numbers[k], nan_mode); break;
      case ReduceKind::product: total *= numbers[k]; break;
      default: total += numbers[k];
    }
    need(is_float(type) || std::abs(total) < 0x1p64);  // Or a Number might have rounded it.
  }
  return kind == ReduceKind::mean ? total / static_cast<Number>(numbers.size()) : total;
}

/// Calls `visit` on the elements along `axes`, with their flat indices, for each index of the other
/// axes in order.
template <class Visit>
void for_each_line(const Tensor& x, const std::vector<Int>& axes, Visit visit) {
  Shape outer = x.shape();
  Shape inner(outer.size(), 1);
  for (const Int axis : axes) {
    inner[axis] = x.shape()[axis];
    outer[axis] = 1;
  }
  const std::vector<Int> strides = row_major_strides(x.shape());
  const std::vector<Int> steps = strided_offsets(inner, strides);
  Numbers line(steps.size());
  std::vector<Int> indices(steps.size());
  for (const Int first : strided_offsets(outer, strides)) {
    for (std::size_t k = 0; k < steps.size(); ++k) {
      indices[k] = first + steps[k];
      line[k] = number_at(x, indices[k]);
    }
    visit(line, indices);
  }
}

/// The cells of the input's plane that window `position` holds, without its padding.
std::vector<Int> real_cells(const Window& window, const Shape& kernel, const Shape& plane,
                            const Index& position) {
  std::vector<Int> cells{0};
  for (Int d = 0; d < rank(plane); ++d) {
    const Int step = window[d].dilation;
    const Int start = window[d].position(position[d], 0);
    const Int first = start < 0 ? (start % step + step) % step : start;
    const Int end = std::min(start + window[d].extent(kernel[d]), plane[d]);
    std::vector<Int> longer;
    for (const Int outer : cells) {
      for (Int i = first; i < end; i += step) longer.push_back(outer * plane[d] + i);
    }
    cells = std::move(longer);
  }
  return cells;
}

template <class Combine>
void combine_windows(const Window& window, const Shape& kernel, const Tensor& x, Tensor& y,
                     Budget& budget, Combine combine) {
  const Shape plane = plane_of(x);
  const Shape grid = plane_of(y);
  const Int size = element_count(plane);
  const Int windows = element_count(grid);
  const Int planes = y.size() / windows;
  Index position(grid.size());
  for (Int p = 0; p < windows; ++p, advance(position, grid)) {
    const std::vector<Int> cells = real_cells(window, kernel, plane, position);
    budget.spend_on_elements(static_cast<double>(planes * std::ssize(cells)));
    Numbers numbers(cells.size());
    for (Int which = 0; which < planes; ++which) {
      for (std::size_t k = 0; k < cells.size(); ++k)
        numbers[k] = number_at(x, which * size + cells[k]);
      store_number(y, which * windows + p, combine(numbers));
    }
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

Neighbours neighbours(const ResizeAxis& axis, Int output, Int size) {
  const Int position = output * axis.denominator + axis.offset;
  const Int past = (position % axis.numerator + axis.numerator) % axis.numerator;
  const Int first = (position - past) / axis.numerator;
  need(size > 0 && first >= -1 && first < size);
  return {{std::max<Int>(first, 0), std::min(first + 1, size - 1)}, past, axis.numerator};
}

}  // namespace

void fold(const Reduce& op, const Inputs& in, Tensor& y, Budget& budget) {
  budget.spend_on_elements(static_cast<double>(in[0]->size()));
  Int i = 0;
  for_each_line(*in[0], op.axes, [&](const Numbers& line, const auto& /*indices*/) {
    store_number(y, i++, combined(op.kind, line, y.dtype(), op.nan_mode));
  });
}

void fold(const ArgMax& op, const Inputs& in, Tensor& y, Budget& budget) {
  budget.spend_on_elements(static_cast<double>(in[0]->size()));
  Int i = 0;
  for_each_line(*in[0], {op.axis}, [&](const Numbers& line, const auto& /*indices*/) {
    const Number best = combined(ReduceKind::max, line, in[0]->dtype(), op.nan_mode);
    const auto is_best = [&](Number x) { return x == best || (std::isnan(x) && std::isnan(best)); };
    store_integer(y, i++, std::ranges::find_if(line, is_best) - line.begin());
  });
}

void fold(const Pool& op, const Inputs& in, Tensor& y, Budget& budget) {
  need(op.adaptive.empty() && !op.ceil_mode && (op.kind == PoolKind::max || is_float(y.dtype())));
  const auto taps = static_cast<Number>(element_count(op.kernel));
  combine_windows(op.window, op.kernel, *in[0], y, budget, [&](const Numbers& cells) {
    if (op.kind == PoolKind::max) return combined(ReduceKind::max, cells, y.dtype(), op.nan_mode);
    if (op.kind == PoolKind::average) return combined(ReduceKind::mean, cells, y.dtype());
    return combined(ReduceKind::sum, cells, y.dtype()) / taps;
  });
}

void fold(const FixedPointAverage& op, const Inputs& in, Tensor& y, Budget& budget) {
  combine_windows(op.window, op.kernel, *in[0], y, budget, [&](const Numbers& cells) {
    const auto sum = static_cast<WideInt>(combined(ReduceKind::sum, cells, y.dtype()));
    // TOSA's reciprocal_scale.
    const auto k = static_cast<Int>(std::bit_width(cells.size() - 1));
    const Int multiplier = (((Int{1} << 30) + 1) << k) / std::ssize(cells);
    return static_cast<Number>(scale_32(sum, multiplier, 30 + k, false));
  });
}

void fold(const Resize& op, const Inputs& in, Tensor& y) {
  const Shape& from = in[0]->shape();
  const bool fractional = is_float(y.dtype());
  Index index(4);
  for (Int i = 0; i < y.size(); ++i, advance(index, y.shape())) {
    const Neighbours rows = neighbours(op.axes[0], index[1], from[1]);
    const Neighbours columns = neighbours(op.axes[1], index[2], from[2]);
    const auto at = [&](Int row, Int column) {
      return number_at(*in[0],
                       ((index[0] * from[1] + row) * from[2] + column) * from[3] + index[3]);
    };
    const auto term = [&](int row, int column) {
      return at(rows.cells[row], columns.cells[column]) * rows.weight(row, fractional) *
             columns.weight(column, fractional);
    };
    store_number(y, i,
                 op.interpolation == Interpolation::linear
                     ? term(0, 0) + term(0, 1) + term(1, 0) + term(1, 1)
                     : at(rows.nearest(), columns.nearest()));
  }
}

void fold(const Normalization& op, const Inputs& in, Tensor& y) {
  need(op.kind == NormKind::batch && op.statistics == Statistics::given);
  const Int cells = element_count(plane_of(y));
  for (Int i = 0; i < y.size(); ++i) {
    const auto of_channel = [&](Int operand) {
      return number_at(*in[operand], i / cells % y.shape()[1]);
    };
    Number value = (number_at(*in[0], i) - of_channel(op.mean_operand())) /
                   std::sqrt(of_channel(op.mean_operand() + 1) + op.epsilon);
    if (op.scale) value *= of_channel(1);
    if (op.shift) value += of_channel(op.shift_operand());
    need(std::isfinite(value));  // The order of the steps would decide between NaN and infinity.
    store_number(y, i, value);
  }
}

void fold(const Softmax& op, const Inputs& in, Tensor& y) {
  need(!op.logarithm);
  for_each_line(*in[0], {op.axis}, [&](Numbers line, const std::vector<Int>& indices) {
    need(std::ranges::all_of(line, [](Number x) { return std::isfinite(x); }));
    const Number largest = std::ranges::max(line);
    for (Number& x : line) x = std::exp(x - largest);
    const Number sum = combined(ReduceKind::sum, line, y.dtype());
    for (std::size_t k = 0; k < line.size(); ++k) store_number(y, indices[k], line[k] / sum);
  });
}

}  // namespace tensorcheck
