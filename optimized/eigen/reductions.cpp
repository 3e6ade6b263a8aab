// Operators that combine the rows of a matrix: reductions, softmax, normalizations and pooling.

#include <algorithm>
#include <limits>

#include "optimized/eigen/kernels.h"

namespace tensorcheck::eigen {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

float extreme(BinaryFunction function, const Array& row, NanMode nan_mode) {
  if (row.size() == 0) return -infinity;
  const float sign = function == BinaryFunction::max ? 1 : -1;
  const auto missing = row.isNaN();
  if (nan_mode == NanMode::propagate ? missing.any() : missing.all())
    return std::numeric_limits<float>::quiet_NaN();
  return sign * missing.select(-infinity, sign * row).eval().maxCoeff();
}

float reduce_row(const Reduce& op, const Array& row) {
  switch (op.kind) {
    case ReduceKind::sum: return row.sum();
    case ReduceKind::mean: return row.sum() / static_cast<float>(row.size());
    case ReduceKind::product: return row.prod();
    case ReduceKind::max: return extreme(BinaryFunction::max, row, op.nan_mode);
    case ReduceKind::min: return extreme(BinaryFunction::min, row, op.nan_mode);
    default: break;
  }
  const auto p = static_cast<float>(op.p);
  const auto epsilon = static_cast<float>(op.epsilon);
  const float total = apply(Unary{UnaryFunction::pow, 1, p}, row.abs()).sum();
  const bool at_least = op.kind == ReduceKind::norm_max || op.kind == ReduceKind::power_max;
  const float guarded = at_least ? std::max(total, epsilon) : total + epsilon;
  return op.kind <= ReduceKind::norm_sum ? std::pow(guarded, 1 / p) : guarded;
}

/// Calls `visit(row number, the row's flat indices)` for `rows` equal runs of `order`.
template <class Visit>
void for_each_row(const std::vector<Int>& order, Int rows, Visit visit) {
  const Int length = rows == 0 ? 0 : std::ssize(order) / rows;
  for (Int row = 0; row < rows; ++row) {
    visit(row, std::vector<Int>(order.begin() + row * length, order.begin() + (row + 1) * length));
  }
}

/// How many cells of each window lie in the input or its padding.
Eigen::Array<Int, 1, Eigen::Dynamic> padded_counts(const Pool& op, const Shape& windows,
                                                   Shape cells) {
  Window unpadded = op.window;
  for (Int d = 0; d < rank(cells); ++d) {
    cells[d] += unpadded[d].pad_before + unpadded[d].pad_after;
    unpadded[d].pad_before = 0;
  }
  return (patch_positions(unpadded, op.kernel, windows, cells) >= 0).cast<Int>().colwise().sum();
}

std::vector<Int> adaptive_window(const Shape& windows, const Shape& cells, const Index& window) {
  const std::vector<Int> strides = row_major_strides(cells);
  Shape sizes;
  Int first = 0;
  for (Int d = 0; d < rank(cells); ++d) {
    const Int begin = window[d] * cells[d] / windows[d];
    sizes.push_back(1 + ((window[d] + 1) * cells[d] - 1) / windows[d] - begin);
    first += begin * strides[d];
  }
  std::vector<Int> positions = strided_offsets(sizes, strides);
  for (Int& position : positions) position += first;
  return positions;
}

/// Calls `visit(the window's number, its cells within a plane, the divisor of its average)`.
template <class Visit>
void for_each_window(const Pool& op, const Shape& windows, const Shape& cells, Visit visit) {
  const bool adaptive = !op.adaptive.empty();
  const auto positions = patch_positions(op.window, op.kernel, adaptive ? Shape() : windows,
                                         adaptive ? Shape() : cells);
  const bool counts_padding = op.kind == PoolKind::average_padded && !adaptive;
  const auto counts =
      counts_padding ? padded_counts(op, windows, cells) : Eigen::Array<Int, 1, Eigen::Dynamic>();
  for (Int i = 0; i < element_count(windows); ++i) {
    std::vector<Int> window =
        adaptive ? adaptive_window(windows, cells, unflatten(windows, i))
                 : std::vector<Int>(positions.col(i).begin(), positions.col(i).end());
    std::erase(window, -1);
    visit(i, window, static_cast<float>(counts_padding ? counts[i] : std::ssize(window)));
  }
}

Array sums_around(const LocalResponse& op, Values terms) {
  for (const Int d : op.axes(terms.shape)) {
    const Int size = terms.shape[d];
    const Int inner = element_count(dims(terms.shape, d + 1, rank(terms.shape)));
    Values sums(terms.shape);
    for (Int outer = 0; outer < element_count(dims(terms.shape, 0, d)); ++outer) {
      for (Int i = 0; i < size; ++i) {
        const Int first = std::max<Int>(i - op.reach(), 0);
        const Int count = std::min(i + op.reach() + 1, size) - first;
        sums.matrix(outer, size, inner).row(i) =
            terms.matrix(outer, size, inner).middleRows(first, count).colwise().sum();
      }
    }
    terms = std::move(sums);
  }
  return terms.array;
}

float weight_of_squares(const LocalResponse& op, const Shape& shape) {
  return static_cast<float>(op.alpha / std::pow(op.size, op.axes(shape).size()));
}

Array energies_of(const LocalResponse& op, const Values& x) {
  return static_cast<float>(op.bias) +
         weight_of_squares(op, x.shape) * sums_around(op, {x.shape, x.array.square()});
}

}  // namespace

