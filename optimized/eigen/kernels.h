#pragma once

// The kernels compute in f32 on flat row-major arrays. They share no code with the reference.

#include <Eigen/Core>
#include <functional>
#include <vector>

#include "reference/operators/operator.h"
#include "reference/tensor/layout.h"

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

/// Fills the results, which start as zeros.
using Step = std::function<void(const Operands& in, std::vector<Values>& results)>;

// Each is empty for an operator of another kind.
Step elementwise_step(const Operator& op);
Step gradient_step(const Operator& op);
Step movement_step(const Operator& op);
Step product_step(const Operator& op);
Step reduction_step(const Operator& op);

/// The overload of `run` for `op`, if that is one of `Ops`.
template <class... Ops>
Step step_among(const Operator& op) {
  const auto bind = []<class Op>(const Op& kind) -> Step {
    if constexpr ((std::is_same_v<Op, Ops> || ...)) {
      return [kind](const Operands& in, std::vector<Values>& results) {
        if constexpr (requires { run(kind, in, results); }) {
          run(kind, in, results);
        } else {
          run(kind, in, results[0]);
        }
      };
    }
    return {};
  };
  return visit_operator(bind, op);
}

// The gradient of the first operand. `in` is as for a `Gradient`.
void differentiate(const Pool& op, const Operands& in, Values& dx);
void differentiate(const Resample& op, const Operands& in, Values& dx);
void differentiate(const LocalResponse& op, const Operands& in, Values& dx);

void add_bias(const AddBias& op, const Values& bias, Values& y);

Array apply(const Unary& op, const Array& x);
Array apply(const Binary& op, const Array& a, const Array& b);

/// The flat indices of `shape`, reordered so that `axes` run fastest.
std::vector<Int> axes_last(const Shape& shape, const std::vector<Int>& axes);

/// For each kernel tap and each window, the flat position in a plane of `cells`, or -1 in padding.
Eigen::Array<Int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> patch_positions(
    const Window& window, const Shape& kernel, const Shape& windows, const Shape& cells);

inline Shape spatial(const Shape& shape) { return dims(shape, 2, rank(shape)); }

}  // namespace tensorcheck::eigen
