// Sums of products. Integers go through f64 too, after a check that it holds their sums exactly.

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "folding/arithmetic/call.h"

namespace tensorcheck {
namespace {

using Values = std::vector<double>;
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// c [m, n] = a [m, k] times the transpose of b [n, k].
void multiply(const double* a, const double* b, double* c, Int m, Int n, Int k) {
  Eigen::Map<Matrix>(c, m, n).noalias() =
      Eigen::Map<const Matrix>(a, m, k) * Eigen::Map<const Matrix>(b, n, k).transpose();
}

bool all_finite(const Values& values) {
  return std::ranges::all_of(values, [](double x) { return std::isfinite(x); });
}

/// The first two inputs, each less its zero point.
struct Factors {
  Values left;
  Values right;
};

/// `terms` products make each of the result's sums.
Factors factors_of(Call& call, Int left_zp, Int right_zp, Int terms) {
  need(terms > 0 && is_float(call.inputs[0].dtype()) == is_float(call.result().dtype()));
  call.budget.spend(static_cast<double>(call.result().size()) * terms);
  double largest_sum = terms;
  const auto shifted = [&](const Tensor& tensor, Int zero_point) {
    Values values = tensor.values();
    double largest = 0;
    for (double& x : values) largest = std::max(largest, std::abs(x -= zero_point));
    largest_sum *= largest;
    return values;
  };
  Factors factors{shifted(call.inputs[0], left_zp), shifted(call.inputs[1], right_zp)};
  need(is_float(call.result().dtype()) || largest_sum < 0x1p52);
  return factors;
}

Factors layer_factors(Call& call, Int terms) {
  return factors_of(call, call.zero_point("input_zp", 3), call.zero_point("weight_zp", 4), terms);
}

/// Stores `sums` plus the third input, which runs along the last axis or is one number.
void store_with_bias(Call& call, const Values& sums) {
  const Tensor& bias = call.inputs[2];
  need(bias.size() == 1 || bias.size() == call.result().shape().back());
  for (Int i = 0; i < call.result().size(); ++i) {
    store_number(call.result(), i, sums[i] + number_at(bias, i % bias.size()));
  }
}

/// Which cell of the input [N, spatial..., C] each tap of each output position reads.
class Taps {
 public:
  Taps(Call& call, Shape kernel)
      : transposed_(name_of(call.op) == "tosa.transpose_conv2d"),
        in_(call.inputs[0].shape()),
        out_(call.result().shape()),
        kernel_(std::move(kernel)),
        stride_(call.list(parameter::stride, rank(kernel_))),
        dilation_(transposed_ ? Shape{1, 1} : call.list(parameter::dilation, rank(kernel_))),
        pad_(call.list(transposed_ ? parameter::out_pad : parameter::pad, 2 * rank(kernel_))) {
    need(in_[0] == out_[0] && std::ranges::min(stride_) > 0);
    call.budget.spend_on_elements(static_cast<double>(positions()) * count() * rank(kernel_));
  }

  Int count() const { return element_count(kernel_); }
  Int positions() const { return element_count(out_) / out_.back(); }

  /// The flat index of the cell's first channel, or nothing for a tap in the padding.
  std::optional<Int> cell(Int position, Int tap) const {
    Int flat = 0;
    Int step = in_.back();
    for (Int axis = rank(kernel_) - 1; axis >= 0; --axis) {
      const Int o = position % out_[axis + 1];
      const Int k = tap % kernel_[axis];
      Int i = o * stride_[axis] - pad_[2 * axis] + k * dilation_[axis];
      if (transposed_) {
        const Int spread = o - pad_[2 * axis] - k;
        i = spread % stride_[axis] == 0 ? spread / stride_[axis] : -1;
      }
      if (i < 0 || i >= in_[axis + 1]) return std::nullopt;
      flat += i * step;
      step *= in_[axis + 1];
      position /= out_[axis + 1];
      tap /= kernel_[axis];
    }
    return flat + position * step;
  }