std::vector<Int> axes_last(const Shape& shape, const std::vector<Int>& axes) {
  std::vector<Int> order = Layout().full_order(rank(shape));
  std::ranges::stable_partition(order, [&](Int d) { return std::ranges::count(axes, d) == 0; });
  const std::vector<Int> dense = row_major_strides(shape);
  Shape sizes;
  std::vector<Int> strides;
  for (const Int d : order) {
    sizes.push_back(shape[d]);
    strides.push_back(dense[d]);
  }
  return strided_offsets(sizes, strides);
}

void run(const Reduce& op, const Operands& in, Values& y) {
  for_each_row(axes_last(in[0].shape, op.axes), y.array.size(),
               [&](Int row, const std::vector<Int>& indices) {
                 y.array[row] = reduce_row(op, in[0].array(indices));
               });
}

void run(const Softmax& op, const Operands& in, Values& y) {
  if (y.array.size() == 0) return;
  for_each_row(axes_last(y.shape, {op.axis}), y.array.size() / y.shape[op.axis],
               [&](Int, const std::vector<Int>& indices) {
                 Array row = in[0].array(indices);
                 row -= extreme(BinaryFunction::max, row, NanMode::propagate);
                 const Array powers = apply(Unary{UnaryFunction::exp}, row);
                 y.array(indices) = op.logarithm ? Array(row - std::log(powers.sum()))
                                                 : Array(powers / powers.sum());
               });
}

void run(const Normalization& op, const Operands& in, std::vector<Values>& results) {
  const Shape& shape = in[0].shape;
  std::vector<Int> within;  // Row-major order already keeps a layer or a group together.
  if (op.kind == NormKind::batch) {
    within = Layout().full_order(rank(shape));
    std::erase(within, 1);
  }
  const auto per_channel = [&](Int operand) {
    return Values(masked(shape, Int{1} << op.channel_axis(shape)), in[operand].array)
        .broadcast_to(shape);
  };
  const Array scale = op.scale ? per_channel(1) : Array::Ones(in[0].array.size());
  const bool given = op.statistics == Statistics::given;
  Array& y = results[0].array;
  for_each_row(
      axes_last(shape, within), element_count(op.statistics_shape(shape)),
      [&](Int row, const std::vector<Int>& indices) {
        const Array x = in[0].array(indices);
        const auto count = static_cast<float>(x.size());
        const float mean = op.rms ? 0 : given ? in[op.mean_operand()].array[row] : x.sum() / count;
        const float variance =
            given ? in[op.variance_operand()].array[row] : (x - mean).square().sum() / count;
        y(indices) =
            (x - mean) * (scale(indices) / std::sqrt(variance + static_cast<float>(op.epsilon)));
        if (op.statistics != Statistics::returned) return;
        if (!op.rms) results[1].array[row] = mean;
        results.back().array[row] = variance;
      });
  if (op.shift) y += per_channel(op.shift_operand());
}

void run(const LocalResponse& op, const Operands& in, Values& y) {
  y.array = in[0].array * apply(Unary{UnaryFunction::pow, 1, -op.beta}, energies_of(op, in[0]));
}

void differentiate(const LocalResponse& op, const Operands& in, Values& dx) {
  const Array& x = in[1].array;
  const Array energies = energies_of(op, in[1]);
  const Array direct = in[0].array * apply(Unary{UnaryFunction::pow, 1, -op.beta}, energies);
  const float weight = static_cast<float>(2 * op.beta) * weight_of_squares(op, dx.shape);
  dx.array = direct - weight * x * sums_around(op, {dx.shape, direct * x / energies});
}

void run(const Pool& op, const Operands& in, Values& y) {
  const Shape windows = spatial(y.shape);
  const Shape cells = spatial(in[0].shape);
  const Int planes = y.shape[0] * y.shape[1];
  const ConstMatrixView x = in[0].matrix(0, planes, element_count(cells));
  MatrixView pooled = y.matrix(0, planes, element_count(windows));
  for_each_window(op, windows, cells, [&](Int i, const std::vector<Int>& window, float count) {
    for (Int plane = 0; plane < planes; ++plane) {
      const Array row = x(plane, window).transpose();
      pooled(plane, i) = op.kind == PoolKind::max ? extreme(BinaryFunction::max, row, op.nan_mode)
                                                  : row.sum() / count;
    }
  });
}

void differentiate(const Pool& op, const Operands& in, Values& dx) {
  const Shape windows = spatial(in[0].shape);
  const Shape cells = spatial(dx.shape);
  const Int planes = dx.shape[0] * dx.shape[1];
  const ConstMatrixView dy = in[0].matrix(0, planes, element_count(windows));
  MatrixView spread = dx.matrix(0, planes, element_count(cells));
  for_each_window(op, windows, cells, [&](Int i, const std::vector<Int>& window, float count) {
    if (op.kind != PoolKind::max) {
      for (const Int cell : window) spread.col(cell) += dy.col(i) / count;
      return;
    }
    const ConstMatrixView x = in[1].matrix(0, planes, element_count(cells));
    for (Int plane = 0; plane < planes && !window.empty(); ++plane) {
      const Int largest = std::ranges::max(window, {}, [&](Int cell) { return x(plane, cell); });
      spread(plane, largest) += dy(plane, i);
    }
  });
}

void run(const BiasGradient&, const Operands& in, Values& y) {
  run(Reduce{.axes = joined({0}, spatial_axes(in[0].shape))}, in, y);
}

Step reduction_step(const Operator& op) {
  return step_among<Reduce, Softmax, Normalization, LocalResponse, Pool, BiasGradient>(op);
}

}  // namespace tensorcheck::eigen
