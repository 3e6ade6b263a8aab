#include <algorithm>

#include "ir/tosa/lowering.h"

namespace tensorcheck {
namespace {

[[noreturn]] void missing(std::string_view attribute) {
  throw InputError("the attribute '" + std::string(attribute) + "' is missing");
}

}  // namespace

void TosaSite::extension(std::string_view what) const {
  builder.graph().extensions.insert(std::string(name) + " " + std::string(what));
}

Int TosaSite::integer(std::string_view attribute) const {
  if (const auto value = integer_attribute(op, attribute)) return *value;
  missing(attribute);
}

bool TosaSite::flag(std::string_view attribute) const {
  return bool_attribute(op, attribute).value_or(false);
}

NanMode TosaSite::nan_mode() const {
  const std::string word = word_attribute(op, "nan_mode").value_or("PROPAGATE");
  if (word != "PROPAGATE" && word != "IGNORE") {
    throw InputError("nan_mode is '" + word + "', not PROPAGATE or IGNORE");
  }
  return word == "IGNORE" ? NanMode::ignore : NanMode::propagate;
}

std::vector<Int> TosaSite::list(std::string_view attribute, std::optional<std::size_t> operand,
                                std::optional<Int> length) const {
  std::vector<Int> values;
  if (operand && *operand < operands.size()) {
    if (is_float(dtype(*operand))) throw ShapeError(std::string(attribute) + " must hold integers");
    const Tensor* const tensor = builder.known(operands[*operand]);
    if (tensor == nullptr) throw Unsupported(std::string(attribute) + " is not a constant");
    for (Int i = 0; i < tensor->size(); ++i) values.push_back(tensor->integer_at(i));
  } else if (auto given = integers_attribute(op, attribute)) {
    values = std::move(*given);
  } else {
    missing(attribute);
  }
  if (length && std::ssize(values) != *length) {
    throw ShapeError(std::string(attribute) + " must have " + std::to_string(*length) +
                     " entries, not " + std::to_string(values.size()));
  }
  return values;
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

void TosaSite::require_rank(std::size_t operand, Int expected) const {
  if (rank(shape(operand)) != expected) {
    throw ShapeError("operand " + std::to_string(operand) + " is " + to_string(shape(operand)) +
                     ", but must have rank " + std::to_string(expected));
  }
}

}  // namespace tensorcheck
