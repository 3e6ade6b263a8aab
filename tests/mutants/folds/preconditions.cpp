// Passes of the other dialects that overlook one precondition each. Most change the program to what
// such a pass takes it for, and leave the rest to the sound pass that runs after them.

#include <mlir/IR/Builders.h>

#include <cmath>

#include "folding/tensorflow/fusion.h"
#include "ir/quantization.h"
#include "ir/tensorflow/layouts.h"
#include "tests/mutants/folds/folds.h"

namespace tensorcheck::mutants {
namespace {

constexpr std::string_view tfl_layers = "tfl.conv_2d|tfl.depthwise_conv_2d|tfl.fully_connected";
constexpr std::string_view tfl_binaries = "tfl.add|tfl.sub|tfl.mul|tfl.div";

void set_word(mlir::Operation* op, std::string_view name, const std::string& word) {
  set_attribute(op, name, mlir::StringAttr::get(op->getContext(), word));
}

void set_integers(mlir::Operation* op, std::string_view name, const std::vector<Int>& list) {
  set_attribute(op, name, mlir::Builder(op->getContext()).getI64ArrayAttr(list));
}

/// The operands of a binary operator that applies a constant to what a layer gives.
std::optional<WithConstant> after_layer(Site& site) {
  auto split = split_constant(site.op());
  const bool follows =
      split && split->other.getType() == site.result().getType() &&
      (sole_producer(split->other, tfl_layers, 3) != nullptr ||
       sole_producer(split->other, "tf.Conv2D|tf.BiasAdd|tf.AddV2|tf.Add", 2) != nullptr);
  return follows ? split : std::nullopt;
}

void first_row_for_all(Site& site) {
  const auto split = after_layer(site);
  if (!split || rank(split->constant.shape()) < 2) return;
  std::vector<double> row = split->constant.values();
  row.resize(split->constant.shape().back());
  site.op()->setOperand(split->side,
                        site.create_constant(Tensor({DType::f32, {std::ssize(row)}}, row)));
}

void last_axis_for_channels(Site& site) {
  const auto split = after_layer(site);
  const Shape result = shape_of(site.result()).value_or(Shape());
  if (!split || rank(result) != 4 || is_channels_last(split->other.getDefiningOp())) return;
  const Tensor& factors = split->constant;
  if (factors.size() < 2 || factors.size() != result[1] || factors.shape().back() != result[1])
    return;
  site.op()->setOperand(
      split->side, site.create_constant(Tensor({DType::f32, {result[1], 1, 1}}, factors.values())));
}

/// Slides the filter of a strided NHWC Conv2D in another way, with as many windows as before.
void change_window(Site& site, void (*change)(Window&)) {
  mlir::Operation* const conv = site.op();
  const auto x = tensor_type_of(site.operand(0));
  const auto w = tensor_type_of(site.operand(1));
  if (!x || !w || !is_channels_last(conv)) return;
  const Window before = tf_window(conv, dims(x->shape, 1, 3), dims(w->shape, 0, 2));
  Window window = before;
  change(window);
  if (window == before || window[0].stride < 2) return;
  for (Int d = 0; d < 2; ++d) {
    WindowAxis& axis = window[d];
    const Int size = x->shape[d + 1];
    const Int count = before[d].window_count(size, w->shape[d]);
    axis.pad_after = std::max<Int>(axis.position(count - 1, w->shape[d] - 1) + 1 - size, 0);
    if (axis.window_count(size, w->shape[d]) != count) return;
  }
  set_integers(conv, "strides", {1, window[0].stride, window[1].stride, 1});
  set_integers(conv, "dilations", {1, window[0].dilation, window[1].dilation, 1});
  set_word(conv, "padding", "EXPLICIT");
  set_integers(conv, "explicit_paddings",
               {0, 0, window[0].pad_before, window[0].pad_after, window[1].pad_before,
                window[1].pad_after, 0, 0});
}

void first_stride_for_both(Site& site) {
  change_window(site, [](Window& window) { window[1].stride = window[0].stride; });
}

void forget_dilation(Site& site) {
  change_window(site, [](Window& window) { window[0].dilation = window[1].dilation = 1; });
}

void forget_activation(Site& site) {
  if (const auto split = after_layer(site))
    set_word(split->other.getDefiningOp(), "fused_activation_function", "NONE");
}

void constant_to_the_right(Site& site) {
  if (const auto split = after_layer(site); split && split->side == 0)
    site.op()->setOperands({site.operand(1), site.operand(0)});
}

void quantize_to_whole_storage(Site& site) {
  std::optional<QuantizedType> whole = quantized_result(site.op());
  mlir::RankedTensorType narrow = static_type_of(site.result());
  if (!whole || !narrow || !f32_constant(site.operand(0))) return;
  whole->least = static_cast<Int>(min_integer(whole->storage));
  whole->most = static_cast<Int>(max_integer(whole->storage));
  mlir::Operation* const next = site.op()->getNextNode();
  site.result().setType(narrow.clone(to_element_type(*whole, narrow.getContext())));
  for (const Rule& rule : tfl_quantization_rules()) {
    if (rule.info.name == "quantize-constant") rule.apply(site);
  }
  next->getPrevNode()->getResult(0).setType(narrow);
  set_attribute(next->getPrevNode(), "qtype", mlir::TypeAttr::get(narrow));
}

/// Runs `op`, which the quantize at `site` follows, on the integers behind its f32 operands.
void on_stored_integers(Site& site, mlir::Operation* op) {
  if (op == nullptr) return;
  std::vector<mlir::Value> operands(op->operand_begin(), op->operand_end());
  for (mlir::Value& operand : operands) {
    if (dtype_of(operand) != DType::f32) continue;
    if (producer(operand, "tfl.dequantize") == nullptr) return;
    operand = operand.getDefiningOp()->getOperand(0);
  }
  mlir::Operation* const copy = site.copy(op, operands[0], site.result().getType());
  copy->setOperands(operands);
  site.replace(copy);
}

void layer_with_any_bias(Site& site) {
  on_stored_integers(site, sole_producer(site.operand(0), tfl_layers, 3));
}

void reshape_to_any_scale(Site& site) {
  on_stored_integers(site, sole_producer(site.operand(0), "tfl.reshape", 2));
}

void integer_layer_as_hybrid(Site& site) {
  mlir::RankedTensorType type = static_type_of(site.operand(0));
  if (!type || !quantized_type_of(type)) return;
  const mlir::Type real = type.clone(mlir::Float32Type::get(type.getContext()));
  site.op()->setOperand(0, site.create("tfl.dequantize", site.operand(0), real)->getResult(0));
}

/// Quantizing in the range of the finite elements saturates the others.
void saturate_non_finite(Site& site) {
  std::optional<Tensor> tensor = f32_constant(site.result());
  if (!tensor) return;
  std::vector<double> finite = tensor->values();
  if (std::erase_if(finite, [](double x) { return !std::isfinite(x); }) == 0 || finite.empty())
    return;
  const auto [low, high] = std::ranges::minmax(finite);
  for (Int i = 0; i < tensor->size(); ++i)
    tensor->set(i, std::fmin(std::fmax(tensor->at(i), low), high));
  site.replace(site.create_constant(*tensor));
}

void layout_of_the_convolution(Site& site) {
  if (mlir::Operation* const conv = sole_producer(site.operand(0), "pd.conv2d", 2))
    set_word(site.op(), "data_layout", word_attribute(conv, "data_format").value_or("NCHW"));
}

void forget_transposes(Site& site) {
  if (mlir::Operation* const product = sole_producer(site.operand(0), "pd.matmul_v2", 2)) {
    for (const char* flag : {"trans_x", "trans_y"}) set_attribute(product, flag, {});
  }
}

void bias_along_the_last_axis(Site& site) {
  if (sole_producer(site.operand(0), "pd.matmul_v2", 2) != nullptr)
    set_attribute(site.op(), "axis", {});
}

}  // namespace

std::vector<Oversight> all_oversights() {
  using enum PassKind;
  return {
      {"tf", tf_optimize, "per-channel", "tf.Mul", first_row_for_all},
      {"tf", tf_optimize, "data-format", "tf.Mul", last_axis_for_channels},
      {"tf", tf_space_to_depth, "equal-strides", "tf.Conv2D", first_stride_for_both},
      {"tf", tf_space_to_depth, "no-dilation", "tf.Conv2D", forget_dilation},
      {"tfl", tfl_optimize, "per-channel", tfl_binaries, first_row_for_all},
      {"tfl", tfl_optimize, "no-activation", tfl_binaries, forget_activation},
      {"tfl", tfl_optimize, "constant-right", "tfl.sub|tfl.div", constant_to_the_right},
      {"tfl", tfl_quantize, "narrow-range", "tfl.quantize", quantize_to_whole_storage},
      {"tfl", tfl_quantize, "bias-scale", "tfl.quantize", layer_with_any_bias},
      {"tfl", tfl_quantize, "same-scale", "tfl.quantize", reshape_to_any_scale},
      {"tfl", tfl_decompose_hybrid, "mixed", tfl_layers, integer_layer_as_hybrid},
      {"stablehlo", stablehlo_prepare_quantize, "finite", "stablehlo.constant",
       saturate_non_finite},
      {"pd", pd_op_fuse, "layout", "pd.batch_norm", layout_of_the_convolution},
      {"pd", pd_op_fuse, "transpose", "pd.elementwise_add", forget_transposes},
      {"pd", pd_op_fuse, "axis", "pd.elementwise_add", bias_along_the_last_axis},
  };
}

}  // namespace tensorcheck::mutants
