#include "ir/quantization.h"

#include <fmt/format.h>

#include <algorithm>

namespace tensorcheck {
namespace {

std::string key_of(const QuantizedType& type) {
  return fmt::format("{} {} {} {} {} {}", name(type.storage), type.least, type.most,
                     type.axis.value_or(-1), fmt::join(type.scales, ","),
                     fmt::join(type.zero_points, ","));
}

/// Applies `function` to each element of `value` and the parameter of its index along the axis.
template <class Number>
ValueId with_parameter(GraphBuilder& builder, BinaryFunction function, ValueId value,
                       const QuantizedType& type, const std::vector<Number>& parameters) {
  Shape shape;
  if (type.axis) {
    const Shape whole = builder.shape(value);
    if (*type.axis >= rank(whole) || whole[*type.axis] != std::ssize(parameters)) {
      throw ShapeError(fmt::format("{} scales do not fit axis {} of {}", parameters.size(),
                                   *type.axis, to_string(whole)));
    }
    shape.assign(rank(whole) - *type.axis, 1);
    shape[0] = std::ssize(parameters);
  }
  const bool offsets = function == BinaryFunction::add || function == BinaryFunction::sub;
  if (offsets && std::ranges::count(parameters, 0) == std::ssize(parameters)) return value;
  const std::vector<double> numbers(parameters.begin(), parameters.end());
  return builder.apply(Binary{function},
                       {value, builder.constant(Tensor({builder.dtype(value), shape}, numbers))});
}

Quantization& record_of(GraphBuilder& builder, ValueId stored, const QuantizedType& type) {
  std::vector<Quantization>& all = builder.graph().quantizations;
  const auto found = std::ranges::find(all, stored, &Quantization::stored);
  if (found != all.end()) return *found;
  return all.emplace_back(Quantization{.type = key_of(type), .stored = stored});
}

}  // namespace

ValueId quantize(GraphBuilder& builder, ValueId value, const QuantizedType& type, Ties ties,
                 Quantizer by) {
  using enum BinaryFunction;
  require(builder.dtype(value) == type.expressed, "the operand must have the expressed type");
  const ValueId steps = with_parameter(builder, div, value, type, type.scales);
  value = steps;
  if (ties == Ties::away_then_offset) {
    // In f64 this moves a tie off its half, and no other f32 past one.
    const ValueId nudge = builder.constant(Tensor({DType::f64, {}}, {1 + 0x1p-40}));
    value = builder.apply(Binary{mul}, {builder.cast(value, DType::f64), nudge});
    value = builder.apply(Unary{UnaryFunction::round}, {value});
  }
  value = with_parameter(builder, add, value, type, type.zero_points);
  const Unary clip{UnaryFunction::clip, static_cast<double>(type.least),
                   static_cast<double>(type.most)};
  const ValueId stored = builder.cast(builder.apply(clip, {value}), type.storage);
  Quantization& record = record_of(builder, stored, type);
  record.by = by;
  record.steps = steps;
  return stored;
}

ValueId dequantize(GraphBuilder& builder, ValueId stored, const QuantizedType& type) {
  using enum BinaryFunction;
  const ValueId restored = builder.cast(stored, type.expressed);
  record_of(builder, stored, type).restored.push_back(restored);
  const ValueId steps = with_parameter(builder, sub, restored, type, type.zero_points);
  return with_parameter(builder, mul, steps, type, type.scales);
}

ValueId centred(GraphBuilder& builder, ValueId stored, const QuantizedType& type) {
  record_of(builder, stored, type);
  return with_parameter(builder, BinaryFunction::sub, builder.cast(stored, DType::s32), type,
                        type.zero_points);
}

void note_kernel_result(GraphBuilder& builder, ValueId stored, const QuantizedType& type) {
  record_of(builder, stored, type).by = Quantizer::kernel;
}

}  // namespace tensorcheck
