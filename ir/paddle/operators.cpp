#include "ir/paddle/operators.h"

#include <algorithm>
#include <array>

#include "ir/paddle/windows.h"
#include "reference/tensor/limits.h"

namespace tensorcheck::paddle {
namespace {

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
ValueId with_channels_first(mlir::Operation* op, const char* key, GraphBuilder& builder, ValueId x,
                            Body body) {
  const std::string layout = choice(op, key, "NCHW AnyLayout NHWC");
  if (layout != "NHWC" || rank(builder.shape(x)) == 2) return body(x);
  return channels_last(builder, body(channels_first(builder, x)));
}

Results conv2d(mlir::Operation* op, GraphBuilder& builder, const Results& in) {
  for (const ValueId operand : in) require_rank(builder.shape(operand), 4, 4);
  return {with_channels_first(op, "data_format", builder, in[0], [&](ValueId x) {
    return builder.apply(conv_of(op, builder.shape(x), builder.shape(in[1])), {x, in[1]});
  })};
}

Results pool2d(mlir::Operation* op, GraphBuilder& builder, const Results& in) {
  require_rank(builder.shape(in[0]), 4, 4);
  return {with_channels_first(op, "data_format", builder, in[0],
                              [&](ValueId x) { return lower_pool(op, builder, x); })};
}

/// Inference, whatever `is_test` says. Paddle leaves the last two results unwritten; ours are 0.
Results batch_norm(mlir::Operation* op, GraphBuilder& builder, const Results& in) {
  require_rank(builder.shape(in[0]), 2, 5);
  const Normalization norm{
      .scale = true, .shift = true, .epsilon = real_attribute(op, "epsilon").value_or(1e-5F)};
  const ValueId y = with_channels_first(op, "data_layout", builder, in[0], [&](ValueId x) {
    return builder.apply(norm, {x, in[1], in[2], in[3], in[4]});
  });
  const Tensor unwritten({DType::f32, builder.shape(in[3])});
  return {y, builder.constant(unwritten), builder.constant(unwritten)};
}

Results flatten(mlir::Operation* op, GraphBuilder& builder, const Results& in) {
  const Shape shape = builder.shape(in[0]);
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
  return {builder.apply(Reshape{joined(head, dims(shape, end, rank(shape)))}, in)};
}

/// The operand of lower rank starts at the dimension `axis`.
template <BinaryFunction Function>
Results elementwise(mlir::Operation* op, GraphBuilder& builder, const Results& in) {
  const std::array shapes{builder.shape(in[0]), builder.shape(in[1])};
  Results operands = in;
  if (shapes[0] != shapes[1]) {
    const int lower = rank(shapes[0]) < rank(shapes[1]) ? 0 : 1;
    const Int gap = rank(shapes[1 - lower]) - rank(shapes[lower]);
    const Int given = integer_attribute(op, "axis").value_or(-1);
    const Int axis = given < 0 ? gap + given + 1 : given;
    if (axis < 0 || axis > gap) {
      misfit(shapes[0], shapes[1], "cannot be aligned at axis " + std::to_string(given));
    }
    const Shape aligned = joined(joined(Shape(axis, 1), shapes[lower]), Shape(gap - axis, 1));
    operands[lower] = builder.reshape(in[lower], aligned);
  }
  return {builder.apply(Binary{Function}, operands)};
}

template <UnaryFunction Function>
Results unary(mlir::Operation* /*op*/, GraphBuilder& builder, const Results& in) {
  return {builder.apply(Unary{Function}, {in[0]})};
}

/// A vector on the left is a row and one on the right a column, and that dimension is dropped.
Results matmul_v2(mlir::Operation* op, GraphBuilder& builder, const Results& in) {
  const Shape a = builder.shape(in[0]);
  const Shape b = builder.shape(in[1]);
  for (const Shape& shape : {a, b}) require_rank(shape, 1, limit(Limit::rank));
  const bool row = rank(a) == 1;
  const bool column = rank(b) == 1;
  const MatMul product{!row && bool_attribute(op, "trans_x").value_or(false),
                       !column && bool_attribute(op, "trans_y").value_or(false)};
  const ValueId y = builder.apply(product, {builder.reshape(in[0], row ? Shape{1, a[0]} : a),
                                            builder.reshape(in[1], column ? Shape{b[0], 1} : b)});
  Shape shape = builder.shape(y);
  if (row || column) shape.erase(shape.end() - (column ? 1 : 2));
  return {builder.reshape(y, shape)};
}

Results relu6(mlir::Operation* op, GraphBuilder& builder, const Results& in) {
  return {builder.apply(Unary{UnaryFunction::clip, 0, real_attribute(op, "threshold").value_or(6)},
                        in)};
}

/// x · w + bias, where the first `in_num_col_dims` dimensions of x count its rows.
Results fully_connected(mlir::Operation* op, GraphBuilder& builder, const Results& in) {
  const Shape x = builder.shape(in[0]);
  const Shape w = builder.shape(in[1]);
  require_rank(w, 2, 2);
  const Int leading = integer_attribute(op, "in_num_col_dims").value_or(1);
  require(leading > 0 && leading < rank(x), "in_num_col_dims must be positive, and below the rank");
  const Shape rows = dims(x, 0, leading);
  const ValueId matrix =
      builder.reshape(in[0], {element_count(rows), element_count(dims(x, leading, rank(x)))});
  const ValueId y = builder.apply(MatMul{}, {matrix, in[1], builder.reshape(in[2], {w[1]})});
  return {builder.reshape(y, joined(rows, {w[1]}))};
}

Results matrix_product(mlir::Operation* /*op*/, GraphBuilder& builder, const Results& in) {
  for (const ValueId operand : in) require_rank(builder.shape(operand), 2, 2);
  return {builder.apply(MatMul{}, {in[0], in[1]})};
}

Results add_flat(mlir::Operation* /*op*/, GraphBuilder& builder, const Results& in) {
  const Shape a = builder.shape(in[0]);
  const Shape b = builder.shape(in[1]);
  if (element_count(a) != element_count(b)) misfit(a, b, "differ in their number of elements");
  return {builder.apply(Binary{BinaryFunction::add}, {in[0], builder.reshape(in[1], a)})};
}

Results add_alike(mlir::Operation* op, GraphBuilder& builder, const Results& in) {
  const Shape a = builder.shape(in[0]);
  const Shape b = builder.shape(in[1]);
  if (a != b) misfit(a, b, "must be the same");
  return add_flat(op, builder, in);
}

/// relu(x · w + bias), where x is viewed as a matrix with the rows of the destination.
Results fc2(mlir::Operation* /*op*/, GraphBuilder& builder, const Results& in) {
  const Shape w = builder.shape(in[1]);
  const Shape y = builder.shape(in[3]);
  for (const Shape& shape : {w, y}) require_rank(shape, 2, 2);
  const ValueId sum = builder.apply(
      MatMul{}, {builder.reshape(in[0], {y[0], w[0]}), in[1], builder.reshape(in[2], {w[1]})});
  return {builder.apply(Unary{UnaryFunction::relu}, {sum})};
}

constexpr auto operators = std::to_array<ComputingOperator>({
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

const ComputingOperator* find_computing_operator(std::string_view name) {
  const auto* found = std::ranges::find(operators, name, &ComputingOperator::name);
  return found == operators.end() ? nullptr : found;
}

std::span<const ComputingOperator> computing_operators() { return operators; }

}  // namespace tensorcheck::paddle
