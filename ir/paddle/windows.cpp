#include "ir/paddle/windows.h"

#include <algorithm>

#include "support/text.h"

namespace tensorcheck::paddle {
namespace {

void require_in_range(const std::vector<Int>& values, const std::string& key, Int lowest) {
  for (const Int value : values) {
    if (value < lowest || value > max_parameter) {
      throw ShapeError(key + " must lie between " + std::to_string(lowest) + " and " +
                       std::to_string(max_parameter));
    }
  }
}

std::vector<Int> positive_pair(mlir::Operation* op, const std::string& key) {
  const auto pair = integers_attribute(op, key).value_or(std::vector<Int>{1, 1});
  if (pair.size() != 2) throw ShapeError(key + " must have 2 entries");
  require_in_range(pair, key, 1);
  return pair;
}

bool is_set(mlir::Operation* op, const char* key) { return bool_attribute(op, key) == true; }

Window window_of(mlir::Operation* op, const Shape& plane, const Shape& kernel) {
  const std::vector<Int> strides = positive_pair(op, "strides");
  const std::vector<Int> dilations = positive_pair(op, "dilations");
  std::vector<Int> pads = integers_attribute(op, "paddings").value_or(std::vector<Int>{0, 0});
  if (pads.size() == 2) pads = {pads[0], pads[0], pads[1], pads[1]};
  require(pads.size() == 4, "paddings must have 2 or 4 entries");
  const std::string algorithm = choice(op, "padding_algorithm", "EXPLICIT VALID SAME");
  if (algorithm == "EXPLICIT") require_in_range(pads, "paddings", 0);

  Window window;
  for (Int d = 0; d < 2; ++d) {
    if (algorithm == "SAME") {
      // Unlike TensorFlow, Paddle drops the dilation here.
      const Int count = (plane[d] + strides[d] - 1) / strides[d];
      const Int total = std::max<Int>((count - 1) * strides[d] + kernel[d] - plane[d], 0);
      window.push_back({strides[d], 1, total / 2, total - total / 2});
    } else if (algorithm == "VALID") {
      window.push_back({strides[d], dilations[d]});
    } else {
      window.push_back({strides[d], dilations[d], pads[2 * d], pads[2 * d + 1]});
    }
  }
  return window;
}

/// Windows of one size are an ordinary pool, which more backends can run.
Pool adaptive_pool(PoolKind kind, const Shape& plane, const Shape& counts) {
  if (plane[0] % counts[0] != 0 || plane[1] % counts[1] != 0) {
    return {.kind = kind, .adaptive = counts};
  }
  const Shape kernel{plane[0] / counts[0], plane[1] / counts[1]};
  return {kind, kernel, {{.stride = kernel[0]}, {.stride = kernel[1]}}};
}

/// Sets the trailing padding to what the last of `count` windows reaches, which does for both
/// ceil_mode and the trailing pad that was given.
void fit_windows(WindowAxis& axis, Int size, Int kernel, Int count) {
  const Int last = axis.position(count - 1, 0);
  require(axis.pad_before < kernel && last < size,
          "a window holds nothing but padding, and Paddle defines no result for it");
  axis.pad_after = std::max<Int>(last + kernel - size, 0);
}

/// Paddle counts padding after the input only as far as the *leading* pad reaches. Where a window
/// goes further, that much padding becomes real zeros and the rest is left out of the count.
ValueId inclusive_average(GraphBuilder& builder, ValueId x, Pool pool) {
  const auto overhangs = [](const WindowAxis& axis) { return axis.pad_after > axis.pad_before; };
  if (std::ranges::none_of(pool.window, overhangs)) {
    pool.kind = PoolKind::average_padded;
    return builder.apply(pool, {x});
  }
  Pad zeros{{0, 0}, {0, 0}};
  for (WindowAxis& axis : pool.window) {
    zeros.before.push_back(axis.pad_before);
    zeros.after.push_back(std::min(axis.pad_before, axis.pad_after));
    axis.pad_after -= zeros.after.back();
    axis.pad_before = 0;
  }
  return builder.apply(pool,
                       {builder.apply(zeros, {x, builder.constant(Tensor({DType::f32, {1}}))})});
}

ValueId sliding_pool(mlir::Operation* op, GraphBuilder& builder, ValueId x, Pool pool) {
  const Shape shape = builder.shape(x);
  pool.window = window_of(op, dims(shape, 2, 4), pool.kernel);
  Shape result = dims(shape, 0, 2);
  for (int d = 0; d < 2; ++d) {
    WindowAxis& axis = pool.window[d];
    axis.dilation = 1;
    // An adaptive maximum gets the adaptive size, but Paddle's kernel slides plain windows.
    if (is_set(op, "adaptive")) axis.pad_before = 0;
    result.push_back(is_set(op, "adaptive") ? pool.kernel[d]
                                            : axis.window_count(shape[d + 2], pool.kernel[d],
                                                                is_set(op, "ceil_mode")));
    fit_windows(axis, shape[d + 2], pool.kernel[d], result.back());
  }
  if (pool.kind == PoolKind::average && bool_attribute(op, "exclusive") == false) {
    return inclusive_average(builder, x, pool);
  }
  const ValueId y = builder.apply(pool, {x});
  return builder.shape(y) == result ? y : builder.apply(Slice{Index(4), result}, {y});
}

ValueId pooled(mlir::Operation* op, GraphBuilder& builder, ValueId x, PoolKind kind) {
  const Shape plane = dims(builder.shape(x), 2, 4);
  if (is_set(op, "global_pooling")) return builder.apply(adaptive_pool(kind, plane, {1, 1}), {x});
  require(integers_attribute(op, "ksize").has_value(), "the attribute 'ksize' is missing");
  const Shape ksize = positive_pair(op, "ksize");
  if (is_set(op, "adaptive") && kind == PoolKind::average) {
    return builder.apply(adaptive_pool(kind, plane, ksize), {x});
  }
  return sliding_pool(op, builder, x, {kind, ksize});
}

}  // namespace

std::string choice(mlir::Operation* op, const char* key, const char* choices) {
  const std::vector<std::string> words = split(choices, ' ');
  std::string word = word_attribute(op, key).value_or(words[0]);
  if (std::ranges::find(words, word) == words.end()) {
    throw InputError(std::string(key) + " is '" + word + "', which is not one of: " + choices);
  }
  return word;
}

Conv conv_of(mlir::Operation* op, const Shape& input, const Shape& filter) {
  return {window_of(op, dims(input, 2, 4), dims(filter, 2, 4)),
          integer_attribute(op, "groups").value_or(1)};
}

ValueId lower_pool(mlir::Operation* op, GraphBuilder& builder, ValueId x) {
  require(word_attribute(op, "pooling_type").has_value(),
          "the attribute 'pooling_type' is missing");
  if (choice(op, "pooling_type", "max avg") == "avg") {
    return pooled(op, builder, x, PoolKind::average);
  }
  // Paddle's running maximum starts at the lowest finite float, so -inf never comes out.
  const Tensor lowest({DType::f32, {1, 1, 1, 1}}, {-float_format(DType::f32).max_finite});
  return builder.apply(Binary{BinaryFunction::max},
                       {pooled(op, builder, x, PoolKind::max), builder.constant(lowest)});
}

}  // namespace tensorcheck::paddle
