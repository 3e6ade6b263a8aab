// --tf-optimize and --tf-space-to-depth.

#include "folding/tensorflow/fusion.h"
#include "ir/tensorflow/layouts.h"

namespace tensorcheck {
namespace {

mlir::ArrayAttr list_attribute(mlir::Operation* op, const std::vector<Int>& list) {
  const mlir::Type i64 = mlir::IntegerType::get(op->getContext(), 64);
  std::vector<mlir::Attribute> elements;
  elements.reserve(list.size());
  for (const Int each : list) elements.push_back(mlir::IntegerAttr::get(i64, each));
  return mlir::ArrayAttr::get(op->getContext(), elements);
}

/// A copy of `conv` on other operands, with the attributes that TensorFlow gives a new one.
mlir::Operation* rebuilt(Site& site, mlir::Operation* conv, mlir::Value input, mlir::Value filter) {
  mlir::Operation* const copy = site.copy(conv, input);
  copy->setOperand(1, filter);
  set_attribute(copy, "T", {});
  if (!attribute(copy, "explicit_paddings")) {
    set_attribute(copy, "explicit_paddings", list_attribute(copy, {}));
  }
  if (!attribute(copy, "use_cudnn_on_gpu")) {
    set_attribute(copy, "use_cudnn_on_gpu", mlir::BoolAttr::get(copy->getContext(), true));
  }
  return copy;
}

struct ScaledConv {
  mlir::Operation* conv;
  Tensor filter;
  Tensor factors;
};

/// The Conv2D that gives `value`, with its filter times `multiplier`.
std::optional<ScaledConv> scale_conv(mlir::Value value, const Tensor& multiplier) {
  mlir::Operation* const conv = sole_producer(value, "tf.Conv2D", 2);
  if (conv == nullptr || rank(multiplier.shape()) > 4 || !is_channels_last(conv)) {
    return std::nullopt;
  }
  const auto filter = f32_constant(conv->getOperand(1));
  if (!filter || rank(filter->shape()) != 4) return std::nullopt;
  auto factors = per_channel(multiplier, filter->shape()[3]);
  auto scaled = factors ? combined(*filter, '*', *factors) : std::nullopt;
  if (!scaled) return std::nullopt;
  return ScaledConv{conv, std::move(*scaled), std::move(*factors)};
}

mlir::Value emit(Site& site, const ScaledConv& scaled) {
  return rebuilt(site, scaled.conv, scaled.conv->getOperand(0), site.create_constant(scaled.filter))
      ->getResult(0);
}

bool mul_into_conv(Site& site) {
  const auto mul = split_constant(site.op());
  const auto scaled = mul ? scale_conv(mul->other, mul->constant) : std::nullopt;
  if (!scaled) return false;
  mlir::Value result = emit(site, *scaled);
  result.setType(site.result().getType());
  return site.replace(result);
}

bool mul_through_bias(Site& site) {
  const auto mul = split_constant(site.op());
  mlir::Operation* const sum =
      mul ? sole_producer(mul->other, "tf.BiasAdd|tf.AddV2|tf.Add", 2) : nullptr;
  const auto add = split_constant(sum);
  if (!add || !is_channels_last(sum)) return false;
  const auto scaled = scale_conv(add->other, mul->constant);
  const auto bias = scaled ? combined(add->constant, '*', scaled->factors) : std::nullopt;
  if (!bias) return false;
  const mlir::Value addend = site.create_constant(*bias);
  mlir::Operation* const copy = site.copy(sum, emit(site, *scaled), site.result().getType());
  copy->setOperand(1, addend);
  return site.replace(copy);
}

/// Appends tf operations that move the elements of one tensor.
class Mover {
 public:
  Mover(Site& site, mlir::Value value) : site_(&site), value_(value), shape_(*shape_of(value)) {}

  mlir::Value value() const { return value_; }

