#include "folding/parameters.h"

#include <algorithm>
#include <utility>

#include "folding/values.h"

namespace tensorcheck {
namespace {

std::optional<std::vector<Int>> any_list(mlir::Operation* op, ListParameter parameter) {
  if (parameter.operand >= op->getNumOperands()) return integers_attribute(op, parameter.attribute);
  const auto tensor = tensor_of(op->getOperand(parameter.operand));
  if (!tensor || is_float(tensor->dtype())) return std::nullopt;
  std::vector<Int> list(tensor->size());
  for (Int i = 0; i < tensor->size(); ++i) list[i] = static_cast<Int>(tensor->integer_at(i));
  return list;
}

std::optional<Number> clamp_bound(mlir::Operation* clamp, std::string_view name, DType dtype) {
  if (is_float(dtype)) return real_attribute(clamp, name);
  const auto bound = integer_attribute(clamp, name);
  if (!bound) return std::nullopt;
  // min_val and max_val have the element's width; min_int and max_int are signed 64-bit numbers.
  return static_cast<Number>(name.ends_with("_val") ? wrap(*bound, dtype) : WideInt{*bound});
}

}  // namespace

Number number_at(const Tensor& tensor, Int i) {
  return is_float(tensor.dtype()) ? tensor.at(i) : static_cast<Number>(tensor.integer_at(i));
}

std::optional<std::vector<Int>> list_of(mlir::Operation* op, ListParameter parameter, Int length) {
  auto list = any_list(op, parameter);
  const auto is_small = [](Int entry) { return std::in_range<std::int32_t>(entry); };
  if (!list || std::ssize(*list) != length || !std::ranges::all_of(*list, is_small)) {
    return std::nullopt;
  }
  return list;
}

std::optional<std::vector<Int>> permutation_of(mlir::Operation* transpose, Int rank) {
  auto perms = list_of(transpose, parameter::perms, rank);
  for (Int axis = 0; perms && axis < rank; ++axis) {
    if (!llvm::is_contained(*perms, axis)) return std::nullopt;
  }
  return perms;
}

std::optional<Number> zero_point_of(mlir::Operation* op, std::string_view name, unsigned operand) {
  if (operand < op->getNumOperands()) return splat_of(op->getOperand(operand));
  if (const auto direct = integer_attribute(op, name)) return *direct;
  return field_attribute(op, "quantization_info", name).value_or(0);
}

std::optional<Int> shift_of(mlir::Operation* mul) {
  const std::optional<Number> shift = mul->getNumOperands() > 2
                                          ? splat_of(mul->getOperand(2))
                                          : integer_attribute(mul, "shift").value_or(0);
  if (!shift || !(*shift >= 0 && *shift <= 63)) return std::nullopt;
  return static_cast<Int>(*shift);
}

std::optional<Number> pad_value_of(mlir::Operation* pad) {
  const auto value = zero_point_of(pad, "input_zp", 2);
  const auto dtype = dtype_of(pad->getResult(0));
  if (!value || !dtype) return std::nullopt;
  const bool fits = is_float(*dtype) || (*value >= static_cast<Number>(min_integer(*dtype)) &&
                                         *value <= static_cast<Number>(max_integer(*dtype)));
  return fits ? value : std::nullopt;
}

bool ignores_nan(mlir::Operation* op) { return word_attribute(op, "nan_mode") == "IGNORE"; }

std::optional<ClampRange> range_of(mlir::Operation* clamp) {
  const auto dtype = dtype_of(clamp->getOperand(0));
  if (!dtype) return std::nullopt;
  using Names = std::pair<std::string_view, std::string_view>;
  const auto [low_name, high_name] = clamp->hasAttr("min_val") ? Names("min_val", "max_val")
                                     : is_float(*dtype)        ? Names("min_fp", "max_fp")
                                                               : Names("min_int", "max_int");
  const auto low = clamp_bound(clamp, low_name, *dtype);
  const auto high = clamp_bound(clamp, high_name, *dtype);
  if (!low || !high || !(*low <= *high)) return std::nullopt;
  if (!is_float(*dtype) && (*low > static_cast<Number>(max_integer(*dtype)) ||
                            *high < static_cast<Number>(min_integer(*dtype)))) {
    return std::nullopt;
  }
  return ClampRange{*low, *high, low_name, high_name};
}

}  // namespace tensorcheck
