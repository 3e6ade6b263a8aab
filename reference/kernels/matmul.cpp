#include "reference/bounds/sum.h"
#include "reference/kernels/kernels.h"

namespace tensorcheck {
namespace {

Shape batch_of(const Shape& shape) { return dims(shape, 0, rank(shape) - 2); }

/// `tensor` as a matrix with its first dimension for rows.
BoundTensor as_matrix(BoundTensor tensor) {
  tensor.type.shape = {tensor.shape()[0],
                       element_count(dims(tensor.shape(), 1, rank(tensor.shape())))};
  return tensor;
}

/// Fills `y` with a product of two-dimensional views, keeping its shape.
void multiply(const MatMul& op, const BoundTensor& a, const BoundTensor& b, const BoundTensor* bias,
              const Arithmetic& arithmetic, BoundTensor& y) {
  const BoundTensor left = as_matrix(a);
  const BoundTensor right = as_matrix(b);
  Operands operands{&left, &right};
  if (bias != nullptr) operands.push_back(bias);
  const Shape shape = y.shape();
  y = evaluate(op, operands, arithmetic)[0];
  y.type.shape = shape;
}

}  // namespace

void compute(const MatMul& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y) {
  const Factor a(*in[0]);
  const Factor b(*in[1]);
  const Int rows = y.shape()[rank(y.shape()) - 2];
  const Int columns = y.shape().back();
  const Int depth = in[0]->shape()[rank(in[0]->shape()) - (op.transpose_a ? 2 : 1)];
  const auto a_matrix = broadcast_offsets(batch_of(in[0]->shape()), batch_of(y.shape()));
  const auto b_matrix = broadcast_offsets(batch_of(in[1]->shape()), batch_of(y.shape()));
  const auto bias = in.size() == 3 ? broadcast_offsets(in[2]->shape(), y.shape()) : Index();
  for (Int i = 0; i < y.size(); ++i) {
    const Int a_first = a_matrix[i / (rows * columns)] * rows * depth;
    const Int b_first = b_matrix[i / (rows * columns)] * depth * columns;
    const Int m = i / columns % rows;
    const Int n = i % columns;
    Sum sum(arithmetic);
    for (Int k = 0; k < depth; ++k) {
      sum.add(a, a_first + (op.transpose_a ? k * rows + m : m * depth + k),  //
              b, b_first + (op.transpose_b ? n * depth + k : k * columns + n));
    }
    if (in.size() == 3) sum.add((*in[2])[bias[i]], in[2]->type.dtype);
    store(y, i, sum);
  }
}

void compute(const InnerProduct&, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y) {
  multiply({.transpose_b = true}, *in[0], *in[1], in.size() == 3 ? in[2] : nullptr, arithmetic, y);
}

void backward_data(const InnerProduct&, const BoundTensor& dy, const BoundTensor& w,
                   const Arithmetic& arithmetic, BoundTensor& dx) {
  multiply({}, dy, w, nullptr, arithmetic, dx);
}

void backward_weights(const InnerProduct&, const BoundTensor& dy, const BoundTensor& x,
                      const Arithmetic& arithmetic, BoundTensor& dw) {
  multiply({.transpose_a = true}, dy, x, nullptr, arithmetic, dw);
}

}  // namespace tensorcheck
