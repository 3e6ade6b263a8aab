// Reads and writes `!quant.uniform<u8<1:255>:f32:0, {0.5:128, 0.25}>`, which MLIR keeps as text.

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/operation.h"
#include "ir/quantization.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

/// Without spaces, from after "uniform<".
class TypeReader {
 public:
  explicit TypeReader(llvm::StringRef text) : rest_(text) {}

  QuantizedType read() {
    read_storage();
    expect(":");
    const auto expressed = find_named<DType>(word());
    if (!expressed || !is_float(*expressed) || is_storage_only(*expressed))
      fail("its expressed type must be a float type");
    type_.expressed = *expressed;
    if (rest_.consume_front(":")) {
      if (rest_.starts_with("{")) throw Unsupported("quantization by blocks is not supported");
      type_.axis = parse_integer(word());
      if (*type_.axis < 0) fail("its axis is negative");
    }
    expect(",");
    if (type_.axis) expect("{");
    do read_scale();
    while (type_.axis && rest_.consume_front(","));
    expect(type_.axis ? "}>" : ">");
    return type_;
  }

 private:
  [[noreturn]] static void fail(const std::string& cause) {
    throw InputError("a quantized type is malformed: " + cause);
  }

  void expect(llvm::StringRef text) {
    if (!rest_.consume_front(text)) fail("expected '" + text.str() + "'");
  }

  std::string word() {
    const llvm::StringRef found = rest_.substr(0, rest_.find_first_of("<>{}:,"));
    rest_ = rest_.drop_front(found.size());
    return found.str();
  }

  void read_storage() {
    const std::string stored = word();
    if (!matches("[iu]8|[iu]16|[iu]32|[su]i8|[su]i16|[su]i32", stored)) {
      throw Unsupported("quantized storage '" + stored + "' is not supported");
    }
    type_.storage = parse_named<DType>((stored[0] == 'u' ? "u" : "s") +
                                       stored.substr(stored.find_first_of("138")));
    const auto least = type_.least = static_cast<Int>(min_integer(type_.storage));
    const auto most = type_.most = static_cast<Int>(max_integer(type_.storage));
    if (!rest_.consume_front("<")) return;
    type_.least = parse_integer(word());
    expect(":");
    type_.most = parse_integer(word());
    expect(">");
    if (type_.least < least || type_.most > most || type_.least >= type_.most) {
      fail("its range is empty or exceeds its storage");
    }
  }

  void read_scale() {
    const std::string text = word();
    std::uint64_t bits = 0;
    const bool hexadecimal = text.starts_with("0x") && !llvm::StringRef(text).getAsInteger(0, bits);
    const double scale = hexadecimal ? std::bit_cast<double>(bits) : parse_real(text);
    const double stored = round_to(scale, type_.expressed);
    if (!std::isfinite(stored) || stored <= 0) fail("a scale must be positive and finite");
    const Int zero_point = rest_.consume_front(":") ? parse_integer(word()) : 0;
    if (wrap(zero_point, DType::s32) != zero_point) fail("a zero point exceeds 32 bits");
    type_.scales.push_back(scale);
    type_.zero_points.push_back(zero_point);
  }

  llvm::StringRef rest_;
  QuantizedType type_;
};

/// As MLIR prints a float.
std::string scale_text(double scale, mlir::MLIRContext* context) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  mlir::FloatAttr::get(mlir::Float64Type::get(context), scale).print(stream, /*elideType=*/true);
  return text;
}

}  // namespace

std::optional<QuantizedType> quantized_type_of(mlir::Type type) {
  const auto shaped = mlir::dyn_cast<mlir::ShapedType>(type);
  const auto opaque = mlir::dyn_cast<mlir::OpaqueType>(shaped ? shaped.getElementType() : type);
  if (!opaque || opaque.getDialectNamespace() != "quant") return std::nullopt;
  std::string text = opaque.getTypeData().str();
  std::erase_if(text, llvm::isSpace);
  llvm::StringRef body = text;
  if (!body.consume_front("uniform<")) return std::nullopt;
  return TypeReader(body).read();
}

std::optional<QuantizedType> quantized_operand(mlir::Operation* op, unsigned index) {
  return quantized_type_of(op->getOperand(index).getType());
}

std::optional<QuantizedType> quantized_result(mlir::Operation* op, unsigned index) {
  return quantized_type_of(op->getResult(index).getType());
}

mlir::Type to_element_type(const QuantizedType& type, mlir::MLIRContext* context) {
  std::string text = fmt::format("uniform<{}{}", is_signed_integer(type.storage) ? 'i' : 'u',
                                 bit_width(type.storage));
  if (type.least != min_integer(type.storage) || type.most != max_integer(type.storage)) {
    text += fmt::format("<{}:{}>", type.least, type.most);
  }
  std::vector<std::string> scales;
  for (Int i = 0; i < std::ssize(type.scales); ++i) {
    const Int zero = type.zero_point(i);
    scales.push_back(scale_text(type.scale(i), context) + (zero ? fmt::format(":{}", zero) : ""));
  }
  text += ":" + name(type.expressed);
  text += type.axis ? fmt::format(":{}, {{{}}}>", *type.axis, join(scales, ","))
                    : ", " + scales[0] + ">";
  return mlir::OpaqueType::get(mlir::StringAttr::get(context, "quant"), text);
}

QuantizedType type_for_range(double low, double high, DType storage) {
  constexpr double narrowest = 1e-6;
  const double margin = std::max(high, 0.0) - std::min(low, 0.0) <= narrowest ? narrowest / 2 : 0;
  low = std::min(low, -margin);
  high = std::max(high, margin);
  const auto least = static_cast<double>(min_integer(storage));
  const auto most = static_cast<double>(max_integer(storage));
  const double scale = (high - low) / (most - least);
  // A widened range is symmetric, so its zero point is a tie, which goes to the middle of the type.
  const double exact = least - low / scale;
  const double zero = std::clamp(
      margin > 0 && low == -high ? (least + most + 1) / 2 : std::round(exact), least, most);
  return {.storage = storage,
          .least = static_cast<Int>(least),
          .most = static_cast<Int>(most),
          .scales = {scale},
          .zero_points = {static_cast<Int>(zero)}};
}

}  // namespace tensorcheck
