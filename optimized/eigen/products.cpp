// Convolution as matrix products on unfolded patches, and the matrix products themselves.

#include "optimized/eigen/kernels.h"

namespace tensorcheck::eigen {
namespace {

/// A convolution between a tensor of windows and a tensor of cells. A deconvolution is the same
/// with the input and the output in each other's role.
class Patches {
 public:
  Patches(const Conv& op, const Shape& x, const Shape& w, const Shape& y)
      : transposed_(op.transposed),
        groups_(op.groups),
        images_(x[0] * op.groups),
        window_channels_((op.transposed ? x : y)[1] / op.groups),
        cell_channels_((op.transposed ? y : x)[1] / op.groups),
        cells_(element_count(spatial(op.transposed ? y : x))),
        positions_(patch_positions(op.window, spatial(w), spatial(op.transposed ? x : y),
                                   spatial(op.transposed ? y : x))) {}

  void to_windows(const Values& cells, const Values& w, Values& windows) const {
    const Values filter = arranged(w);
    for (Int image = 0; image < images_; ++image) {
      windows.matrix(image, window_channels_, positions_.cols()).noalias() =
          filter.matrix(image % groups_, window_channels_, depth()) * unfolded(cells, image);
    }
  }

  void to_cells(const Values& windows, const Values& w, Values& cells) const {
    const Values filter = arranged(w);
    for (Int image = 0; image < images_; ++image) {
      const Matrix patches = filter.matrix(image % groups_, window_channels_, depth()).transpose() *
                             windows.matrix(image, window_channels_, positions_.cols());
      MatrixView planes = cells.matrix(image, cell_channels_, cells_);
      for_each_tap([&](Int row, Int column, Int channel, Int cell) {
        planes(channel, cell) += patches(row, column);
      });
    }
  }

  void to_weights(const Values& windows, const Values& cells, Values& w) const {
    Values filter(w.shape);
    for (Int image = 0; image < images_; ++image) {
      filter.matrix(image % groups_, window_channels_, depth()).noalias() +=
          windows.matrix(image, window_channels_, positions_.cols()) *
          unfolded(cells, image).transpose();
    }
    w.array(filter_order()) = filter.array;
  }

 private:
  Int depth() const { return cell_channels_ * positions_.rows(); }

  /// Where the weights hold each element of [group, window channel, cell channel, tap].
  std::vector<Int> filter_order() const {
    const Int taps = positions_.rows();
    return strided_offsets({groups_, window_channels_, cell_channels_, taps},
                           {window_channels_ * depth(), transposed_ ? taps : depth(),
                            transposed_ ? window_channels_ * taps : taps, 1});
  }

  Values arranged(const Values& w) const { return {w.shape, w.array(filter_order())}; }

  template <class Visit>
  void for_each_tap(Visit visit) const {
    for (Int row = 0; row < depth(); ++row) {
      const Int channel = row / positions_.rows();
      const Int tap = row % positions_.rows();
      for (Int column = 0; column < positions_.cols(); ++column) {
        if (const Int cell = positions_(tap, column); cell >= 0) visit(row, column, channel, cell);
      }
    }
  }

  Matrix unfolded(const Values& cells, Int image) const {
    const ConstMatrixView planes = cells.matrix(image, cell_channels_, cells_);
    Matrix patches = Matrix::Zero(depth(), positions_.cols());
    for_each_tap([&](Int row, Int column, Int channel, Int cell) {
      patches(row, column) = planes(channel, cell);
    });
    return patches;
  }

