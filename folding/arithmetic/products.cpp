// Sums of products. Integers go through f64 too, where it holds their sums exactly.

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "folding/arithmetic/operators.h"

namespace tensorcheck {
namespace {

/// c [m, n] = a [m, k] times the transpose of b [n, k].
void multiply(const double* a, const double* b, double* c, Int m, Int n, Int k) {
  using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  Eigen::Map<Matrix>(c, m, n).noalias() =
      Eigen::Map<const Matrix>(a, m, k) * Eigen::Map<const Matrix>(b, n, k).transpose();
}

void multiply(const WideInt* a, const WideInt* b, WideInt* c, Int m, Int n, Int k) {
  for (Int i = 0; i < m * n; ++i) {
    c[i] = 0;
    for (Int term = 0; term < k; ++term) {
      const WideInt product = exact_product(a[i / n * k + term], b[i % n * k + term]);
      need(!__builtin_add_overflow(c[i], product, &c[i]));
    }
  }
}

bool all_finite(const std::vector<double>& values) {
  return std::ranges::all_of(values, [](double x) { return std::isfinite(x); });
}

/// Calls `compute` with the elements of both factors, in a type that suits sums of `terms` terms.
template <class Compute>
void with_factors(const Inputs& in, const Tensor& y, Int terms, Budget& budget, Compute compute) {
  const double products = static_cast<double>(y.size()) * static_cast<double>(terms);
  budget.spend(products);
  const std::vector<double> left = in[0]->values();
  const std::vector<double> right = in[1]->values();
  const auto largest = [](const std::vector<double>& values) {
    double size = 0;
    for (const double x : values) size = std::max(size, std::abs(x));
    return size;
  };
  if (is_float(y.dtype()) || static_cast<double>(terms) * largest(left) * largest(right) < 0x1p52)
    return compute(left, right);
  budget.spend_on_elements(products);
  const auto integers = [](const Tensor& tensor) {
    std::vector<WideInt> values(tensor.size());
    for (Int i = 0; i < tensor.size(); ++i) values[i] = tensor.integer_at(i);
    return values;
  };
  compute(integers(*in[0]), integers(*in[1]));
}

void store_sum(Tensor& y, Int i, double sum, Number bias) { store_number(y, i, sum + bias); }

void store_sum(Tensor& y, Int i, WideInt sum, Number bias) {
  need(!__builtin_add_overflow(sum, static_cast<WideInt>(bias), &sum));
  store_integer(y, i, sum);
}

/// For each tap of the output at `position`, its cell in the input's plane, or -1 where it has
/// none.
std::vector<Int> tapped_cells(const Conv& op, const Shape& kernel, const Shape& plane,
                              const Index& position) {
  std::vector<Int> cells{0};
  for (Int d = 0; d < rank(plane); ++d) {
    const WindowAxis& axis = op.window[d];
    std::vector<Int> longer;
    longer.reserve(cells.size() * kernel[d]);
    for (const Int outer : cells) {
      for (Int tap = 0; tap < kernel[d]; ++tap) {
        Int i = axis.position(position[d], tap);
        if (op.transposed) {
          const Int spread = position[d] - axis.position(0, tap);
          i = spread % axis.stride == 0 ? spread / axis.stride : -1;
        }
        longer.push_back(outer < 0 || i < 0 || i >= plane[d] ? -1 : outer * plane[d] + i);
      }
    }
    cells = std::move(longer);
  }
  return cells;
}

/// Patches of the input become the rows of a matrix, for a block of positions at a time.
template <class Scalar>
void convolve(const Conv& op, const Inputs& in, const std::vector<Scalar>& x,
              const std::vector<Scalar>& w, Tensor& y) {
  constexpr Int block_elements = 1 << 18;
  const Shape plane = plane_of(*in[0]);
  const Shape kernel = plane_of(*in[1]);
  const Shape grid = plane_of(y);
  const Int cells = element_count(plane);
  const Int taps = element_count(kernel);
  const Int positions = element_count(grid);
  const Int depth = in[1]->shape()[1];
  const Int terms = depth * taps;
  const Int outputs = y.shape()[1] / op.groups;
  const Int block = std::max<Int>(block_elements / std::max<Int>(terms, 1), 1);
  const bool finite_weights = all_finite(in[1]->values());
  Index position(grid.size());
  for (Int first = 0; first < positions; first += block) {
    const Int rows = std::min(block, positions - first);
    std::vector<Int> tapped;
    for (Int row = 0; row < rows; ++row, advance(position, grid))
      std::ranges::copy(tapped_cells(op, kernel, plane, position), std::back_inserter(tapped));
    // Whether padding is multiplied is left open.
    need(finite_weights || std::ranges::count(tapped, -1) == 0);
    std::vector<Scalar> patches(rows * terms);
    std::vector<Scalar> sums(outputs * rows);
    // A slab is one group of one image of the batch.
    for (Int slab = 0; slab < y.shape()[0] * op.groups; ++slab) {
      Scalar* patch = patches.data();
      for (Int row = 0; row < rows; ++row) {
        for (Int channel = slab * depth; channel < (slab + 1) * depth; ++channel) {
          for (Int tap = row * taps; tap < (row + 1) * taps; ++tap)
            *patch++ = tapped[tap] < 0 ? 0 : x[channel * cells + tapped[tap]];
        }
      }
      const Int first_output = slab % op.groups * outputs;
      multiply(w.data() + first_output * terms, patches.data(), sums.data(), outputs, rows, terms);
      for (Int o = 0; o < outputs; ++o) {
        const Number bias = in.size() > 2 ? number_at(*in[2], first_output + o) : 0;
        for (Int row = 0; row < rows; ++row)
          store_sum(y, (slab * outputs + o) * positions + first + row, sums[o * rows + row], bias);
      }
    }
  }
}

/// Matrix `which` of a stack of [lines, depth], or with `transposed` of [depth, lines], as the
/// former.
template <class Scalar>
std::vector<Scalar> lines_of(const std::vector<Scalar>& stack, Int which, Int lines, Int depth,
                             bool transposed) {
  std::vector<Scalar> matrix(lines * depth);
  for (Int i = 0; i < lines * depth; ++i)
    matrix[transposed ? i % lines * depth + i / lines : i] = stack[which * lines * depth + i];
  return matrix;
}

/// The sine of `step` / `turn` of a full turn, which is exactly 0 at half turns.
double sine(Int step, Int turn) {
  if (2 * step % turn == 0) return 0;
  return std::sin(2 * std::numbers::pi * static_cast<double>(step) / static_cast<double>(turn));
}

}  // namespace

void fold(const Conv& op, const Inputs& in, Tensor& y, Budget& budget) {
  const Shape& weights = in[1]->shape();
  const Int terms = element_count(dims(weights, 1, rank(weights)));
  budget.spend_on_elements(static_cast<double>(element_count(plane_of(y))) *
                           static_cast<double>(element_count(plane_of(*in[1]))));
  with_factors(in, y, terms, budget,
               [&](const auto& x, const auto& w) { convolve(op, in, x, w, y); });
}

void fold(const MatMul& op, const Inputs& in, Tensor& y, Budget& budget) {
  const auto batch = [](const Tensor& t) { return dims(t.shape(), 0, rank(t.shape()) - 2); };
  const std::vector<Int> a_batch = broadcast_offsets(batch(*in[0]), batch(y));
  const std::vector<Int> b_batch = broadcast_offsets(batch(*in[1]), batch(y));
  const std::vector<Int> bias =
      in.size() > 2 ? broadcast_offsets(in[2]->shape(), y.shape()) : std::vector<Int>();
  const Int m = y.shape().end()[-2];
  const Int n = y.shape().back();
  const Int depth = in[0]->shape().end()[op.transpose_a ? -2 : -1];
  with_factors(in, y, depth, budget, [&]<class Values>(const Values& a, const Values& b) {
    Values sums(m * n);
    for (Int which = 0; which < std::ssize(a_batch); ++which) {
      multiply(lines_of(a, a_batch[which], m, depth, op.transpose_a).data(),
               lines_of(b, b_batch[which], n, depth, !op.transpose_b).data(), sums.data(), m, n,
               depth);
      for (Int i = which * m * n; i < (which + 1) * m * n; ++i)
        store_sum(y, i, sums[i - which * m * n], bias.empty() ? 0 : number_at(*in[2], bias[i]));
    }
  });
}

void fold(const InnerProduct& /*op*/, const Inputs& in, Tensor& y, Budget& budget) {
  need(rank(in[0]->shape()) == 2);
  fold(MatMul{.transpose_b = true}, in, y, budget);
}

/// As plain sums, so that a term whose factor is 0 adds no error.
void fold(const Fourier& op, const Inputs& in, Tensor& real, Tensor& imaginary, Budget& budget) {
  const Int height = in[0]->shape()[1];
  const Int width = in[0]->shape()[2];
  const Int turn = std::max<Int>({height, width, 4});
  const Int plane = height * width;
  need(is_float(real.dtype()) && turn % height == 0 && turn % width == 0 && turn % 4 == 0);
  budget.spend_on_elements(static_cast<double>(real.size()) * static_cast<double>(plane));
  const std::vector<double> x = in[0]->values();
  const std::vector<double> y = in.size() > 1 ? in[1]->values() : std::vector<double>(x.size());
  need(all_finite(x) && all_finite(y));

  std::vector<double> sines(turn);
  for (Int step = 0; step < turn; ++step) sines[step] = sine(step, turn);
  const double sign = op.inverse ? -1 : 1;
  Index index(3);
  for (Int i = 0; i < real.size(); ++i, advance(index, real.shape())) {
    double real_sum = 0;
    double imaginary_sum = 0;
    for (Int cell = 0; cell < plane; ++cell) {
      const Int step =
          cell / width * index[1] * (turn / height) + cell % width * index[2] * (turn / width);
      const double sin = sign * sines[step % turn];
      const double cos = sines[(step + turn / 4) % turn];
      const Int source = index[0] * plane + cell;
      real_sum += x[source] * cos + y[source] * sin;
      imaginary_sum += y[source] * cos - x[source] * sin;
    }
    real.set(i, real_sum);
    imaginary.set(i, imaginary_sum);
  }
}

}  // namespace tensorcheck
