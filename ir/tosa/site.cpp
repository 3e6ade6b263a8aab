#include <algorithm>

#include "ir/tosa/lowering.h"

namespace tensorcheck {
void TosaSite::extension(std::string_view what) const {
  builder.graph().extensions.insert(std::string(name) + " " + std::string(what));
}

NanMode TosaSite::nan_mode() const {
  const std::string word = word_attribute(op, "nan_mode").value_or("PROPAGATE");
  if (word != "PROPAGATE" && word != "IGNORE") {
    throw InputError("nan_mode is '" + word + "', not PROPAGATE or IGNORE");
  }
  return word == "IGNORE" ? NanMode::ignore : NanMode::propagate;
}

std::optional<ValueId> TosaSite::zero_point(std::string_view attribute, std::size_t operand,
                                            DType of, DType as) const {
  const bool may_have_one = is_8bit(of) || of == DType::u16;
  std::optional<ValueId> value;
  if (operand < operands.size()) {
    require(element_count(shape(operand)) == 1, "a zero point must have one element");
    const Tensor* const tensor = builder.known(operands[operand]);
    if (tensor == nullptr && !is_8bit(of)) {
      builder.graph().required_zeros.push_back(operands[operand]);
      return std::nullopt;
    }
    if (tensor != nullptr && tensor->at(0) == 0) return std::nullopt;
    require(is_float(dtype(operand)) == is_float(of), "a zero point must have its tensor's type");
    value = builder.cast(builder.cast(builder.reshape(operands[operand], {}), of), as);
  } else {
    std::optional<Int> number = integer_attribute(op, attribute);
    if (!number) {
      number = field_attribute(op, "quantization_info",
                               attribute == "input1_zp" ? "input_zp" : attribute);
    }
    if (number.value_or(0) == 0) return std::nullopt;
    if (wrap(*number, of) != *number) extension("with a zero point outside its type");
    value = builder.integer(as, *number);
  }
  require(!is_float(of), "the zero point of a floating-point tensor must be zero");
  if (!may_have_one) extension("with a zero point on " + tensorcheck::name(of));
  return value;
}

ValueId TosaSite::offset(ValueId value, BinaryFunction function,
                         std::optional<ValueId> zero) const {
  return zero ? builder.apply(Binary{function}, {value, *zero}) : value;
}

ValueId TosaSite::saturated(ValueId value, DType to) const {
  if (builder.dtype(value) == to) return value;
  const Unary clip{UnaryFunction::clip, static_cast<double>(min_integer(to)),
                   static_cast<double>(max_integer(to))};
  return builder.cast(builder.apply(clip, {value}), to);
}

}  // namespace tensorcheck
