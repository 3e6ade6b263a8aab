// --tfl-quantize and --tfl-decompose-hybrid-quantization.

#include "ir/quantization.h"

#include <cmath>

#include "folding/tensorflow/fusion.h"
#include "ir/tensorflow/layouts.h"

namespace tensorcheck {
namespace {

mlir::Operation* create_quantized(Site& site, std::string_view name, mlir::ValueRange operands,
                                  mlir::Type type) {
  mlir::Operation* const op = site.create(name, operands, type);
  op->setAttr("qtype", mlir::TypeAttr::get(type));
  return op;
}

/// The type that a well-formed tfl.quantize gives.
std::optional<QuantizedType> target_of(const Site& site) {
  return is_one_of(site.op(), "tfl.quantize", 1) ? quantized_result(site.op()) : std::nullopt;
}

/// What `value` is dequantized from, or null.
mlir::Value quantized_source(mlir::Value value) {
  mlir::Operation* const op = value.getDefiningOp();
  return is_one_of(op, "tfl.dequantize", 1) && quantized_operand(op, 0) ? op->getOperand(0)
                                                                        : nullptr;
}

bool quantize_constant(Site& site) {
  const auto type = target_of(site);
  const auto real = type ? f32_constant(site.operand(0)) : std::nullopt;
  mlir::RankedTensorType result = real ? static_type_of(site.result()) : nullptr;
  if (!result || result.getShape().vec() != real->shape() || real->size() == 0) return false;
  const Int axis = type->axis.value_or(-1);
  if (axis >= rank(real->shape())) return false;
  const Int inner = element_count(dims(real->shape(), axis + 1, rank(real->shape())));
  Tensor stored({type->storage, real->shape()});
  for (Int i = 0; i < stored.size(); ++i) {
    if (std::isnan(real->at(i))) return false;
    const Int channel = i / inner % std::ssize(type->scales);
    // The kernel divides in f32, which is too coarse for a 32-bit bias.
    const DType division = bit_width(type->storage) < 32 ? DType::f32 : DType::f64;
    const double steps = round_to(real->at(i) / round_to(type->scale(channel), division), division);
    const double number = std::round(steps) + type->zero_point(channel);
    stored.set(i, std::clamp<double>(number, type->least, type->most));
  }
  mlir::Operation* const constant = create_quantized(site, "tfl.pseudo_qconst", {}, result);
  const auto signless = mlir::IntegerType::get(result.getContext(), bit_width(type->storage));
  constant->setAttr("value", to_attribute(stored, result.clone(signless)));
  return site.replace(constant);
}

bool drop_round_trip(Site& site) {
  const mlir::Value source = target_of(site) ? quantized_source(site.operand(0)) : nullptr;
  return source && site.replace(source);
}

/// An integer kernel adds the stored bias to its sums, so the two must have one scale. Each scale
/// may have been rounded to f32 a few times.
bool fits_sums(const QuantizedType& bias, const QuantizedType& x, const QuantizedType& weights) {
  if (bias.axis && weights.axis && bias.scales.size() != weights.scales.size()) return false;
  for (Int i = 0; i < std::max(std::ssize(bias.scales), std::ssize(weights.scales)); ++i) {
    const double ratio = bias.scale(i) / (x.scale() * weights.scale(i));
    if (std::abs(ratio - 1) > 0x1p-21 || bias.zero_point(i) != 0) return false;
  }
  return true;
}

/// Whether TFLite has a kernel for `op` from the quantized `operands` to `result`.
bool has_kernel(mlir::Operation* op, const std::vector<mlir::Value>& operands,
                const QuantizedType& result) {
  const auto type_of = [&](std::size_t i) { return quantized_type_of(operands[i].getType()); };
  const auto is_like_result = [&](const std::optional<QuantizedType>& type) {
    return type && !type->axis && type->storage == result.storage;
  };
  const auto x = type_of(0);
  if (!is_like_result(x) || result.axis || !is_8bit(result.storage)) return false;
  if (is_one_of(op, "tfl.reshape", 2) || is_one_of(op, "tfl.average_pool_2d|tfl.max_pool_2d", 1)) {
    return x == result;
  }
  if (is_one_of(op, "tfl.add|tfl.sub|tfl.mul|tfl.div", 2)) return is_like_result(type_of(1));
  if (!is_one_of(op, "tfl.conv_2d|tfl.depthwise_conv_2d|tfl.fully_connected", 3)) {
    return is_one_of(op, "tfl.relu|tfl.relu6|tfl.relu_0_to_1|tfl.relu_n1_to_1|tfl.softmax", 1);
  }
  const auto weights = type_of(1);
  const Int axis = tfl_channel_axis(name_of(op));
  if (!weights || !is_8bit(weights->storage) || weights->axis.value_or(axis) != axis) return false;
  if (mlir::isa<mlir::NoneType>(operands[2].getType())) return true;
  const auto bias = type_of(2);
  return bias && bias->storage == DType::s32 && fits_sums(*bias, *x, *weights);
}

bool quantize_operator(Site& site) {
  const auto type = target_of(site);
  if (!type || !site.operand(0).hasOneUse()) return false;
  mlir::Operation* const op = site.operand(0).getDefiningOp();
  if (op == nullptr || op->getNumOperands() == 0 || dtype_of(site.operand(0)) != DType::f32) {
    return false;
  }
  std::vector<mlir::Value> operands;
  for (const mlir::Value operand : op->getOperands()) {
    const mlir::Value source = quantized_source(operand);
    operands.push_back(source ? source : operand);
  }
  if (!has_kernel(op, operands, *type)) return false;
  mlir::Operation* const copy = site.copy(op, operands[0], site.result().getType());
  copy->setOperands(operands);
  return site.replace(copy);
}

/// `type` with the floats that it stands for, or null unless it is a quantized tensor.
mlir::Type expressed_type(mlir::Type type) {
  const auto tensor = mlir::dyn_cast<mlir::TensorType>(type);
  const auto quantized = tensor ? quantized_type_of(type) : std::nullopt;
  if (!quantized) return {};
  return tensor.cloneWith(std::nullopt, to_element_type(quantized->expressed, type.getContext()));
}

bool decompose_hybrid(Site& site) {
  mlir::Operation* const op = site.op();
  if (op->getNumResults() != 1 || op->getNumOperands() == 0) return false;
  std::vector<mlir::Value> operands(op->operand_begin(), op->operand_end());
  const auto any = [&](auto test) { return test(site.result()) || llvm::any_of(operands, test); };
  if (!any([](mlir::Value value) { return bool(expressed_type(value.getType())); }) ||
      !any([](mlir::Value value) { return is_float(dtype_of(value).value_or(DType::boolean)); })) {
    return false;
  }
  for (mlir::Value& operand : operands) {
    if (const mlir::Type real = expressed_type(operand.getType())) {
      operand = site.create("tfl.dequantize", operand, real)->getResult(0);
    }
  }
  const mlir::Type real = expressed_type(site.result().getType());
  mlir::Operation* const copy = site.copy(op, operands[0], real);
  copy->setOperands(operands);
  return site.replace(
      real ? create_quantized(site, "tfl.quantize", copy->getResults(), site.result().getType())
           : copy);
}

}  // namespace

std::vector<Rule> tfl_quantization_rules() {
  using enum Exactness;
  return {
      {{"quantize-constant", PassKind::tfl_quantize, lossy,
        "a quantize of a constant without NaN is a pseudo_qconst"},
       "quantize",
       quantize_constant},
      {{"drop-round-trip", PassKind::tfl_quantize, exact,
        "quantize(dequantize(q)) is q where the types agree"},
       "quantize",
       drop_round_trip},
      {{"quantize-operator", PassKind::tfl_quantize, lossy,
        "dequantize, an operator and quantize are one operator on 8-bit integers"},
       "quantize",
       quantize_operator},
      {{"decompose-hybrid", PassKind::tfl_decompose_hybrid, exact,
        "a layer that mixes floats and quantized tensors runs in floats, between dequantize and "
        "quantize"},
       "conv_2d conv_3d depthwise_conv_2d fully_connected transpose_conv",
       decompose_hybrid},
  };
}

}  // namespace tensorcheck
