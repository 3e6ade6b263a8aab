#include "ir/paddle/operators.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "ir/paddle/windows.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

using Handle = Emitter::Handle;
using Handles = std::vector<Handle>;

Handle reshaped(Emitter& out, Handle x, const Shape& shape) {
  return out.shape(x) == shape ? x : out.emit(Reshape{shape}, {x});
}

[[noreturn]] void misfit(const Shape& a, const Shape& b, const std::string& cause) {
  throw ShapeError("the shapes " + to_string(a) + " and " + to_string(b) + " " + cause);
}

void require_rank(const Shape& shape, Int low, Int high) {
  if (rank(shape) >= low && rank(shape) <= high) return;
  throw ShapeError("an operand of shape " + to_string(shape) + " must have rank " +
                   std::to_string(low) + (low == high ? "" : " to " + std::to_string(high)));
}

/// Applies `body` to x with its channels in dimension 1, which is where the neutral operators
/// have them, and restores the layout that the attribute `key` names.
template <class Body>
Handle with_channels_first(mlir::Operation* op, const char* key, Emitter& out, Handle x,
                           Body body) {
  const std::string layout = choice(op, key, "NCHW AnyLayout NHWC");
  const Int axes = rank(out.shape(x));
  if (layout != "NHWC" || axes == 2) return body(x);
  std::vector<Int> to_first(axes);
  std::iota(to_first.begin(), to_first.end(), 0);
  std::vector<Int> to_last = to_first;
  std::rotate(to_first.begin() + 1, to_first.end() - 1, to_first.end());
  std::rotate(to_last.begin() + 1, to_last.begin() + 2, to_last.end());
  return out.emit(Transpose{to_last}, {body(out.emit(Transpose{to_first}, {x}))});
}

Handles conv2d(mlir::Operation* op, Emitter& out, const Handles& in) {
  for (const Handle operand : in) require_rank(out.shape(operand), 4, 4);
  return {with_channels_first(op, "data_format", out, in[0], [&](Handle x) {
    return out.emit(paddle_conv(op, out.shape(x), out.shape(in[1])), {x, in[1]});
  })};
}

Handles pool2d(mlir::Operation* op, Emitter& out, const Handles& in) {
  require_rank(out.shape(in[0]), 4, 4);
  return {with_channels_first(op, "data_format", out, in[0],
                              [&](Handle x) { return emit_paddle_pool(op, out, x); })};
}

/// Inference, whatever `is_test` says. Paddle leaves the last two results unwritten; ours are 0.
Handles batch_norm(mlir::Operation* op, Emitter& out, const Handles& in) {
  require_rank(out.shape(in[0]), 2, 5);
  const Normalization norm{
      .scale = true, .shift = true, .epsilon = real_attribute(op, "epsilon").value_or(1e-5F)};
  const Handle y = with_channels_first(op, "data_layout", out, in[0], [&](Handle x) {
    return out.emit(norm, {x, in[1], in[2], in[3], in[4]});
  });
  const Tensor unwritten({DType::f32, out.shape(in[3])});
  return {y, out.constant(unwritten), out.constant(unwritten)};
}

Handles flatten(mlir::Operation* op, Emitter& out, const Handles& in) {
  const Shape shape = out.shape(in[0]);
  const auto axis = [&](const char* key) {
    const Int given = integer_attribute(op, key).value_or(1);
    if (given < -rank(shape) || given >= rank(shape)) {
      throw ShapeError(std::string(key) + " is out of range for the shape " + to_string(shape));
    }
    return given < 0 ? given + rank(shape) : given;
  };
  const Int start = axis("start_axis");
  const Int end = axis("stop_axis") + 1;
  require(start < end, "stop_axis lies before start_axis");
  const Shape head = joined(dims(shape, 0, start), {element_count(dims(shape, start, end))});
  return {out.emit(Reshape{joined(head, dims(shape, end, rank(shape)))}, in)};
}

/// The operand of lower rank starts at the dimension `axis`.
template <BinaryFunction Function>
Handles elementwise(mlir::Operation* op, Emitter& out, const Handles& in) {
  const std::array shapes{out.shape(in[0]), out.shape(in[1])};
  Handles operands = in;
  if (shapes[0] != shapes[1]) {
    const int lower = rank(shapes[0]) < rank(shapes[1]) ? 0 : 1;
    const Int gap = rank(shapes[1 - lower]) - rank(shapes[lower]);
    const Int given = integer_attribute(op, "axis").value_or(-1);
    const Int axis = given < 0 ? gap + given + 1 : given;
    if (axis < 0 || axis > gap) {
      misfit(shapes[0], shapes[1], "cannot be aligned at axis " + std::to_string(given));
    }
    const Shape aligned = joined(joined(Shape(axis, 1), shapes[lower]), Shape(gap - axis, 1));
    operands[lower] = reshaped(out, in[lower], aligned);
  }
  return {out.emit(Binary{Function}, operands)};
}

template <UnaryFunction Function>
Handles unary(mlir::Operation* /*op*/, Emitter& out, const Handles& in) {
  return {out.emit(Unary{Function}, {in[0]})};
}

