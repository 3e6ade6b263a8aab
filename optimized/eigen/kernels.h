#pragma once

// The kernels compute in f32 on flat row-major arrays. They share no code with the reference.

#include <Eigen/Core>
#include <vector>

#include "reference/graph/problem.h"

namespace tensorcheck::eigen {

using Array = Eigen::ArrayXf;
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using MatrixView = Eigen::Map<Matrix>;
using ConstMatrixView = Eigen::Map<const Matrix>;

struct Values {
  Shape shape;
  Array array;

  /// All zeros.
  explicit Values(const Shape& dimensions)
      : shape(dimensions), array(Array::Zero(element_count(dimensions))) {}
  Values(Shape dimensions, Array elements)
      : shape(std::move(dimensions)), array(std::move(elements)) {}

  Array broadcast_to(const Shape& to) const { return array(broadcast_offsets(shape, to)); }
  /// The `index`-th run of `rows` * `columns` elements.
  ConstMatrixView matrix(Int index, Int rows, Int columns) const {
    return {array.data() + index * rows * columns, rows, columns};
  }
  MatrixView matrix(Int index, Int rows, Int columns) {
    return {array.data() + index * rows * columns, rows, columns};
  }
};

using Operands = std::vector<Values>;

// Each fills `y`, which starts as zeros. A bias is added by the caller.
void run(const Conv& op, const Operands& in, Values& y);
void run(const Pool& op, const Operands& in, Values& y);
void run(const MatMul& op, const Operands& in, Values& y);
void run(const InnerProduct& op, const Operands& in, Values& y);
void run(const Unary& op, const Operands& in, Values& y);
void run(const Binary& op, const Operands& in, Values& y);
void run(const Select& op, const Operands& in, Values& y);
void run(const Cast& op, const Operands& in, Values& y);
void run(const WeightedSum& op, const Operands& in, Values& y);
void run(const Softmax& op, const Operands& in, Values& y);
void run(const Reduce& op, const Operands& in, Values& y);
void run(const Concat& op, const Operands& in, Values& y);
void run(const Resample& op, const Operands& in, Values& y);
void run(const Normalization& op, const Operands& in, std::vector<Values>& results);

void backward_data(const Conv& op, const Values& dy, const Values& w, Values& dx);
void backward_weights(const Conv& op, const Values& dy, const Values& x, Values& dw);
void backward_data(const InnerProduct& op, const Values& dy, const Values& w, Values& dx);
void backward_weights(const InnerProduct& op, const Values& dy, const Values& x, Values& dw);

Array apply(const Unary& op, const Array& x);
Array apply(const Binary& op, const Array& a, const Array& b);
/// The derivative at `point`, which is the operand or, with `from_result`, the result.
Array slope(const Unary& op, const Array& point, bool from_result);

/// The flat indices of `shape`, reordered so that `axes` run fastest.
std::vector<Int> axes_last(const Shape& shape, const std::vector<Int>& axes);

/// For each kernel tap and each window, the flat position in a plane of `cells`, or -1 in padding.
Eigen::Array<Int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> patch_positions(
    const Window& window, const Shape& kernel, const Shape& windows, const Shape& cells);

inline Shape spatial(const Shape& shape) { return dims(shape, 2, rank(shape)); }

}  // namespace tensorcheck::eigen