  /// `cells` holds what goes before and after, for each of the axes from `first` on.
  void pad(Int first, const std::vector<Int>& cells) {
    if (std::ranges::count(cells, 0) == std::ssize(cells)) return;
    std::vector<Int> all(2 * shape_.size());
    for (Int i = 0; i < std::ssize(cells); ++i) {
      all[2 * first + i] = cells[i];
      shape_[first + i / 2] += cells[i];
    }
    append("tf.Pad", {value_, list(all, {rank(shape_), 2})});
  }

  void reshape(Shape shape) {
    shape_ = std::move(shape);
    append("tf.Reshape", {value_, list(shape_, {rank(shape_)})});
  }

  void transpose(const std::vector<Int>& order) {
    const Shape before = shape_;
    for (Int d = 0; d < rank(shape_); ++d) shape_[d] = before[order[d]];
    append("tf.Transpose", {value_, list(order, {rank(order)})});
  }

  void space_to_depth(Int block) {
    shape_ = {shape_[0], shape_[1] / block, shape_[2] / block, shape_[3] * block * block};
    mlir::Operation* const op = append("tf.SpaceToDepth", {value_});
    op->setAttr("block_size", list_attribute(op, {block})[0]);
    op->setAttr("data_format", mlir::StringAttr::get(op->getContext(), "NHWC"));
  }

 private:
  mlir::Value list(const std::vector<Int>& entries, Shape shape) {
    return site_->create_constant(
        Tensor({DType::s32, std::move(shape)}, {entries.begin(), entries.end()}));
  }

  mlir::Operation* append(std::string_view name, const std::vector<mlir::Value>& operands) {
    const auto type = mlir::cast<mlir::RankedTensorType>(value_.getType()).clone(shape_);
    mlir::Operation* const op = site_->create(name, operands, type);
    value_ = op->getResult(0);
    return op;
  }

