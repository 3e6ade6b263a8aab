#include "properties/rewrites/function_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "properties/engine/draw.h"
#include "support/text.h"

namespace tensorcheck::rewrites {
namespace {

constexpr Int fill_seeds = 1 << 16;

std::string element_of(DType type) {
  if (is_float(type)) return name(type);
  return (is_signed_integer(type) || type == DType::boolean ? "i" : "ui") +
         std::to_string(bit_width(type));
}

std::string literal(const Tensor& tensor, Int i) {
  const DType type = tensor.dtype();
  if (type == DType::boolean) return tensor.at(i) != 0 ? "true" : "false";
  if (!is_float(type)) return tensor.text_at(i);
  if (!std::isfinite(tensor.at(i))) {
    std::string bits = "0x";
    for (std::size_t k = byte_size(type); k-- > 0;) {
      bits += fmt::format("{:02X}", std::to_integer<int>(tensor.bytes()[i * byte_size(type) + k]));
    }
    return bits;
  }
  // MLIR wants a point in every float.
  std::string text = tensor.text_at(i);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

std::string nested(const Tensor& tensor, Int axis, Int& next) {
  if (axis == rank(tensor.shape())) return literal(tensor, next++);
  std::vector<std::string> parts(tensor.shape()[axis]);
  for (std::string& part : parts) part = nested(tensor, axis + 1, next);
  return "[" + join(parts, ", ") + "]";
}

template <class Text>
std::string listed(const std::vector<Value>& values, Text text) {
  std::vector<std::string> texts;
  texts.reserve(values.size());
  for (const Value& value : values) texts.push_back(std::invoke(text, value));
  return join(texts, ", ");
}

}  // namespace

std::vector<Choices> simpler_choices(const Choices& choices) {
  std::vector<Choices> simpler;
  for (const Int step : {0, 1, 2}) {
    for (std::size_t i = 0; i < choices.size(); ++i) {
      // Seeds are as simple as each other, so they are not lowered one by one.
      if (choices[i] <= step || (step > 0 && choices[i] > 64)) continue;
      simpler.emplace_back(choices)[i] = step == 0   ? 0
                                         : step == 1 ? choices[i] / 2
                                                     : choices[i] - 1;
    }
  }
  return simpler;
}

std::string Value::type() const {
  if (element == "none") return element;
  return fmt::format("tensor<{}{}{}>", fmt::join(shape, "x"), shape.empty() ? "" : "x", element);
}

Int FunctionWriter::choose(Int most, Int drawn) {
  if (replays_) drawn = made_.size() < replayed_.size() ? replayed_[made_.size()] : 0;
  return made_.emplace_back(std::min(drawn, most));
}

Int FunctionWriter::between(Int low, Int high) {
  return low + choose(high - low, replays_ ? 0 : draw::between(0, high - low));
}

bool FunctionWriter::percent(Int chance) {
  return choose(1, !replays_ && draw::percent(chance)) == 1;
}

bool FunctionWriter::misses(std::string_view precondition, Int chance) {
  if (!percent(chance) || !missed_.empty()) return false;
  missed_ = precondition;
  return true;
}

std::string FunctionWriter::dense(const Tensor& tensor) {
  const std::span<const std::byte> bytes = tensor.bytes();
  const bool splat = tensor.size() > 0 && std::equal(bytes.begin() + byte_size(tensor.dtype()),
                                                     bytes.end(), bytes.begin());
  Int next = 0;
  return fmt::format("dense<{}> : {}", splat ? literal(tensor, 0) : nested(tensor, 0, next),
                     Value{"", tensor.shape(), element_of(tensor.dtype())}.type());
}

Tensor FunctionWriter::numbers(const Shape& shape, bool nonzero) {
  const Int kind = between(0, 8);
  const Int seed = between(0, fill_seeds);
  const Fill fill = kind == 0   ? Fill::literal({1})
                    : kind <= 4 ? Fill::integers(seed, -3, 3)
                                : Fill::reals(seed, -2, 2);
  Tensor tensor = materialize(fill, {DType::f32, shape});
  for (Int i = 0; nonzero && i < tensor.size(); ++i) {
    if (std::abs(tensor.at(i)) < 0.25) tensor.set(i, tensor.at(i) + 0.5);
  }
  return tensor;
}

Tensor FunctionWriter::integers(const TensorType& type, Int low, Int high) {
  return materialize(Fill::integers(between(0, fill_seeds), low, high), type);
}

Value FunctionWriter::argument(Shape shape, std::string element) {
  return arguments_.emplace_back(
      Value{fmt::format("%arg{}", arguments_.size()), std::move(shape), std::move(element)});
}

Value FunctionWriter::line(const std::string& text, Shape shape, std::string element) {
  Value value{fmt::format("%{}", lines_.size()), std::move(shape), std::move(element)};
  lines_.push_back(fmt::format("  {} = {}\n", value.name, text));
  return value;
}

Value FunctionWriter::op(std::string_view name, const std::vector<Value>& operands,
                         const std::string& attributes, Shape shape, std::string element) {
  const std::string text =
      fmt::format("\"{}\"({}){} : ({}) -> {}", name, listed(operands, &Value::name),
                  attributes.empty() ? "" : " {" + attributes + "}", listed(operands, &Value::type),
                  Value{"", shape, element}.type());
  return line(text, std::move(shape), std::move(element));
}

Value FunctionWriter::constant(std::string_view name, const Tensor& tensor) {
  return op(name, {}, "value = " + dense(tensor), tensor.shape(), element_of(tensor.dtype()));
}

std::string FunctionWriter::function(std::string_view name) const {
  const auto declared = [](const Value& value) { return value.name + ": " + value.type(); };
  return fmt::format("func.func @{0}({1}) -> ({2}) {{\n{3}  return {4} : {2}\n}}\n", name,
                     listed(arguments_, declared), listed(results_, &Value::type), join(lines_, ""),
                     listed(results_, &Value::name));
}

}  // namespace tensorcheck::rewrites
