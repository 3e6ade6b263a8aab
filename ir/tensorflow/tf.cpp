#include <array>
#include <set>

#include "ir/tensorflow/common.h"

namespace tensorcheck {
namespace {

using namespace tensorflow;

/// The entries for height and width of a list that has `each` for every dimension.
std::vector<Int> spatial(mlir::Operation* op, const std::string& attribute, Int neutral,
                         Int each = 1) {
  const auto list = integers_attribute(op, attribute);
  if (!list || std::ssize(*list) != 4 * each) {
    throw InputError(attribute + " must have " + std::to_string(4 * each) + " entries");
  }
  const Int first = is_channels_last(op) ? 1 : 2;
  for (Int i = 0; i < 4 * each; ++i) {
    if ((*list)[i] == neutral || i / each == first || i / each == first + 1) continue;
    throw Unsupported(attribute + " along the batch or the channels");
  }
  return dims(*list, first * each, (first + 2) * each);
}

/// The first operand, with channels second.
ValueId image(const OperationSite& site) {
  site.require_rank(0, 4);
  return is_channels_last(site.op) ? channels_first(site.builder, site.operands[0])
                                   : site.operands[0];
}

ValueId in_data_format(const OperationSite& site, ValueId value) {
  return is_channels_last(site.op) ? channels_last(site.builder, value) : value;
}

Results convolve(const OperationSite& site, ValueId weights) {
  GraphBuilder& builder = site.builder;
  require_one_type(builder, site.operands);
  const ValueId x = image(site);
  const Conv conv{
      tf_window(site.op, dims(builder.shape(x), 2, 4), dims(builder.shape(weights), 2, 4)),
      groups_of(builder.shape(x), builder.shape(weights))};
  return {in_data_format(site, builder.apply(conv, {x, weights}))};
}

/// The filter is [KH, KW, I, O].
Results conv2d(const OperationSite& site) {
  site.require_rank(1, 4);
  return convolve(site, site.builder.apply(Transpose{{3, 2, 0, 1}}, {site.operands[1]}));
}

/// The filter is [KH, KW, C, M].
Results depthwise(const OperationSite& site) {
  site.require_rank(0, 4);
  site.require_rank(1, 4);
  const Shape w = site.shape(1);
  require(site.shape()[is_channels_last(site.op) ? 3 : 1] == w[2],
          "the input and the filter differ in their channels");
  const ValueId by_channel = site.builder.apply(Transpose{{2, 3, 0, 1}}, {site.operands[1]});
  return convolve(site, site.builder.reshape(by_channel, {w[2] * w[3], 1, w[0], w[1]}));
}

Results bias_add(const OperationSite& site) {
  require_one_type(site.builder, site.operands);
  site.require_rank(1, 1);
  const Shape x = site.shape();
  require(rank(x) >= 2, "the value must have rank 2 or more");
  const Int axis = is_channels_last(site.op) ? rank(x) - 1 : 1;
  require(site.shape(1)[0] == x[axis], "the bias must have one element for each channel");
  Shape shape(rank(x) - axis, 1);
  shape[0] = x[axis];
  const ValueId bias = site.builder.reshape(site.operands[1], shape);
  return {site.builder.apply(Binary{BinaryFunction::add}, {site.operands[0], bias})};
}

template <BinaryFunction Function>
Results binary(const OperationSite& site) {
  require_one_type(site.builder, site.operands);
  return {site.builder.apply(Binary{Function}, site.operands)};
}

Results relu(const OperationSite& site) {
  return {site.builder.apply(Unary{UnaryFunction::relu}, site.operands)};
}

Results relu6(const OperationSite& site) {
  return {site.builder.apply(Unary{UnaryFunction::clip, 0, 6}, site.operands)};
}

Results matmul(const OperationSite& site) {
  require_one_type(site.builder, site.operands);
  site.require_rank(0, 2);
  site.require_rank(1, 2);
  const MatMul product{site.flag("transpose_a"), site.flag("transpose_b")};
  return {site.builder.apply(product, site.operands)};
}

template <PoolKind Kind>
Results pool(const OperationSite& site) {
  if (Kind != PoolKind::max) require_float(site.builder, site.operands[0]);
  const ValueId x = image(site);
  Pool op{.kind = Kind, .kernel = spatial(site.op, "ksize", 1)};
  op.window = tf_window(site.op, dims(site.builder.shape(x), 2, 4), op.kernel);
  return {in_data_format(site, site.builder.apply(op, {x}))};
}

ValueId scaled(GraphBuilder& builder, ValueId value, double factor) {
  return builder.apply(Binary{BinaryFunction::mul},
                       {value, builder.constant(Tensor({builder.dtype(value), {}}, {factor}))});
}

/// y, and the running mean and variance. The variance that is returned is the unbiased one.
Results trained(const OperationSite& site, Normalization norm, ValueId x) {
  GraphBuilder& builder = site.builder;
  norm.statistics = Statistics::returned;
  Results results = builder.apply_all(norm, {x, site.operands[1], site.operands[2]}, site.dtype(1));
  const Shape shape = builder.shape(x);
  const auto count = static_cast<double>(shape[0] * shape[2] * shape[3]);
  results[2] = scaled(builder, results[2], count / std::max(count - 1, 1.0));
  const double share = real_attribute(site.op, "exponential_avg_factor").value_or(1);
  for (std::size_t i = 1; share != 1 && i <= 2; ++i) {
    results[i] = builder.apply(
        Binary{BinaryFunction::add},
        {scaled(builder, site.operands[i + 2], 1 - share), scaled(builder, results[i], share)});
  }
  return results;
}

/// Operands (x, scale, offset, mean, variance).
Results batch_norm(const OperationSite& site) {
  GraphBuilder& builder = site.builder;
  Results operands = site.operands;
  require_float(builder, operands[0]);
  require_float(builder, operands[1]);
  if (rank(site.shape()) == 5) throw Unsupported("an input of rank 5");
  operands[0] = builder.cast(image(site), site.dtype(1));
  require_one_type(builder, operands);
  const Normalization norm{
      .scale = true, .shift = true, .epsilon = real_attribute(site.op, "epsilon").value_or(1e-4F)};
  Results results = bool_attribute(site.op, "is_training").value_or(true)
                        ? trained(site, norm, operands[0])
                        : Results{builder.apply(norm, operands), operands[3], operands[4]};
  results[0] = in_data_format(site, builder.cast(results[0], site.dtype()));
  // The last three results are scratch space for the gradient, and may hold anything.
  for (const DeclaredType& type : std::span(site.results).subspan(results.size())) {
    Shape shape = type.shape.value_or(site.shape(1));
    std::ranges::replace(shape, dynamic_size, site.shape(1)[0]);
    builder.append(Unwritten{}, {}, {results.emplace_back(builder.declare({type.dtype, shape}))});
  }
  return results;
}

Results mean(const OperationSite& site) {
  require_float(site.builder, site.operands[0]);
  const Shape x = site.shape();
  std::set<Int> axes;
  for (const Int axis : site.list("reduction_indices", 1)) {
    require(axis >= -rank(x) && axis < rank(x), "an axis is out of range");
    axes.insert(axis < 0 ? axis + rank(x) : axis);
  }
  if (axes.empty()) return {site.operands[0]};
  const ValueId kept =
      site.builder.apply(Reduce{ReduceKind::mean, {axes.begin(), axes.end()}}, {site.operands[0]});
  Shape rest;
  for (Int d = 0; d < rank(x); ++d) {
    if (!axes.contains(d)) rest.push_back(x[d]);
  }
  return {site.flag("keep_dims") ? kept : site.builder.reshape(kept, rest)};
}

Results pad(const OperationSite& site) {
  const std::vector<Int> list = site.list("paddings", 1, 2 * rank(site.shape()));
  Pad op;
  for (std::size_t i = 0; i < list.size(); ++i) {
    require(list[i] >= 0, "padding must not be negative");
    (i % 2 == 0 ? op.before : op.after).push_back(list[i]);
  }
  return {site.builder.apply(op, {site.operands[0], site.builder.integer(site.dtype(), 0)})};
}

Results transpose(const OperationSite& site) {
  return {site.builder.apply(Transpose{site.list("perm", 1)}, {site.operands[0]})};
}

/// y[n, i, j, (p * b + q) * C + c] = x[n, i * b + p, j * b + q, c].
Results space_to_depth(const OperationSite& site) {
  GraphBuilder& builder = site.builder;
  site.require_rank(0, 4);
  const bool last = is_channels_last(site.op);
  ValueId value = last ? site.operands[0] : channels_last(builder, site.operands[0]);
  const Shape x = builder.shape(value);
  const Int b = site.integer("block_size");
  require(b >= 2 && b <= x[1] && b <= x[2] && x[1] % b == 0 && x[2] % b == 0,
          "block_size must be 2 or more, and divide the height and the width");
  value = builder.reshape(value, {x[0], x[1] / b, b, x[2] / b, b, x[3]});
  value = builder.apply(Transpose{{0, 1, 3, 2, 4, 5}}, {value});
  value = builder.reshape(value, {x[0], x[1] / b, x[2] / b, element_count({b, b, x[3]})});
  return {last ? value : channels_first(builder, value)};
}

Results softmax(const OperationSite& site) {
  require_float(site.builder, site.operands[0]);
  return {site.builder.apply(Softmax{rank(site.shape()) - 1}, site.operands)};
}

Results identity(const OperationSite& site) { return site.operands; }

Int tf_fan_in(mlir::Operation* op, const Shape& weights) {
  if (name_of(op) == "tf.DepthwiseConv2dNative") return weights[0] * weights[1];
  const bool is_layer = name_of(op) == "tf.Conv2D" || name_of(op) == "tf.MatMul";
  return is_layer ? element_count(weights) / weights.back() : 0;
}

constexpr auto tf_table = std::to_array<Entry>({
    {"Add", 2, binary<BinaryFunction::add>},
    {"AddV2", 2, binary<BinaryFunction::add>},
    {"AvgPool", 1, pool<PoolKind::average>},
    {"BiasAdd", 2, bias_add},
    {"Const", 0, nullptr},
    {"Conv2D", 2, conv2d},
    {"DepthwiseConv2dNative", 2, depthwise},
    {"FusedBatchNormV3", 5, batch_norm, 6},
    {"Identity", 1, identity},
    {"MatMul", 2, matmul},
    {"MaxPool", 1, pool<PoolKind::max>},
    {"Mean", 2, mean},
    {"Mul", 2, binary<BinaryFunction::mul>},
    {"Pad", 2, pad},
    {"Relu", 1, relu},
    {"Relu6", 1, relu6},
    {"Reshape", 2, lower_reshape},
    {"Softmax", 1, softmax},
    {"SpaceToDepth", 1, space_to_depth},
    {"Sub", 2, binary<BinaryFunction::sub>},
    {"Transpose", 2, transpose},
});

}  // namespace

bool is_channels_last(mlir::Operation* op) {
  const std::string format = word_attribute(op, "data_format").value_or("NHWC");
  if (format == "NHWC" || format == "NCHW") return format == "NHWC";
  if (format == "NCHW_VECT_C") throw Unsupported("the data_format NCHW_VECT_C");
  throw InputError("data_format is '" + format + "', not NHWC or NCHW");
}

Window tf_window(mlir::Operation* op, const Shape& plane, const Shape& kernel) {
  const std::vector<Int> strides = spatial(op, "strides", 1);
  const std::vector<Int> dilations =
      integers_attribute(op, "dilations") ? spatial(op, "dilations", 1) : Shape{1, 1};
  Window window{{strides[0], dilations[0]}, {strides[1], dilations[1]}};
  if (word_attribute(op, "padding") != "EXPLICIT") return padded(window, op, plane, kernel);
  const std::vector<Int> pads = spatial(op, "explicit_paddings", 0, 2);
  require(std::ranges::min(pads) >= 0, "padding must not be negative");
  for (Int d = 0; d < 2; ++d) {
    window[d].pad_before = pads[2 * d];
    window[d].pad_after = pads[2 * d + 1];
  }
  return window;
}

Dialect tf_dialect() {
  return {.name = "tf",
          .title = "TensorFlow",
          .prefixes = {"tf"},
          .syntax = {.parse = tensorflow::parse_operation},
          .operators = operators_in(tf_table, "tf."),
          .lower = [](const OperationSite& site) { return lower_by(tf_table, site); },
          .fan_in = tf_fan_in};
}

}  // namespace tensorcheck