  Site* site_;
  mlir::Value value_;
  Shape shape_;
};

/// Sums and products of a few such sizes cannot overflow.
constexpr Int largest_size = 1 << 24;

/// Whether it is of rank 4, with a known size, neither 0 nor huge, along every axis from `first`
/// on.
bool is_sized(mlir::Value value, Int first) {
  const auto shape = shape_of(value);
  const auto fits = [](Int size) { return size >= 1 && size <= largest_size; };
  return shape && rank(*shape) == 4 && std::ranges::all_of(dims(*shape, first, 4), fits);
}

bool comes_from_argument(mlir::Value value) {
  while (mlir::Operation* const op = value.getDefiningOp()) {
    if (!is_one_of(op, "tf.Pad", 2) && !is_one_of(op, "tf.Cast|tf.Identity", 1)) return false;
    value = op->getOperand(0);
  }
  return true;
}

/// If a tf.Pad of the height and the width gives `input`, moves its leading cells into `window` and
/// returns what it pads.
mlir::Value unpadded(mlir::Value input, Window& window) {
  mlir::Operation* const pad = input.getDefiningOp();
  if (!is_one_of(pad, "tf.Pad", 2) || !is_sized(pad->getOperand(0), 1)) return input;
  const auto cells = tensor_of(pad->getOperand(1));
  if (!cells || cells->size() != 8 || std::ranges::min(cells->values()) < 0 ||
      std::ranges::max(cells->values()) > largest_size ||
      cells->at(0) + cells->at(1) + cells->at(6) + cells->at(7) != 0) {
    return input;
  }
  for (Int d = 0; d < 2; ++d) window[d].pad_before += static_cast<Int>(cells->at(2 * d + 2));
  return pad->getOperand(0);
}

/// One spatial axis, cut into blocks. Pairs are (before, after).
struct Blocks {
  std::vector<Int> input_cells;   ///< Zeros that fill the input's last block.
  std::vector<Int> input_blocks;  ///< Blocks of padding.
  std::vector<Int> filter_cells;  ///< Zero taps.
  Int taps;                       ///< Of the new filter.
};

/// Zero taps in front align the filter with the blocks. Where the input has blocks that no window
/// reaches, zero taps at the end take them up, so that the result keeps its size.
Blocks blocks_of(Int block, Int size, Int kernel, Int padding, Int windows) {
  const auto blocks = [&](Int cells) { return (cells + block - 1) / block; };
  const Int front = blocks(padding) * block - padding;
  const Int held = blocks(padding) + blocks(size);
  const Int taps = std::max(blocks(front + kernel), held - windows + 1);
  return {.input_cells = {0, blocks(size) * block - size},
          .input_blocks = {blocks(padding), windows + taps - 1 - held},
          .filter_cells = {front, taps * block - front - kernel},
          .taps = taps};
}

bool conv_space_to_depth(Site& site) {
  constexpr Int largest_batch = 8;
  constexpr Int most_channels = 8;
  constexpr Int largest_block = 1 << 10;
  mlir::Operation* const conv = site.op();
  if (!is_one_of(conv, "*", 2) || !is_channels_last(conv) || !is_sized(site.operand(0), 1) ||
      !is_sized(site.operand(1), 0) || !comes_from_argument(site.operand(0))) {
    return false;
  }
  const Shape x = *shape_of(site.operand(0));
  const Shape w = *shape_of(site.operand(1));
  Window window = tf_window(conv, dims(x, 1, 3), dims(w, 0, 2));
  const Int block = window[0].stride;
  if (block < 2 || block > largest_block || x[0] > largest_batch || x[3] > most_channels ||
      x[3] != w[2] || window[1].stride != block || window[0].dilation != 1 ||
      window[1].dilation != 1) {
    return false;
  }
  const Shape windows{window[0].window_count(x[1], w[0]), window[1].window_count(x[2], w[1])};
  const mlir::Value source = unpadded(site.operand(0), window);
  const auto axis = [&](Int d) {
    return blocks_of(block, (*shape_of(source))[d + 1], w[d], window[d].pad_before, windows[d]);
  };
  const Blocks rows = axis(0);
  const Blocks columns = axis(1);

  Mover input(site, source);
  input.pad(1, joined(rows.input_cells, columns.input_cells));
  input.space_to_depth(block);
  input.pad(1, joined(rows.input_blocks, columns.input_blocks));
  Mover filter(site, site.operand(1));
  filter.pad(0, joined(rows.filter_cells, columns.filter_cells));
  filter.reshape({rows.taps, block, columns.taps, block, w[2], w[3]});
  filter.transpose({0, 2, 1, 3, 4, 5});
  filter.reshape({rows.taps, columns.taps, block * block * w[2], w[3]});

  mlir::Operation* const dense = rebuilt(site, conv, input.value(), filter.value());
  for (const char* name : {"strides", "dilations"}) {
    set_attribute(dense, name, list_attribute(conv, {1, 1, 1, 1}));
  }
  set_attribute(dense, "padding", mlir::StringAttr::get(conv->getContext(), "VALID"));
  set_attribute(dense, "explicit_paddings", list_attribute(conv, {}));
  return site.replace(dense);
}

}  // namespace

std::vector<Rule> tf_rules() {
  using enum Exactness;
  using enum PassKind;
  return {
      constant_operator_rule("tf-constant-operator", "tf"),
      {{"mul-into-conv", tf_optimize, reassociated,
        "Conv2D(x, W) * m is Conv2D(x, W * m), in NHWC, where m varies over the channels alone"},
       "Mul",
       mul_into_conv},
      {{"mul-through-bias", tf_optimize, reassociated,
        "likewise, (Conv2D(x, W) + b) * m is Conv2D(x, W * m) + b * m"},
       "Mul",
       mul_through_bias},
      {{"space-to-depth", tf_space_to_depth, reassociated,
        "a first Conv2D of stride b is one of stride 1 on blocks of b by b cells"},
       "Conv2D",
       conv_space_to_depth},
  };
}

}  // namespace tensorcheck
