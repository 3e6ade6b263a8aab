#include "properties/programs/stablehlo/dialect.h"

#include <algorithm>
#include <cmath>

#include "properties/engine/draw.h"
#include "properties/programs/stablehlo/operators.h"

namespace tensorcheck::programs::stablehlo {
namespace {

using draw::between;
using draw::one_of;

Symbol write_constant(Printer& printer, const Type& type, const Numbers& values) {
  return write_value(printer, "stablehlo.constant", type, values);
}

Shape small_shape() {
  Shape shape(between(1, 3));
  for (Int& size : shape) size = between(1, 4);
  return shape;
}

Int on_constants(Builder& builder) {
  Int x = small_constant(builder, {one_of({DType::f32, DType::s32}), small_shape()});
  for (Int left = between(1, 4); left > 0;) {
    const std::optional<Int> next = builder.apply(*builder.operator_for(x), x);
    left -= next ? 1 : 0;
    x = next.value_or(x);
  }
  return x;
}

/// The operators are ones through which half a step of the constant stays a narrow bound.
Int with_weights(Builder& builder) {
  const Type type{DType::f32, small_shape()};
  Numbers weights = plain_numbers(element_count(type.shape));
  if (builder.misses())
    weights[between(0, std::ssize(weights) - 1)] = one_of({-HUGE_VAL, HUGE_VAL, std::nan("")});
  const List operands{builder.argument(type), builder.constant(type, weights)};
  const Int y = builder.append(one_of({"add", "subtract", "multiply", "maximum"}), operands);
  return draw::percent(30) ? builder.apply(dialect().operator_named("dot_general"), y).value_or(y)
                           : y;
}

void note_for_quantizing(Description& d) {
  const auto is_finite = [](Number value) { return std::isfinite(value); };
  for (const Int operand : d.step.operands)
    d.misses_if(!std::ranges::all_of(d.program.steps[operand].values, is_finite), "finite");
}

}  // namespace

const DrawnDialect& dialect() {
  static const DrawnDialect record{
      .name = "stablehlo",
      .title = "StableHLO",
      .operators = operators_of({operator_table()}),
      .constant = write_constant,
      .plain_types = {},
      .patterns = {
          {PassKind::fold_constants, on_constants, note_arguments, false},
          {PassKind::stablehlo_prepare_quantize, with_weights, note_for_quantizing, false}}};
  return record;
}

}  // namespace tensorcheck::programs::stablehlo
