#include "properties/programs/patterns.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "properties/engine/draw.h"

namespace tensorcheck::programs {

Numbers integers_between(Int count, Int low, Int high) {
  Numbers values(count);
  for (Number& value : values) value = draw::between(low, high);
  return values;
}

Numbers plain_numbers(Int count, bool nonzero) {
  if (draw::percent(11)) return Numbers(count, 1);
  const int fraction_bits = draw::one_of({0, 30});
  const Int most = fraction_bits == 0 ? 3 : Int{2} << fraction_bits;
  Numbers values = integers_between(count, -most, most);
  for (Number& value : values) {
    value = std::ldexp(value, -fraction_bits);
    if (nonzero && std::abs(value) < 0.25) value += 0.5;
  }
  return values;
}

Int plain_constant(Builder& builder, const Shape& shape, bool nonzero) {
  return builder.constant({DType::f32, shape}, plain_numbers(element_count(shape), nonzero));
}

Int plain_argument(Builder& builder, const Shape& shape) {
  return builder.argument({DType::f32, shape});
}

Int wanted_constant(Builder& builder, const Shape& shape) {
  return builder.misses() ? plain_argument(builder, shape) : plain_constant(builder, shape);
}

void want_one_use(Builder& builder, Int value) {
  if (builder.misses()) builder.program().results.push_back(value);
}

Symbol write_value(Printer& printer, std::string_view operation, const Type& type,
                   const Numbers& values) {
  return printer.define(fmt::format("\"{}\"() {{value = {}}} : () -> {}", operation,
                                    constant_text(type, values), type_text(type)),
                        type_text(type));
}

bool shares_an_operation(const Description& d) {
  return std::ranges::any_of(d.step.operands, [&](Int operand) {
    return d.program.steps[operand].op != nullptr &&
           use_count(d.program, operand) > std::ranges::count(d.step.operands, operand);
  });
}

void note_arguments(Description& d) {
  for (const Int operand : d.step.operands)
    d.misses_if(d.program.steps[operand].is_argument(), "constant");
}

}  // namespace tensorcheck::programs
