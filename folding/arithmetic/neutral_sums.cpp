// The neutral operators whose results each depend on many elements.

#include <algorithm>
#include <cmath>

#include "folding/arithmetic/neutral.h"

namespace tensorcheck {
namespace {

using Numbers = std::vector<Number>;

Numbers numbers_of(const Tensor& tensor) {
  Numbers numbers(tensor.size());
  for (Int i = 0; i < tensor.size(); ++i) numbers[i] = number_at(tensor, i);
  return numbers;
}

/// A sum of integers is declined once a Number might round it.
void accumulate(Number& sum, Number term, DType type) {
  sum += term;
  need(is_float(type) || std::abs(sum) + std::abs(term) < 0x1p63);
}

Shape plane_of(const Tensor& tensor) { return dims(tensor.shape(), 2, rank(tensor.shape())); }

/// For each tap of window `position`, its cell in the plane, or -1 in the padding.
std::vector<Int> cells_of(const Window& window, const Shape& kernel, const Shape& plane,
                          const Index& position) {
  std::vector<Int> cells{0};
  for (Int d = 0; d < rank(plane); ++d) {
    std::vector<Int> longer;
    for (const Int outer : cells) {
      for (Int tap = 0; tap < kernel[d]; ++tap) {
        const Int i = window[d].position(position[d], tap);
        longer.push_back(outer < 0 || i < 0 || i >= plane[d] ? -1 : outer * plane[d] + i);
      }
    }
    cells = std::move(longer);
  }
  return cells;
}

/// One number for each element of `to`, from those of `x` that it is broadcast to.
Numbers reduced(ReduceKind kind, const Numbers& x, const Shape& from, const Shape& to, DType type,
                NanMode nan_mode = NanMode::propagate) {
  need(!x.empty() && !is_norm(kind) && (is_float(type) || kind != ReduceKind::mean));
  const std::vector<Int> target = broadcast_offsets(to, from);
  const bool ignore_nan = nan_mode == NanMode::ignore;
  Numbers results(element_count(to));
  std::vector<Int> counts(results.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    Number& result = results[target[i]];
    if (counts[target[i]]++ == 0) {
      result = x[i];
    } else if (kind == ReduceKind::max || kind == ReduceKind::min) {
      result = (kind == ReduceKind::max ? larger : smaller)(result, x[i], ignore_nan);
    } else if (kind == ReduceKind::product) {
      result *= x[i];
      need(is_float(type) || std::abs(result) < 0x1p63);
    } else {
      accumulate(result, x[i], type);
    }
  }
  if (kind == ReduceKind::mean) {
    for (Number& result : results) result /= static_cast<Number>(counts[0]);
  }
  return results;
}

}  // namespace

void fold(const Conv& op, const Inputs& in, Tensor& y) {
  need(!op.transposed);
  const Numbers x = numbers_of(*in[0]);
  const Numbers w = numbers_of(*in[1]);
  const Shape plane = plane_of(*in[0]);
  const Int cells = element_count(plane);
  const Int windows = element_count(plane_of(y));
  const Int outputs = y.shape()[1];
  const Int depth = in[1]->shape()[1];
  for (Int p = 0; p < windows; ++p) {
    const auto taps = cells_of(op.window, plane_of(*in[1]), plane, unflatten(plane_of(y), p));
    for (Int row = 0; row < y.shape()[0] * outputs; ++row) {
      const Int o = row % outputs;
      const Int first = (row / outputs * op.groups + o / (outputs / op.groups)) * depth;
      Number sum = in.size() > 2 ? number_at(*in[2], o) : 0;
      Int k = o * depth * std::ssize(taps);
      for (Int c = first; c < first + depth; ++c) {
        for (const Int cell : taps) {
          const Number weight = w[k++];
          need(cell >= 0 || std::isfinite(weight));  // Whether padding is multiplied is left open.
          if (cell >= 0) accumulate(sum, x[c * cells + cell] * weight, y.dtype());
        }
      }
      store_number(y, row * windows + p, sum);
    }
  }
}

void fold(const Pool& op, const Inputs& in, Tensor& y) {
  need(op.adaptive.empty() && !op.ceil_mode);
  const Shape plane = plane_of(*in[0]);
  const Int cells = element_count(plane);
  const Int windows = element_count(plane_of(y));
  const ReduceKind kind = op.kind == PoolKind::max ? ReduceKind::max : ReduceKind::mean;
  for (Int p = 0; p < windows; ++p) {
    const auto taps = cells_of(op.window, op.kernel, plane, unflatten(plane_of(y), p));
    for (Int row = 0; row < y.size() / windows; ++row) {
      Numbers window;
      for (const Int cell : taps) {
        if (cell >= 0) window.push_back(number_at(*in[0], row * cells + cell));
      }
      if (op.kind == PoolKind::average_padded) window.resize(taps.size());
      store_number(y, row * windows + p,
                   reduced(kind, window, {std::ssize(window)}, {1}, y.dtype(), op.nan_mode)[0]);
    }
  }
}

void fold(const MatMul& op, const Inputs& in, Tensor& y) {
  const Numbers a = numbers_of(*in[0]);
  const Numbers b = numbers_of(*in[1]);
  const auto batch = [](const Tensor& t) { return dims(t.shape(), 0, rank(t.shape()) - 2); };
  const std::vector<Int> a_batch = broadcast_offsets(batch(*in[0]), batch(y));
  const std::vector<Int> b_batch = broadcast_offsets(batch(*in[1]), batch(y));
  const std::vector<Int> bias =
      in.size() > 2 ? broadcast_offsets(in[2]->shape(), y.shape()) : std::vector<Int>();
  const Int m = y.shape().end()[-2];
  const Int n = y.shape().back();
  const Int depth = in[0]->shape().end()[op.transpose_a ? -2 : -1];
  for (Int i = 0; i < y.size(); ++i) {
    const Int left = a_batch[i / (m * n)] * m * depth;
    const Int right = b_batch[i / (m * n)] * n * depth;
    const Int row = i / n % m;
    const Int column = i % n;
    Number sum = bias.empty() ? 0 : number_at(*in[2], bias[i]);
    for (Int k = 0; k < depth; ++k) {
      accumulate(sum,
                 a[left + (op.transpose_a ? k * m + row : row * depth + k)] *
                     b[right + (op.transpose_b ? column * depth + k : k * n + column)],
                 y.dtype());
    }
    store_number(y, i, sum);
  }
}

void fold(const InnerProduct& /*op*/, const Inputs& in, Tensor& y) {
  need(rank(in[0]->shape()) == 2);
  fold(MatMul{.transpose_b = true}, in, y);
}

void fold(const Reduce& op, const Inputs& in, Tensor& y) {
  const Numbers results =
      reduced(op.kind, numbers_of(*in[0]), in[0]->shape(), y.shape(), y.dtype(), op.nan_mode);
  for (Int i = 0; i < y.size(); ++i) store_number(y, i, results[i]);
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
  Numbers x = numbers_of(*in[0]);
  need(!op.logarithm && std::ranges::all_of(x, [](Number each) { return std::isfinite(each); }));
  Shape rows = y.shape();
  rows[op.axis] = 1;
  const std::vector<Int> row = broadcast_offsets(rows, y.shape());
  const Numbers largest = reduced(ReduceKind::max, x, y.shape(), rows, y.dtype());
  for (Int i = 0; i < y.size(); ++i) x[i] = std::exp(x[i] - largest[row[i]]);
  const Numbers sums = reduced(ReduceKind::sum, x, y.shape(), rows, y.dtype());
  for (Int i = 0; i < y.size(); ++i) store_number(y, i, x[i] / sums[row[i]]);
}

}  // namespace tensorcheck
