#include "properties/programs/arith/operands.h"

#include <algorithm>
#include <cmath>

#include "properties/engine/draw.h"
#include "properties/programs/arith/dialect.h"

namespace tensorcheck::programs::arith {

using draw::between;
using draw::one_of;
using draw::percent;

namespace {

Int constant_of(Builder& builder, const Type& type, const std::function<Number()>& element) {
  constexpr Int most_different = 13;
  const bool splat = percent(std::max<Int>(builder.style().splat_percent, 50));
  Numbers values(splat ? 1 : std::min(element_count(type.shape), most_different));
  for (Number& value : values) value = element();
  return builder.constant(type, std::move(values));
}

Number edge_or_any(const Builder& builder, const Type& type) {
  return percent(45) ? one_of(edges_of(builder, type)) : builder.element(type);
}

}  // namespace

Type draw_element_type() {
  if (percent(30)) {
    return Type{draw::weighted<DType>(
                    {{4, DType::f32}, {2, DType::f64}, {2, DType::f16}, {1, DType::bf16}})}
        .element();
  }
  if (percent(15)) return index_type();
  return integer_type(percent(20) ? static_cast<int>(between(2, 63))
                                  : one_of({1, 8, 8, 16, 32, 32, 64}));
}

Int emit(Builder& builder, std::string_view name, List operands, Step step) {
  step.op = &dialect().operator_named(name);
  step.operands = std::move(operands);
  return builder.append(std::move(step));
}

Int converted(Builder& builder, Int value, const Type& element, bool is_unsigned) {
  const Type from = builder.type(value).element();
  const Type to = element.element();
  const auto by = [&](std::string_view if_signed, std::string_view if_unsigned) {
    return emit(builder, is_unsigned ? if_unsigned : if_signed, {value}, {.type = to});
  };
  const auto through = [&](const Type& middle) {
    return converted(builder, converted(builder, value, middle, is_unsigned), to, is_unsigned);
  };
  if (from == to) return value;
  if (from.is_index || to.is_index) {
    if (is_float(from.dtype) || is_float(to.dtype)) return through(integer_type(32));
    return by("arith.index_cast", "arith.index_castui");
  }
  if (is_float(from.dtype) && is_float(to.dtype)) {
    if (from.width() == to.width()) return through({DType::f32});
    return from.width() < to.width() ? by("arith.extf", "arith.extf")
                                     : by("arith.truncf", "arith.truncf");
  }
  if (is_float(from.dtype)) return by("arith.fptosi", "arith.fptoui");
  if (is_float(to.dtype)) return by("arith.sitofp", "arith.uitofp");
  return from.width() < to.width() ? by("arith.extsi", "arith.extui")
                                   : by("arith.trunci", "arith.trunci");
}

Numbers edges_of(const Builder& builder, const Type& type) {
  const Number lowest = lowest_value(type);
  const Number highest = highest_value(type);
  if (!is_float(type.dtype)) {
    const Number bit = std::ldexp(Number{1}, static_cast<int>(between(0, type.width() - 1)));
    return {0, 0, 1, 1, -1, -1, 2, lowest, highest, lowest + 1, bit, bit - 1, -bit};
  }
  // Around a power of two lie the limits of the integers that a float may come from or go to.
  const Number bit = std::ldexp(Number{1}, one_of({7, 8, 15, 16, 24, 31, 32, 63}));
  Numbers edges{0, -0.0, 1, -1, 2, 0.5, lowest, highest};
  if (bit < highest) edges.push_back(one_of({bit, -bit, bit - 1, bit - 0.5, -bit - 1}));
  if (!builder.palette().finite) edges.insert(edges.end(), {HUGE_VAL, -HUGE_VAL, std::nan("")});
  return edges;
}

Int edge_constant(Builder& builder, const Type& type) {
  return constant_of(builder, type, [&] { return edge_or_any(builder, type); });
}

Int nonzero_constant(Builder& builder, const Type& type) {
  return constant_of(builder, type, [&] {
    const Number value = fitted(edge_or_any(builder, type), type);
    return value != 0 ? value : one_of<Number>({-1, 3});
  });
}

Int shift_constant(Builder& builder, const Type& type) {
  const Int width = type.width();
  if (percent(3)) return builder.constant(type, {one_of<Number>({-1, static_cast<Number>(width)})});
  return constant_of(builder, type, [&] {
    const Int edge = one_of<Int>({0, 1, width / 2, width - 1, width - 8, width - 16});
    return static_cast<Number>(percent(50) && edge >= 0 && edge < width ? edge
                                                                        : between(0, width - 1));
  });
}

Int partner(Builder& builder, Int value) {
  const Type type = builder.type(value);
  List earlier = builder.program().steps[value].operands;
  std::erase_if(earlier, [&](Int operand) { return builder.type(operand) != type; });
  if (!earlier.empty() && percent(20)) return one_of(earlier);
  return percent(8) ? value : builder.operand(type, edges_of(builder, type));
}

}  // namespace tensorcheck::programs::arith
