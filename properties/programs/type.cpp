#include "properties/programs/type.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "reference/operators/words.h"

namespace tensorcheck::programs {
namespace {

/// MLIR has no literal for NaN and infinity but their bits.
std::string bits_text(double value, DType type) {
  if (type == DType::f64) return fmt::format("0x{:016X}", std::bit_cast<std::uint64_t>(value));
  if (type != DType::f32) return fmt::format("0x{:04X}", encode_float(value, type));
  return fmt::format("0x{:08X}", std::bit_cast<std::uint32_t>(static_cast<float>(value)));
}

std::string quantized_name(const Type& type, const Quantization& steps) {
  std::vector<std::string> each(steps.axis ? type.shape.at(*steps.axis) : 1);
  for (std::size_t i = 0; i < each.size(); ++i)
    each[i] = fmt::format("{:#.17g}:{}", steps.scales[i % steps.scales.size()], steps.zero_point);
  return fmt::format(
      "!quant.uniform<{}{}{}:f32{}>", is_signed_integer(type.dtype) ? 'i' : 'u', type.width(),
      steps.range,
      steps.axis ? fmt::format(":{}, {{{}}}", *steps.axis, fmt::join(each, ",")) : ", " + each[0]);
}

}  // namespace

Type Type::with_element(const Type& other) const {
  Type type = other.with_shape(shape);
  type.container = container;
  return type;
}

Type Type::with_shape(Shape other) const {
  Type type = *this;
  type.shape = std::move(other);
  return type;
}

Type integer_type(int bits) {
  const DType dtype = word_type(bits);
  return {dtype, {}, Container::scalar, bits == bit_width(dtype) ? 0 : bits};
}

Type index_type() { return {DType::s64, {}, Container::scalar, 0, true}; }

Number lowest_value(const Type& type) {
  if (is_float(type.dtype)) return -highest_value(type);
  return is_signed_integer(type.dtype) ? -highest_value(type) - 1 : 0;
}

Number highest_value(const Type& type) {
  if (is_float(type.dtype)) return float_format(type.dtype).max_finite;
  return std::ldexp(Number{1}, type.width() - (is_signed_integer(type.dtype) ? 1 : 0)) - 1;
}

Number fitted(Number value, const Type& type) {
  if (is_float(type.dtype) || type.dtype == DType::boolean)
    return round_to(static_cast<double>(value), type.dtype);
  if (std::isnan(value)) return 0;
  // Adding zero takes the sign off a negative one.
  return std::clamp(std::nearbyint(value), lowest_value(type), highest_value(type)) + Number{0};
}

std::string element_name(const Type& type) {
  if (type.quantized) return quantized_name(type, *type.quantized);
  if (type.is_index) return "index";
  if (is_float(type.dtype)) return name(type.dtype);
  return (is_unsigned_integer(type.dtype) ? "ui" : "i") + std::to_string(type.width());
}

std::string type_text(const Type& type, Int dynamic) {
  if (type.container == Container::scalar) return element_name(type);
  std::string text = type.container == Container::tensor ? "tensor<" : "vector<";
  for (Int d = 0; d < rank(type.shape); ++d)
    text.append(has_bit(dynamic, d) ? "?" : std::to_string(type.shape[d])).append("x");
  return text + element_name(type) + ">";
}

std::string element_text(Number value, const Type& type) {
  value = fitted(value, type);
  if (type.dtype == DType::boolean) return value != 0 ? "true" : "false";
  if (!is_float(type.dtype)) {
    return value < 0 ? std::to_string(static_cast<Int>(value))
                     : std::to_string(static_cast<std::uint64_t>(value));
  }
  const auto real = static_cast<double>(value);
  if (!std::isfinite(real)) return bits_text(real, type.dtype);
  std::string text = number_text(real, type.dtype);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

std::string constant_text(const Type& type, const Numbers& values) {
  const Int count = element_count(type.shape);
  std::vector<std::string> texts(std::min(std::ssize(values), count));
  for (std::size_t i = 0; i < texts.size(); ++i) texts[i] = element_text(values[i], type);
  if (type.container == Container::scalar)
    return type.dtype == DType::boolean ? texts[0] : texts[0] + " : " + type_text(type);
  if (texts.size() == 1) return "dense<" + texts[0] + "> : " + type_text(type);

  const List strides = row_major_strides(type.shape);
  const auto rows_starting_at = [&](Int i) {
    const auto starts = [&](Int stride) { return i % stride == 0; };
    return (starts(count) ? 1 : 0) + std::count_if(strides.begin(), strides.end() - 1, starts);
  };
  std::string text = "dense<";
  for (Int i = 0; i < count; ++i) {
    text.append(i == 0 ? "" : ", ").append(rows_starting_at(i), '[');
    text.append(texts[i % texts.size()]).append(rows_starting_at(i + 1), ']');
  }
  return text + "> : " + type_text(type);
}

}  // namespace tensorcheck::programs
