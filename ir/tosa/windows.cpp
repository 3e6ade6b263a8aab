// Convolutions, pools and other operators whose results each depend on many elements. TOSA keeps
// channels last, and the vocabulary keeps them second.

#include <algorithm>
#include <bit>
#include <numeric>

#include "ir/tosa/lowering.h"

namespace tensorcheck {
namespace {

Window window_of(const TosaSite& site, const Shape& kernel, bool dilated) {
  const Int axes = rank(kernel);
  const std::vector<Int> pad = site.list("pad", {}, 2 * axes);
  const std::vector<Int> stride = site.list("stride", {}, axes);
  const std::vector<Int> dilation = dilated ? site.list("dilation", {}, axes) : Shape(axes, 1);
  Window window;
  for (Int d = 0; d < axes; ++d) {
    const WindowAxis axis{stride[d], dilation[d], pad[2 * d], pad[2 * d + 1]};
    require(axis.pad_before >= 0 && axis.pad_after >= 0, "padding must not be negative");
    const Int size = site.shape()[d + 1];
    const Int windows = axis.window_count(size, kernel[d]);
    if ((windows - 1) * axis.stride + axis.extent(kernel[d]) !=
        size + pad[2 * d] + pad[2 * d + 1]) {
      site.extension("with a stride that leaves a remainder");
    }
    window.push_back(axis);
  }
  return window;
}

/// The accumulator, where it is another float type than the result.
std::optional<DType> own_accumulator(const TosaSite& site) {
  const DType result = site.result_type();
  const bool other = site.accumulator && is_float(*site.accumulator) && is_float(result) &&
                     *site.accumulator != result;
  return other ? site.accumulator : std::nullopt;
}

/// Operand `index` of a dot product in the result's type, less its zero point.
ValueId factor(const TosaSite& site, std::size_t index, std::string_view zero_point,
               std::size_t zero_point_operand) {
  const DType type = site.dtype(index);
  const DType result = site.result_type();
  if (is_float(type) != is_float(result) || bit_width(type) > bit_width(result)) {
    throw Unsupported("a product of " + name(type) + " cannot be summed in " + name(result));
  }
  return site.offset(site.builder.cast(site.operands[index], result), BinaryFunction::sub,
                     site.zero_point(zero_point, zero_point_operand, type, result));
}

ValueId bias(const TosaSite& site, Int channels) {
  site.require_rank(2, 1);
  require(is_float(site.dtype(2)) == is_float(site.result_type()),
          "the bias must have the result's element type");
  const ValueId value = site.builder.cast(site.operands[2], site.result_type());
  const bool shared = site.shape(2)[0] == 1 && channels != 1;
  return shared ? site.builder.apply(Tile{{channels}}, {value}) : value;
}

void require_convolution(const TosaSite& site, Int axes) {
  require(site.operands.size() != 4, "it takes both zero points or neither");
  site.require_rank(0, axes + 2);
  site.require_rank(1, axes + 2);
}

ValueId weights(const TosaSite& site) { return factor(site, 1, "weight_zp", 4); }

Results convolve(const TosaSite& site, const Conv& conv, ValueId w) {
  GraphBuilder& builder = site.builder;
  const ValueId x = channels_first(builder, factor(site, 0, "input_zp", 3));
  const ValueId b = bias(site, builder.shape(w)[0]);
  return {channels_last(builder, builder.apply(conv, {x, w, b}, {}, own_accumulator(site)))};
}

Results dense_convolution(const TosaSite& site, Int axes) {
  require_convolution(site, axes);
  if (site.shape(0).back() != site.shape(1).back()) {
    throw ShapeError("input " + to_string(site.shape(0)) + " and weights " +
                     to_string(site.shape(1)) + " differ in their channels");
  }
  const Conv conv{window_of(site, dims(site.shape(1), 1, axes + 1), true)};
  return convolve(site, conv, channels_first(site.builder, weights(site)));
}

Pool pool_of(const TosaSite& site, PoolKind kind) {
  site.require_rank(0, 4);
  Pool pool{.kind = kind, .kernel = site.list("kernel", {}, 2), .nan_mode = site.nan_mode()};
  pool.window = window_of(site, pool.kernel, false);
  for (Int d = 0; d < 2; ++d) {
    if (std::max(pool.window[d].pad_before, pool.window[d].pad_after) >= pool.kernel[d]) {
      site.extension("with padding as large as the kernel");
    }
  }
  return pool;
}

bool is_standard(const ResizeAxis& axis, Int size) {
  const Int n = axis.numerator;
  return n <= 2048 && axis.denominator < 16 * n && axis.offset >= -n && axis.offset < 16 * n &&
         axis.border >= -16 * n && axis.border < n &&
         ((size - 1) * n - axis.offset + axis.border) % axis.denominator == 0;
}

}  // namespace

Results lower_conv2d(const TosaSite& site) { return dense_convolution(site, 2); }

Results lower_conv3d(const TosaSite& site) { return dense_convolution(site, 3); }

Results lower_depthwise_conv2d(const TosaSite& site) {
  require_convolution(site, 2);
  const Shape w = site.shape(1);  // [KH, KW, C, M]
  if (site.shape(0)[3] != w[2]) {
    throw ShapeError("input " + to_string(site.shape(0)) + " and weights " + to_string(w) +
                     " differ in their channels");
  }
  const Conv conv{window_of(site, dims(w, 0, 2), true), w[2]};
  const ValueId by_channel = site.builder.apply(Transpose{{2, 3, 0, 1}}, {weights(site)});
  return convolve(site, conv, site.builder.reshape(by_channel, {w[2] * w[3], 1, w[0], w[1]}));
}

Results lower_transpose_conv2d(const TosaSite& site) {
  require_convolution(site, 2);
  const std::vector<Int> pad = site.list("out_pad", {}, 4);
  const std::vector<Int> stride = site.list("stride", {}, 2);
  Conv conv{.transposed = true};
  for (Int d = 0; d < 2; ++d) {
    require(std::min(pad[2 * d], pad[2 * d + 1]) > -site.shape(1)[d + 1],
            "out_pad must not crop a whole kernel");
    conv.window.push_back({stride[d], 1, -pad[2 * d], -pad[2 * d + 1]});
  }
  return convolve(site, conv, channels_first(site.builder, weights(site)));
}

Results lower_matmul(const TosaSite& site) {
  require(site.operands.size() != 3, "it takes both zero points or neither");
  site.require_rank(0, 3);
  site.require_rank(1, 3);
  require(site.shape(0)[0] == site.shape(1)[0], "the batch sizes differ");
  return {site.builder.apply(MatMul{}, {factor(site, 0, "a_zp", 2), factor(site, 1, "b_zp", 3)})};
}

Results lower_fully_connected(const TosaSite& site) {
  site.require_rank(0, 2);
  site.require_rank(1, 2);
  return {site.builder.apply(InnerProduct{}, {factor(site, 0, "input_zp", 3), weights(site),
                                              bias(site, site.shape(1)[0])})};
}

Results lower_avg_pool2d(const TosaSite& site) {
  GraphBuilder& builder = site.builder;
  require(site.operands.size() != 2, "it takes both zero points or neither");
  const Pool pool = pool_of(site, PoolKind::average);
  const DType type = site.dtype();
  if (!is_float(type) && bit_width(type) > 32) throw Unsupported("it sums in i32");
  const DType wide = is_float(type) ? type : DType::s32;
  ValueId value = builder.cast(site.operands[0], wide);
  value = site.offset(value, BinaryFunction::sub, site.zero_point("input_zp", 1, type, wide));
  value = channels_first(builder, value);
  value = is_float(type) ? builder.apply(pool, {value}, {}, own_accumulator(site))
                         : builder.apply(FixedPointAverage{pool.kernel, pool.window}, {value});
  value = channels_last(builder, value);
  value = site.offset(value, BinaryFunction::add, site.zero_point("output_zp", 2, type, wide));
  return {site.saturated(value, type)};
}

Results lower_max_pool2d(const TosaSite& site) {
  GraphBuilder& builder = site.builder;
  const Pool pool = pool_of(site, PoolKind::max);
  return {channels_last(builder, builder.apply(pool, {channels_first(builder, site.operands[0])}))};
}

Results lower_fft(const TosaSite& site) {
  site.require_rank(0, 3);
  for (const Int size : dims(site.shape(), 1, 3)) {
    require(size > 0, "the height and the width must be positive");
    if (!std::has_single_bit(static_cast<std::uint64_t>(size))) {
      site.extension("of a size that is no power of two");
    }
  }
  return site.builder.apply_all(Fourier{site.flag("inverse")}, site.operands, site.dtype());
}

Results lower_resize(const TosaSite& site) {
  require(site.operands.size() == 1 || site.operands.size() == 4, "it takes one or four operands");
  require(is_float(site.dtype()) == is_float(site.result_type()),
          "it cannot convert between integers and floats");
  const std::string mode = word_attribute(site.op, "mode").value_or("");
  if (mode != "BILINEAR" && mode != "NEAREST_NEIGHBOR") {
    throw InputError("mode is '" + mode + "', not BILINEAR or NEAREST_NEIGHBOR");
  }
  const std::vector<Int> scale = site.list("scale", 1, 4);
  const std::vector<Int> offset = site.list("offset", 2, 2);
  const std::vector<Int> border = site.list("border", 3, 2);
  const bool linear = mode == "BILINEAR";
  Resize resize{linear ? Interpolation::linear : Interpolation::nearest};
  for (Int d = 0; d < 2; ++d)
    resize.axes[d] = {scale[2 * d], scale[2 * d + 1], offset[d], border[d]};
  const ValueId value =
      site.builder.apply(resize, {site.operands[0]}, linear ? site.result_type() : site.dtype());
  for (Int d = 0; d < 2; ++d) {
    if (!is_standard(resize.axes[d], site.shape()[d + 1])) {
      site.extension("with a scale, offset or border out of range");
    }
  }
  if (!is_float(site.dtype()) && linear == (site.dtype() == site.result_type())) {
    site.extension("with the result type of the other mode");
  }
  return {site.builder.cast(value, site.result_type())};
}

}  // namespace tensorcheck
