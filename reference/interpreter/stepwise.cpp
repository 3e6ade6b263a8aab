#include "reference/interpreter/stepwise.h"

namespace tensorcheck {
namespace {

using Numbers = std::vector<double>;

double rounded(double value, DType type) {
  return type == DType::f32 ? static_cast<float>(value) : round_to(value, type);
}

double with_product(double sum, double a, double b, DType type) {
  return rounded(sum + rounded(a * b, type), type);
}

Numbers sums(const Tensor& x, const TensorType& y) {
  const std::vector<Int> target = broadcast_offsets(y.shape, x.shape());
  Numbers totals(element_count(y.shape));
  for (Int i = 0; i < x.size(); ++i)
    totals[target[i]] = rounded(totals[target[i]] + x.at(i), y.dtype);
  return totals;
}

/// The operands have the result's batch. Half floats are summed in f32, as matrix units do.
Numbers products(const Tensor& left, const Tensor& right, const TensorType& y) {
  const Numbers a = left.values();
  const Numbers b = right.values();
  const Int rows = y.shape[rank(y.shape) - 2];
  const Int columns = y.shape.back();
  const Int depth = left.shape().back();
  const DType accumulator = y.dtype == DType::f64 ? DType::f64 : DType::f32;
  Numbers totals(element_count(y.shape));
  for (Int i = 0; i < std::ssize(totals); ++i) {
    const Int b_first = i / (rows * columns) * depth * columns + i % columns;
    for (Int k = 0; k < depth; ++k) {
      totals[i] = with_product(totals[i], a[i / columns * depth + k], b[b_first + k * columns],
                               accumulator);
    }
  }
  return totals;
}

/// For each tap of a window, its cell in the plane, or -1 in the padding.
std::vector<Int> cells_of(const Window& axes, const Index& window, const Shape& kernel,
                          const Shape& plane) {
  std::vector<Int> cells(element_count(kernel));
  Index tap(kernel.size());
  for (Int& cell : cells) {
    for (Int d = 0; d < rank(plane) && cell >= 0; ++d) {
      const Int position = axes[d].position(window[d], tap[d]);
      cell = position >= 0 && position < plane[d] ? cell * plane[d] + position : -1;
    }
    advance(tap, kernel);
  }
  return cells;
}

/// Features change faster than taps.
Numbers convolution(const Conv& conv, const Tensor& input, const Tensor& weights,
                    const TensorType& y) {
  const auto plane = [](const Shape& shape) { return dims(shape, 2, rank(shape)); };
  const Numbers x = input.values();
  const Numbers w = weights.values();
  const Int x_size = element_count(plane(input.shape()));
  const Int y_size = element_count(plane(y.shape));
  const Int outputs = y.shape[1];
  const Int depth = weights.shape()[1];
  Numbers totals(element_count(y.shape));
  for (Int p = 0; p < y_size; ++p) {
    const auto cells = cells_of(conv.window, unflatten(plane(y.shape), p), plane(weights.shape()),
                                plane(input.shape()));
    const Int taps = std::ssize(cells);
    for (Int row = 0; row < y.shape[0] * outputs; ++row) {
      const Int o = row % outputs;
      const Int first = (row / outputs * conv.groups + o / (outputs / conv.groups)) * depth;
      double sum = 0;
      for (Int k = 0; k < taps; ++k) {
        for (Int c = 0; c < depth; ++c) {
          const double cell = cells[k] < 0 ? 0 : x[(first + c) * x_size + cells[k]];
          sum = with_product(sum, cell, w[(o * depth + c) * taps + k], y.dtype);
        }
      }
      totals[row * y_size + p] = sum;
    }
  }
  return totals;
}

}  // namespace

std::optional<Tensor> stepwise_sum(const Operator& op, const std::vector<const Tensor*>& operands,
                                   const TensorType& result) {
  if (!is_float(result.dtype) || operands.size() > 2) return std::nullopt;
  const Tensor& first = *operands.front();
  const Tensor& second = *operands.back();
  if (const auto* reduce = kernel_if<Reduce>(op);
      reduce != nullptr && reduce->kind == ReduceKind::sum) {
    return Tensor(result, sums(first, result));
  }
  if (const auto* conv = kernel_if<Conv>(op); conv != nullptr && !conv->transposed) {
    return Tensor(result, convolution(*conv, first, second, result));
  }
  const auto batch = [](const Tensor& x) { return dims(x.shape(), 0, rank(x.shape()) - 2); };
  if (const auto* product = kernel_if<MatMul>(op);
      product != nullptr && *product == MatMul{} && batch(first) == batch(second)) {
    return Tensor(result, products(first, second, result));
  }
  return std::nullopt;
}

}  // namespace tensorcheck
