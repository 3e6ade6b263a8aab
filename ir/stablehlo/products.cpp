#include <algorithm>
#include <cmath>

#include "ir/stablehlo/dimensions.h"
#include "ir/stablehlo/dot_precision.h"
#include "ir/stablehlo/lowering.h"

namespace tensorcheck::stablehlo {
namespace {

DotPrecision precision_of(const OperationSite& site) {
  const DType type = site.result_type();
  return is_float(type) ? dot_precision(site.op, type) : DotPrecision();
}

/// Products are taken in the result's type. A sum of booleans is "any", so it is counted.
ValueId factor(const OperationSite& site, std::size_t operand) {
  GraphBuilder& builder = site.builder;
  const DType type = site.result_type();
  const ValueId value =
      builder.cast(site.operands[operand], type == DType::boolean ? DType::s32 : type);
  const DotPrecision precision = precision_of(site);
  const std::optional<int> bits = operand == 0 ? precision.lhs_bits : precision.rhs_bits;
  const DType stored = site.dtype(operand);
  if (!bits || (is_float(stored) && *bits >= float_format(stored).precision)) return value;
  // The bound allows the rounding and does not demand it, so that a finer algorithm is sound.
  const ValueId coarse = builder.apply(Cast{}, {value});
  builder.graph().body.nodes.back().slack = Slack{.relative = std::ldexp(1.0, -*bits)};
  return coarse;
}

Results product(const OperationSite& site, const DotSide& left, const DotSide& right) {
  GraphBuilder& builder = site.builder;
  const Shape a = site.shape(0);
  const Shape b = site.shape(1);
  const Axes rows = other_axes(joined(left.batching, left.contracting), rank(a));
  const Axes columns = other_axes(joined(right.batching, right.contracting), rank(b));
  const Shape batch = sizes_at(a, left.batching);
  if (batch != sizes_at(b, right.batching) ||
      sizes_at(a, left.contracting) != sizes_at(b, right.contracting)) {
    throw ShapeError("the paired dimensions of " + to_string(a) + " and " + to_string(b) +
                     " differ");
  }
  const auto matrices = [&](std::size_t operand, const Axes& batching, const Axes& down,
                            const Axes& across) {
    const Shape shape = site.shape(operand);
    const Shape stack = batch.empty() ? Shape() : Shape{element_count(batch)};
    return builder.reshape(
        transposed(builder, factor(site, operand), joined(joined(batching, down), across)),
        joined(stack,
               {element_count(sizes_at(shape, down)), element_count(sizes_at(shape, across))}));
  };
  const ValueId y = builder.apply(MatMul{},
                                  {matrices(0, left.batching, rows, left.contracting),
                                   matrices(1, right.batching, right.contracting, columns)},
                                  std::nullopt, precision_of(site).accumulator);
  const Shape shape = joined(joined(batch, sizes_at(a, rows)), sizes_at(b, columns));
  return {builder.cast(builder.reshape(y, shape), site.result_type())};
}

/// Each part of the batch meets its own part of the kernel, as each group of features would.
ValueId batch_groups_as_features(GraphBuilder& builder, ValueId x, Int groups) {
  Shape shape = builder.shape(x);
  require(shape[0] % groups == 0, "batch_group_count must divide the batch");
  shape[0] /= groups;
  const Shape parts{groups, shape[0], element_count(dims(shape, 1, rank(shape)))};
  shape[1] = element_count({shape[1], groups});
  return builder.reshape(transposed(builder, builder.reshape(x, parts), {1, 0, 2}), shape);
}

ValueId convolved(const OperationSite& site, const Conv& conv, ValueId x, ValueId w) {
  GraphBuilder& builder = site.builder;
  const Shape input = builder.shape(x);
  const Shape kernel = builder.shape(w);
  Shape y{input[0], kernel[0]};
  for (Int d = 2; d < rank(input); ++d) {
    y.push_back(window_count(conv.window[d - 2], input[d], kernel[d]));
  }
  if (element_count(y) > 0 && element_count(kernel) > 0) {
    return builder.apply(conv, {x, w}, std::nullopt, precision_of(site).accumulator);
  }
  return broadcast(builder, builder.integer(builder.dtype(x), 0), {}, y);
}

}  // namespace

Results lower_dot_general(const OperationSite& site) {
  return product(site, dot_dimensions(site.op, "lhs"), dot_dimensions(site.op, "rhs"));
}

Results lower_dot(const OperationSite& site) {
  require(rank(site.shape(0)) <= 2 && rank(site.shape(1)) <= 2, "it takes vectors and matrices");
  return product(site, {.contracting = {rank(site.shape()) - 1}}, {.contracting = {0}});
}

Results lower_convolution(const OperationSite& site) {
  GraphBuilder& builder = site.builder;
  const ConvDimensions order = conv_dimensions(site.op);
  require(order.input.size() == order.kernel.size() && order.input.size() == order.output.size(),
          "the dimension numbers differ in length");
  ValueId x = transposed(builder, factor(site, 0), order.input);
  ValueId w = transposed(builder, factor(site, 1), order.kernel);
  const Int axes = rank(order.input) - 2;
  const Axes strides = list_or(site, "window_strides", axes, 1);
  const Axes padding = list_or(site, "padding", 2 * axes, 0);
  const Axes input_dilation = list_or(site, "lhs_dilation", axes, 1);
  const Axes kernel_dilation = list_or(site, "rhs_dilation", axes, 1);
  const Axes reversal = list_or(site, "window_reversal", axes, 0);
  const Int batch_groups = site.integer("batch_group_count");
  const Int feature_groups = site.integer("feature_group_count");
  require(std::min(batch_groups, feature_groups) == 1,
          "one group count must be 1, and the other positive");
  Conv conv{.groups = std::max(batch_groups, feature_groups)};
  const Axes none(axes + 2, 0);
  Axes gaps = none;
  for (Int d = 0; d < axes; ++d) {
    conv.window.push_back({strides[d], kernel_dilation[d], padding[2 * d], padding[2 * d + 1]});
    gaps[d + 2] = input_dilation[d] - 1;
    if (reversal[d] != 0) w = builder.apply(Reverse{d + 2}, {w});
  }
  if (gaps != none) x = padded(builder, x, builder.integer(builder.dtype(x), 0), none, none, gaps);
  if (batch_groups > 1) x = batch_groups_as_features(builder, x, batch_groups);
  other_axes(order.output, axes + 2);
  Axes back(order.output.size());
  for (Int d = 0; d < axes + 2; ++d) back[order.output[d]] = d;
  return {builder.cast(transposed(builder, convolved(site, conv, x, w), back), site.result_type())};
}

Results lower_batch_norm_inference(const OperationSite& site) {
  const Shape shape = site.shape();
  const Int axis = site.integer("feature_index");
  other_axes({axis}, rank(shape));
  const std::optional<double> epsilon = real_attribute(site.op, "epsilon");
  if (!epsilon) throw InputError("the attribute 'epsilon' is missing");
  Shape view{element_count(dims(shape, 0, axis)), shape[axis]};
  if (axis + 1 < rank(shape)) view.push_back(element_count(dims(shape, axis + 1, rank(shape))));
  Results operands = site.operands;
  operands[0] = site.builder.reshape(operands[0], view);
  const Normalization norm{.scale = true, .shift = true, .epsilon = *epsilon};
  return {site.builder.reshape(site.builder.apply(norm, operands), shape)};
}

}  // namespace tensorcheck::stablehlo