  bool transposed_;
  Int groups_;
  Int images_;  ///< One for each group of each batch entry.
  Int window_channels_;
  Int cell_channels_;
  Int cells_;
  Eigen::Array<Int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> positions_;
};

template <class Tensor>
auto by_rows(Tensor& tensor) {
  return tensor.matrix(0, tensor.shape[0],
                       element_count(dims(tensor.shape, 1, rank(tensor.shape))));
}

Matrix matrix_of(const Values& tensor, Int index, bool transposed) {
  const ConstMatrixView matrix =
      tensor.matrix(index, tensor.shape[rank(tensor.shape) - 2], tensor.shape.back());
  if (transposed) return matrix.transpose();
  return matrix;
}

}  // namespace

Eigen::Array<Int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> patch_positions(
    const Window& window, const Shape& kernel, const Shape& windows, const Shape& cells) {
  const Int taps = element_count(kernel);
  const Int count = element_count(windows);
  allocatable_count({taps, count});
  Eigen::Array<Int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> positions(taps, count);
  positions.setZero();
  for (Int d = 0; d < rank(cells); ++d) {
    std::vector<Int> only_this(cells.size(), 0);
    only_this[d] = window[d].dilation;
    const auto tap_shift = strided_offsets(kernel, only_this);
    only_this[d] = window[d].stride;
    const auto window_shift = strided_offsets(windows, only_this);
    for (Int tap = 0; tap < taps; ++tap) {
      for (Int i = 0; i < count; ++i) {
        const Int at = tap_shift[tap] + window_shift[i] - window[d].pad_before;
        Int& position = positions(tap, i);
        position = position < 0 || at < 0 || at >= cells[d] ? -1 : position * cells[d] + at;
      }
    }
  }
  return positions;
}

void run(const Conv& op, const Operands& in, Values& y) {
  const Patches patches(op, in[0].shape, in[1].shape, y.shape);
  op.transposed ? patches.to_cells(in[0], in[1], y) : patches.to_windows(in[0], in[1], y);
  if (in.size() == 3) add_bias({.per_channel = true}, in[2], y);
}

void backward_data(const Conv& op, const Values& dy, const Values& w, Values& dx) {
  const Patches patches(op, dx.shape, w.shape, dy.shape);
  op.transposed ? patches.to_windows(dy, w, dx) : patches.to_cells(dy, w, dx);
}

void backward_weights(const Conv& op, const Values& dy, const Values& x, Values& dw) {
  Patches(op, x.shape, dw.shape, dy.shape)
      .to_weights(op.transposed ? x : dy, op.transposed ? dy : x, dw);
}

void run(const MatMul& op, const Operands& in, Values& y) {
  const auto batch = [](const Values& tensor) {
    return dims(tensor.shape, 0, rank(tensor.shape) - 2);
  };
  const auto a = broadcast_offsets(batch(in[0]), batch(y));
  const auto b = broadcast_offsets(batch(in[1]), batch(y));
  for (Int i = 0; i < std::ssize(a); ++i) {
    y.matrix(i, y.shape[rank(y.shape) - 2], y.shape.back()).noalias() =
        matrix_of(in[0], a[i], op.transpose_a) * matrix_of(in[1], b[i], op.transpose_b);
  }
  if (in.size() == 3) add_bias({}, in[2], y);
}

void run(const InnerProduct&, const Operands& in, Values& y) {
  by_rows(y).noalias() = by_rows(in[0]) * by_rows(in[1]).transpose();
  if (in.size() == 3) add_bias({.per_channel = true}, in[2], y);
}

void backward_data(const InnerProduct&, const Values& dy, const Values& w, Values& dx) {
  by_rows(dx).noalias() = by_rows(dy) * by_rows(w);
}

void backward_weights(const InnerProduct&, const Values& dy, const Values& x, Values& dw) {
  by_rows(dw).noalias() = by_rows(dy).transpose() * by_rows(x);
}

void run(const LayerGradient& op, const Operands& in, Values& y) {
  std::visit(
      [&](const auto& layer) {
        op.of_weights ? backward_weights(layer, in[0], in[1], y)
                      : backward_data(layer, in[0], in[1], y);
      },
      op.layer);
}

Step product_step(const Operator& op) {
  return step_among<Conv, MatMul, InnerProduct, LayerGradient>(op);
}

}  // namespace tensorcheck::eigen