 private:
  bool transposed_;
  Shape in_, out_, kernel_, stride_, dilation_, pad_;
};

/// Weights [O, kernel..., C]. Patches of the input become the rows of a matrix, a block at a time.
void convolve(Call& call) {
  const Shape& in = call.inputs[0].shape();
  const Shape& weights = call.inputs[1].shape();
  const Shape& out = call.result().shape();
  const Int axes = name_of(call.op) == "tosa.conv3d" ? 5 : 4;
  need(rank(in) == axes && rank(weights) == axes && rank(out) == axes &&
       weights.back() == in.back() && weights[0] == out.back());
  const Taps taps(call, dims(weights, 1, axes - 1));
  const Int channels = in.back();
  const Int terms = taps.count() * channels;
  const Factors factors = layer_factors(call, terms);
  const bool finite_weights = all_finite(factors.right);

  constexpr Int block_elements = 1 << 18;
  const Int block = std::max<Int>(block_elements / terms, 1);
  Values sums(call.result().size());
  Values patches;
  for (Int first = 0; first < taps.positions(); first += block) {
    const Int rows = std::min(block, taps.positions() - first);
    patches.assign(rows * terms, 0);
    for (Int i = 0; i < rows * taps.count(); ++i) {
      const auto cell = taps.cell(first + i / taps.count(), i % taps.count());
      need(cell || finite_weights);  // Whether padding is multiplied is left open.
      if (cell) std::copy_n(&factors.left[*cell], channels, &patches[i * channels]);
    }
    multiply(patches.data(), factors.right.data(), &sums[first * out.back()], rows, out.back(),
             terms);
  }
  store_with_bias(call, sums);
}

/// Weights [KH, KW, C, M].
void convolve_depthwise(Call& call) {
  const Shape& in = call.inputs[0].shape();
  const Shape& weights = call.inputs[1].shape();
  const Shape& out = call.result().shape();
  need(rank(in) == 4 && rank(weights) == 4 && rank(out) == 4 && weights[2] == in[3] &&
       weights[2] * weights[3] == out[3]);
  const Taps taps(call, dims(weights, 0, 2));
  const Factors factors = layer_factors(call, taps.count());
  const bool finite_weights = all_finite(factors.right);
  Values sums(call.result().size());
  for (Int position = 0; position < taps.positions(); ++position) {
    for (Int tap = 0; tap < taps.count(); ++tap) {
      const auto cell = taps.cell(position, tap);
      need(cell || finite_weights);
      for (Int o = 0; cell && o < out[3]; ++o) {
        sums[position * out[3] + o] +=
            factors.left[*cell + o / weights[3]] * factors.right[tap * out[3] + o];
      }
    }
  }
  store_with_bias(call, sums);
}

void fully_connected(Call& call) {
  const Shape& in = call.inputs[0].shape();
  const Shape& weights = call.inputs[1].shape();
  need(rank(in) == 2 && rank(weights) == 2 && in[1] == weights[1] &&
       call.result().shape() == Shape{in[0], weights[0]});
  const Factors factors = layer_factors(call, in[1]);
  Values sums(call.result().size());
  multiply(factors.left.data(), factors.right.data(), sums.data(), in[0], weights[0], in[1]);
  store_with_bias(call, sums);
}

void matmul(Call& call) {
  const Shape& a = call.inputs[0].shape();
  const Shape& b = call.inputs[1].shape();
  need(rank(a) == 3 && rank(b) == 3 && a[0] == b[0] && a[2] == b[1] &&
       call.result().shape() == Shape{a[0], a[1], b[2]});
  const Int m = a[1];
  const Int k = a[2];
  const Int n = b[2];
  const Factors factors =
      factors_of(call, call.zero_point("a_zp", 2), call.zero_point("b_zp", 3), k);
  Values columns(n * k);
  Values sums(m * n);
  for (Int batch = 0; batch < a[0]; ++batch) {
    for (Int i = 0; i < k * n; ++i) columns[i % n * k + i / n] = factors.right[batch * k * n + i];
    multiply(&factors.left[batch * m * k], columns.data(), sums.data(), m, n, k);
    for (Int i = 0; i < m * n; ++i) store_number(call.result(), batch * m * n + i, sums[i]);
  }
}

/// The sine of `step` / `turn` of a full turn, which is exactly 0 at half turns.
double sine(Int step, Int turn) {
  return 2 * step % turn == 0 ? 0 : std::sin(2 * std::numbers::pi * step / turn);
}

/// fft2d and rfft2d, as plain sums, so that a term whose factor is 0 adds no error.
void fourier(Call& call) {
  const Shape& in = call.inputs[0].shape();
  const bool is_complex = call.inputs.size() == 2;
  need(rank(in) == 3 && std::has_single_bit<std::uint64_t>(in[1]) &&
       std::has_single_bit<std::uint64_t>(in[2]) && call.inputs.back().shape() == in);
  const Shape out{in[0], in[1], is_complex ? in[2] : in[2] / 2 + 1};
  need(call.results[0].shape() == out && call.results[1].shape() == out);
  const Int plane = in[1] * in[2];
  call.budget.spend_on_elements(static_cast<double>(call.result().size()) * plane);
  const Values real = call.inputs[0].values();
  const Values imaginary = is_complex ? call.inputs[1].values() : Values(real.size());
  need(all_finite(real) && all_finite(imaginary));

  const Int turn = std::max<Int>({in[1], in[2], 4});
  Values sines(turn);
  for (Int step = 0; step < turn; ++step) sines[step] = sine(step, turn);
  const double sign = call.flag("inverse") ? -1 : 1;
  Index index(3);
  for (Int i = 0; i < call.result().size(); ++i, advance(index, out)) {
    double real_sum = 0;
    double imaginary_sum = 0;
    for (Int cell = 0; cell < plane; ++cell) {
      const Int step =
          cell / in[2] * index[1] * (turn / in[1]) + cell % in[2] * index[2] * (turn / in[2]);
      const double sin = sign * sines[step % turn];
      const double cos = sines[(step + turn / 4) % turn];
      const Int source = index[0] * plane + cell;
      real_sum += real[source] * cos + imaginary[source] * sin;
      imaginary_sum += imaginary[source] * cos - real[source] * sin;
    }
    call.results[0].set(i, real_sum);
    call.results[1].set(i, imaginary_sum);
  }
}

constexpr auto product_table = std::to_array<Evaluator>({
    {"conv2d conv3d transpose_conv2d", convolve},
    {"depthwise_conv2d", convolve_depthwise},
    {"fully_connected", fully_connected},
    {"matmul", matmul},
    {"fft2d rfft2d", fourier},
});

}  // namespace

std::span<const Evaluator> product_evaluators() { return product_table; }

}  // namespace tensorcheck