/// A vector on the left is a row and one on the right a column, and that dimension is dropped.
Handles matmul_v2(mlir::Operation* op, Emitter& out, const Handles& in) {
  const Shape a = out.shape(in[0]);
  const Shape b = out.shape(in[1]);
  for (const Shape& shape : {a, b}) require_rank(shape, 1, limit(Limit::rank));
  const bool row = rank(a) == 1;
  const bool column = rank(b) == 1;
  const MatMul product{!row && bool_attribute(op, "trans_x").value_or(false),
                       !column && bool_attribute(op, "trans_y").value_or(false)};
  const Handle y = out.emit(product, {reshaped(out, in[0], row ? Shape{1, a[0]} : a),
                                      reshaped(out, in[1], column ? Shape{b[0], 1} : b)});
  Shape shape = out.shape(y);
  if (row || column) shape.erase(shape.end() - (column ? 1 : 2));
  return {reshaped(out, y, shape)};
}

Handles relu6(mlir::Operation* op, Emitter& out, const Handles& in) {
  return {out.emit(Unary{UnaryFunction::clip, 0, real_attribute(op, "threshold").value_or(6)}, in)};
}

/// x · w + bias, where the first `in_num_col_dims` dimensions of x count its rows.
Handles fully_connected(mlir::Operation* op, Emitter& out, const Handles& in) {
  const Shape x = out.shape(in[0]);
  const Shape w = out.shape(in[1]);
  require_rank(w, 2, 2);
  const Int leading = integer_attribute(op, "in_num_col_dims").value_or(1);
  require(leading > 0 && leading < rank(x), "in_num_col_dims must be positive, and below the rank");
  const Shape rows = dims(x, 0, leading);
  const Handle matrix =
      reshaped(out, in[0], {element_count(rows), element_count(dims(x, leading, rank(x)))});
  const Handle y = out.emit(MatMul{}, {matrix, in[1], reshaped(out, in[2], {w[1]})});
  return {reshaped(out, y, joined(rows, {w[1]}))};
}

Handles matrix_product(mlir::Operation* /*op*/, Emitter& out, const Handles& in) {
  for (const Handle operand : in) require_rank(out.shape(operand), 2, 2);
  return {out.emit(MatMul{}, {in[0], in[1]})};
}

Handles add_flat(mlir::Operation* /*op*/, Emitter& out, const Handles& in) {
  const Shape a = out.shape(in[0]);
  const Shape b = out.shape(in[1]);
  if (element_count(a) != element_count(b)) misfit(a, b, "differ in their number of elements");
  return {out.emit(Binary{BinaryFunction::add}, {in[0], reshaped(out, in[1], a)})};
}

Handles add_alike(mlir::Operation* op, Emitter& out, const Handles& in) {
  const Shape a = out.shape(in[0]);
  const Shape b = out.shape(in[1]);
  if (a != b) misfit(a, b, "must be the same");
  return add_flat(op, out, in);
}

/// relu(x · w + bias), where x is viewed as a matrix with the rows of the destination.
Handles fc2(mlir::Operation* /*op*/, Emitter& out, const Handles& in) {
  const Shape w = out.shape(in[1]);
  const Shape y = out.shape(in[3]);
  for (const Shape& shape : {w, y}) require_rank(shape, 2, 2);
  const Handle sum =
      out.emit(MatMul{}, {reshaped(out, in[0], {y[0], w[0]}), in[1], reshaped(out, in[2], {w[1]})});
  return {out.emit(Unary{UnaryFunction::relu}, {sum})};
}

constexpr auto operators = std::to_array<PaddleOperator>({
    {"pd.conv2d", 2, 1, conv2d},
    {"pd.pool2d", 1, 1, pool2d},
    {"pd.batch_norm", 5, 3, batch_norm},
    {"pd.flatten_contiguous_range", 1, 1, flatten},
    {"pd.matmul_v2", 2, 1, matmul_v2},
    {"pd.FC", 3, 1, fully_connected},
    {"pd.elementwise_add", 2, 1, elementwise<BinaryFunction::add>},
    {"pd.elementwise_sub", 2, 1, elementwise<BinaryFunction::sub>},
    {"pd.elementwise_mul", 2, 1, elementwise<BinaryFunction::mul>},
    {"pd.elementwise_div", 2, 1, elementwise<BinaryFunction::div>},
    {"pd.relu", 1, 1, unary<UnaryFunction::relu>},
    {"pd.relu6", 1, 1, relu6},
    {"pd.abs", 1, 1, unary<UnaryFunction::abs>},
    {"pd.sign", 1, 1, unary<UnaryFunction::sign>},
    {"pd.sigmoid", 1, 1, unary<UnaryFunction::sigmoid>},
    {"pd.tanh", 1, 1, unary<UnaryFunction::tanh>},
    {"phi_cpu.abs.float32.any", 1, 1, unary<UnaryFunction::abs>},
    {"phi_cpu.sign.float32.any", 1, 1, unary<UnaryFunction::sign>},
    {"dt.naive_elementwise_add.f32", 2, 1, add_flat},
    {"dt.naive_matmul.f32", 2, 1, matrix_product},
    {"external.fc2", 4, 0, fc2},
    {"external.matmul", 3, 0, matrix_product},
    {"external.elementwise_add", 3, 0, add_alike},
    {"external.relu", 2, 0, unary<UnaryFunction::relu>},
    {"external.sigmoid", 2, 0, unary<UnaryFunction::sigmoid>},
});

}  // namespace

const PaddleOperator* find_paddle_operator(std::string_view name) {
  const auto* found = std::ranges::find(operators, name, &PaddleOperator::name);
  return found == operators.end() ? nullptr : found;
}

std::vector<std::string_view> paddle_operators() {
  std::vector<std::string_view> names(operators.size());
  std::ranges::transform(operators, names.begin(), &PaddleOperator::name);
  return names;
}

}  // namespace tensorcheck
