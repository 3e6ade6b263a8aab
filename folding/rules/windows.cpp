// Rules for slices and pads, which move the edges of a tensor.

#include <cmath>
#include <limits>

#include "folding/rules/rule.h"

namespace tensorcheck {
namespace {

/// MAX_KERNEL at the specification's level 8K, which also bounds a convolution's padding.
constexpr Int max_window_padding = 8192;
/// A slice's size that means "up to the end".
constexpr Int to_the_end = -1;

struct Box {
  std::vector<Int> start;
  std::vector<Int> size;  ///< `to_the_end` only along a dynamic axis.
};

/// What a slice takes. Nothing if that is unknown, empty or outside its operand.
std::optional<Box> box_of(mlir::Operation* slice) {
  const auto shape = shape_of(slice->getOperand(0));
  if (!shape) return std::nullopt;
  const auto start = list_of(slice, parameter::start, rank(*shape));
  auto size = list_of(slice, parameter::size, rank(*shape));
  if (!start || !size) return std::nullopt;
  for (Int axis = 0; axis < rank(*shape); ++axis) {
    Int& taken = (*size)[axis];
    if ((*start)[axis] < 0 || (taken < 1 && taken != to_the_end)) return std::nullopt;
    if ((*shape)[axis] == dynamic) continue;
    const Int rest = (*shape)[axis] - (*start)[axis];
    if (taken == to_the_end) taken = rest;
    if (taken < 1 || taken > rest) return std::nullopt;
  }
  return Box{*start, *size};
}

/// A slice of `input` in the spelling of the slice at `site`.
mlir::Operation* create_slice(Site& site, mlir::Value input, const Box& box, mlir::Type type = {}) {
  mlir::Operation* const slice = site.copy(site.op(), input, type);
  site.set_list(slice, parameter::start, box.start);
  site.set_list(slice, parameter::size, box.size);
  return slice;
}

mlir::Type with_shape(mlir::Value like, Shape shape) {
  std::ranges::replace(shape, to_the_end, dynamic);
  return mlir::cast<mlir::RankedTensorType>(like.getType()).clone(shape);
}

/// The cells that a pad adds before and after each axis. Nothing if unknown or negative.
std::optional<std::vector<Int>> padding_of(mlir::Operation* pad, Int axes) {
  if (pad == nullptr) return std::nullopt;
  const auto shape = shape_of(pad->getOperand(0));
  auto padding = list_of(pad, parameter::padding, 2 * axes);
  const auto is_negative = [](Int cells) { return cells < 0; };
  if (!shape || rank(*shape) != axes || !padding || std::ranges::any_of(*padding, is_negative)) {
    return std::nullopt;
  }
  return padding;
}

bool slice_chain(Site& site) {
  mlir::Operation* const inner = producer(site.operand(0), "tosa.slice");
  if (inner == nullptr) return false;
  const auto first = box_of(inner);
  auto box = box_of(site.op());
  if (!first || !box || first->size.size() != box->size.size()) return false;
  for (Int axis = 0; axis < rank(box->size); ++axis) {
    if (first->size[axis] != to_the_end) {
      const Int rest = first->size[axis] - box->start[axis];
      if (box->size[axis] == to_the_end) box->size[axis] = rest;
      if (rest < 1 || box->size[axis] > rest) return false;
    }
    box->start[axis] += first->start[axis];
  }
  return site.replace(create_slice(site, inner->getOperand(0), *box));
}

bool slice_of_concat(Site& site) {
  mlir::Operation* const concat = producer(site.operand(0), "tosa.concat");
  auto box = concat != nullptr ? box_of(site.op()) : std::nullopt;
  if (!box) return false;
  const Int axis = integer_attribute(concat, "axis").value_or(-1);
  if (axis < 0 || axis >= rank(box->size) || box->size[axis] == to_the_end) return false;

  const Int begin = box->start[axis];
  const Int end = begin + box->size[axis];
  llvm::SmallVector<mlir::Value> touched;
  Int skipped = 0;
  Int position = 0;
  for (const mlir::Value piece : concat->getOperands()) {
    if (position >= end) break;
    const auto shape = shape_of(piece);
    if (!shape || rank(*shape) != rank(box->size) || (*shape)[axis] == dynamic) return false;
    if (__builtin_add_overflow(position, (*shape)[axis], &position)) return false;
    if (position <= begin) {
      skipped = position;
    } else {
      touched.push_back(piece);
    }
  }
  if (position < end) return false;
  box->start[axis] -= skipped;
  if (touched.size() == 1) return site.replace(create_slice(site, touched[0], *box));

  if (touched.size() == concat->getNumOperands() || !concat->hasOneUse()) return false;
  Shape shape = *shape_of(site.operand(0));
  shape[axis] = position - skipped;
  mlir::Operation* const shorter = site.copy(concat, touched[0], with_shape(touched[0], shape));
  shorter->setOperands(touched);
  return site.replace(create_slice(site, shorter->getResult(0), *box));
}

/// A slice of a pad, turned around: the part of the pad's operand, and the padding around that.
struct PaddedBox {
  mlir::Operation* pad;
  Box data;
  std::vector<Int> padding;
  bool misses_data = false;
};

std::optional<PaddedBox> padded_box_of(Site& site) {
  mlir::Operation* const pad = producer(site.operand(0), "tosa.pad");
  const auto box = pad != nullptr ? box_of(site.op()) : std::nullopt;
  const auto padding = box ? padding_of(pad, rank(box->size)) : std::nullopt;
  if (!padding) return std::nullopt;
  const Shape shape = *shape_of(pad->getOperand(0));
  PaddedBox result{pad, *box, *padding};
  for (Int axis = 0; axis < rank(shape); ++axis) {
    Int& before = result.padding[2 * axis];
    Int& after = result.padding[2 * axis + 1];
    if (before == 0 && after == 0) continue;
    if (shape[axis] == dynamic || box->size[axis] == to_the_end) return std::nullopt;
    const Int begin = box->start[axis] - before;
    const Int end = begin + box->size[axis];
    before = std::max<Int>(-begin, 0);
    after = std::max<Int>(end - shape[axis], 0);
    result.data.start[axis] = begin + before;
    result.data.size[axis] = box->size[axis] - before - after;
    result.misses_data = result.misses_data || result.data.size[axis] <= 0;
  }
  return result;
}

bool slice_of_padding(Site& site) {
  const auto box = padded_box_of(site);
  const auto value = box && box->misses_data ? pad_value_of(box->pad) : std::nullopt;
  return value && site.replace_with_splat(*value);
}

bool slice_of_pad(Site& site) {
  const auto box = padded_box_of(site);
  if (!box || box->misses_data) return false;
  const mlir::Value input = box->pad->getOperand(0);
  if (std::ranges::all_of(box->padding, [](Int cells) { return cells == 0; })) {
    return site.replace(create_slice(site, input, box->data));
  }
  if (!box->pad->hasOneUse()) return false;
  mlir::Operation* const slice =
      create_slice(site, input, box->data, with_shape(input, box->data.size));
  mlir::Operation* const pad = site.copy(box->pad, slice->getResult(0), site.result().getType());
  site.set_list(pad, parameter::padding, box->padding);
  return site.replace(pad);
}

bool pad_chain(Site& site) {
  mlir::Operation* const inner = producer(site.operand(0), "tosa.pad");
  const auto shape = shape_of(site.operand(0));
  if (inner == nullptr || !shape) return false;
  const auto first = padding_of(inner, rank(*shape));
  auto padding = padding_of(site.op(), rank(*shape));
  const auto value = pad_value_of(inner);
  const auto outer_value = pad_value_of(site.op());
  if (!first || !padding || !value || value != outer_value ||
      std::signbit(*value) != std::signbit(*outer_value)) {
    return false;
  }
  for (std::size_t i = 0; i < padding->size(); ++i) {
    (*padding)[i] += (*first)[i];
    if (!std::in_range<std::int32_t>((*padding)[i])) return false;
  }
  mlir::Operation* const merged = site.copy(site.op(), inner->getOperand(0));
  site.set_list(merged, parameter::padding, *padding);
  return site.replace(merged);
}

std::optional<Number> value_padded_in(Site& site) {
  mlir::Operation* const pad = producer(site.operand(0), "tosa.pad");
  return pad != nullptr ? pad_value_of(pad) : std::nullopt;
}

/// Adds the pad that feeds a convolution or pool to its own padding, if the pad leaves the batch
/// and the channels alone, and the sum along each spatial axis stays below that axis's limit.
bool absorb_pad(Site& site, const std::vector<Int>& limits) {
  mlir::Operation* const pad = site.operand(0).getDefiningOp();
  const Int spatial = std::ssize(limits);
  const auto added = padding_of(pad, spatial + 2);
  auto own = list_of(site.op(), parameter::pad, 2 * spatial);
  if (!added || !own) return false;
  for (Int i = 0; i < std::ssize(*added); ++i) {
    const Int side = i - 2;
    if (side < 0 || side >= 2 * spatial) {
      if ((*added)[i] != 0) return false;
      continue;
    }
    if ((*own)[side] < 0) return false;
    (*own)[side] += (*added)[i];
    if ((*own)[side] >= limits[side / 2]) return false;
  }
  mlir::Operation* const merged = site.copy(site.op(), pad->getOperand(0));
  site.set_list(merged, parameter::pad, *own);
  return site.replace(merged);
}

bool pad_into_any_conv(Site& site) {
  const auto value = value_padded_in(site);
  const int spatial = name_of(site.op()) == "tosa.conv3d" ? 3 : 2;
  return value && value == zero_point_of(site.op(), "input_zp", 3) &&
         absorb_pad(site, std::vector<Int>(spatial, max_window_padding + 1));
}

bool is_known_finite(mlir::Value value) {
  const auto dtype = dtype_of(value);
  if (dtype && !is_float(*dtype)) return true;
  auto tensor = splat_tensor_of(value);
  if (!tensor) tensor = tensor_of(value);
  return tensor && std::ranges::all_of(tensor->values(), [](double x) { return std::isfinite(x); });
}

/// An explicit zero times an infinite weight is NaN; a convolution may skip its own padding.
bool pad_into_conv(Site& site) {
  return value_padded_in(site) && is_known_finite(site.operand(1)) && pad_into_any_conv(site);
}

/// A pool's padding must be smaller than its kernel, so that every window holds a real cell.
bool absorb_pad_in_pool(Site& site) {
  const auto kernel = list_of(site.op(), parameter::kernel, 2);
  return kernel && absorb_pad(site, *kernel);
}

bool pad_into_max_pool(Site& site) {
  const auto value = value_padded_in(site);
  if (!value) return false;
  // When NaN is ignored, a window of NaN and explicit -inf gives -inf, and one of NaN alone NaN.
  const DType dtype = *dtype_of(site.operand(0));
  const bool never_wins = is_float(dtype) ? *value == -std::numeric_limits<Number>::infinity() &&
                                                !ignores_nan(site.op())
                                          : *value == static_cast<Number>(min_integer(dtype));
  return never_wins && absorb_pad_in_pool(site);
}

bool lowest_pad_into_max_pool(Site& site) {
  const auto value = value_padded_in(site);
  const auto dtype = dtype_of(site.operand(0));
  return value && is_float(*dtype) && *value <= -float_format(*dtype).max_finite &&
         absorb_pad_in_pool(site);
}

}  // namespace

std::vector<Rule> window_rules() {
  using enum Exactness;
  constexpr PassKind pass = PassKind::canonicalize;
  const std::string convolutions = "conv2d conv3d depthwise_conv2d";
  return {
      {{"slice-chain", pass, exact, "two slices with constant bounds are one"},
       "slice",
       slice_chain},
      {{"slice-of-concat", pass, exact,
        "a slice of a concat drops the operands that it misses, if their sizes are static"},
       "slice",
       slice_of_concat},
      {{"slice-of-padding", pass, exact,
        "a slice that holds nothing but constant padding is a splat"},
       "slice",
       slice_of_padding},
      {{"slice-of-pad", pass, exact,
        "a slice of a pad slices first and pads less, if the padded axes are static"},
       "slice",
       slice_of_pad},
      {{"pad-chain", pass, exact, "two pads with the same constant are one"}, "pad", pad_chain},
      {{"pad-into-conv", pass, exact,
        "a spatial pad with the input's zero point joins a convolution whose weights are integers "
        "or finite constants"},
       convolutions,
       pad_into_conv},
      {{"pad-into-conv-float", pass, finite,
        "a spatial pad with 0 joins a convolution with any weights"},
       convolutions,
       pad_into_any_conv},
      {{"pad-into-max-pool", pass, exact,
        "a spatial pad with the lowest integer, or with -inf where NaN propagates, joins a max "
        "pool whose kernel is larger than the total padding"},
       "max_pool2d",
       pad_into_max_pool},
      {{"pad-into-max-pool-float", pass, finite,
        "so does a pad with the lowest finite float or -inf, in either NaN mode"},
       "max_pool2d",
       lowest_pad_into_max_pool},
  };
}

}  // namespace tensorcheck
