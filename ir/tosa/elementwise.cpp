#include <algorithm>
#include <cmath>

#include "ir/tosa/lowering.h"

namespace tensorcheck {
namespace {

void note_unequal_ranks(const TosaSite& site, std::size_t operands) {
  for (std::size_t i = 1; i < operands; ++i) {
    if (rank(site.shape(i)) != rank(site.shape())) site.extension("with operands of unequal rank");
  }
}

DType as_unsigned(DType type) {
  switch (type) {
    case DType::s8: return DType::u8;
    case DType::s16: return DType::u16;
    case DType::s32: return DType::u32;
    case DType::s48: throw ShapeError("48-bit integers cannot be unsigned");
    case DType::s64: return DType::u64;
    default: return type;
  }
}

/// One limit of a clamp: "min" or "max".
WideInt integer_limit(const TosaSite& site, const std::string& end) {
  const DType type = site.dtype();
  if (const auto value = integer_attribute(site.op, end + "_val")) {
    // A signless attribute holds the bits of an unsigned limit.
    if (!is_signed_integer(type) && *value < 0) return wrap(*value, type);
    return std::clamp<WideInt>(*value, min_integer(type), max_integer(type));
  }
  const bool older = integer_attribute(site.op, end + "_int").has_value();
  return std::clamp<WideInt>(site.integer(end + (older ? "_int" : "_val")), min_integer(type),
                             max_integer(type));
}

double real_limit(const TosaSite& site, const std::string& end) {
  std::optional<double> value = real_attribute(site.op, end + "_val");
  if (!value) value = real_attribute(site.op, end + "_fp");
  if (!value) throw InputError("the attribute '" + end + "_val' is missing");
  return round_to(*value, site.dtype());
}

ScaleRounding rounding_of(const TosaSite& site) {
  const std::string mode =
      word_attribute(site.op, "rounding_mode")
          .value_or(site.flag("double_round") ? "DOUBLE_ROUND" : "SINGLE_ROUND");
  if (mode == "SINGLE_ROUND") return ScaleRounding::single;
  if (mode == "DOUBLE_ROUND") return ScaleRounding::twice;
  if (mode == "INEXACT_ROUND") return ScaleRounding::inexact;
  throw InputError("unknown rounding_mode '" + mode + "'");
}

/// The multipliers or the shifts of a rescale.
ValueId scale_operand(const TosaSite& site, std::string_view attribute, std::size_t operand,
                      DType type) {
  ValueId value = 0;
  if (operand < site.operands.size()) {
    value = site.operands[operand];
    if (site.dtype(operand) != type) {
      throw ShapeError("the " + std::string(attribute) + " must be " + name(type));
    }
  } else {
    const std::vector<Int> list = site.list(attribute);
    Tensor tensor(TensorType{type, {std::ssize(list)}});
    for (Int i = 0; i < tensor.size(); ++i) tensor.set_integer(i, list[i]);
    value = site.builder.constant(std::move(tensor));
  }
  const bool per_channel = site.flag("per_channel");
  require(!per_channel || !site.shape().empty(), "a scalar has no channels");
  const Shape expected{per_channel ? site.shape().back() : 1};
  if (site.builder.shape(value) != expected) {
    throw ShapeError("the " + std::string(attribute) + " must have shape " + to_string(expected));
  }
  return value;
}

}  // namespace

Results lower_binary(const TosaSite& site, BinaryFunction function) {
  note_unequal_ranks(site, 2);
  return {site.builder.apply(Binary{function, site.nan_mode()}, site.operands, site.result_type())};
}

Results lower_mul(const TosaSite& site) {
  GraphBuilder& builder = site.builder;
  const DType result = site.result_type();
  require(site.dtype(0) == site.dtype(1), "the factors must have one element type");
  require(is_float(result)
              ? result == site.dtype()
              : !is_float(site.dtype()) && bit_width(result) >= bit_width(site.dtype()),
          "the result's element type cannot hold the factors");
  note_unequal_ranks(site, 2);
  const bool has_operand = site.operands.size() == 3;
  require(!has_operand || (!is_float(site.dtype(2)) && element_count(site.shape(2)) == 1),
          "the shift must be one integer");
  const Int attribute = integer_attribute(site.op, "shift").value_or(0);
  if (is_float(result)) {
    const Tensor* const known = has_operand ? builder.known(site.operands[2]) : nullptr;
    require((known != nullptr ? known->at(0) : attribute) == 0,
            "a floating-point product cannot be shifted");
    if (has_operand && known == nullptr) builder.graph().required_zeros.push_back(site.operands[2]);
    return {builder.apply(Binary{BinaryFunction::mul}, {site.operands[0], site.operands[1]})};
  }
  const ValueId shift = has_operand ? site.operands[2] : builder.integer(DType::s64, attribute);
  return {builder.apply(ShiftedProduct{}, {site.operands[0], site.operands[1], shift}, result)};
}

Results lower_negate(const TosaSite& site) {
  GraphBuilder& builder = site.builder;
  require(site.operands.size() != 2, "it takes both zero points or neither");
  const DType type = site.dtype();
  const DType wide = is_float(type) || bit_width(type) >= 32 ? type : DType::s32;
  ValueId value = builder.cast(site.operands[0], wide);
  value = site.offset(value, BinaryFunction::sub, site.zero_point("input1_zp", 1, type, wide));
  value = builder.apply(Unary{UnaryFunction::negate}, {value});
  value = site.offset(value, BinaryFunction::add, site.zero_point("output_zp", 2, type, wide));
  return {site.saturated(value, type)};
}

Results lower_clamp(const TosaSite& site) {
  GraphBuilder& builder = site.builder;
  const DType type = site.dtype();
  Unary clip{.function = UnaryFunction::clip, .nan_mode = site.nan_mode()};
  if (is_float(type)) {
    clip.alpha = real_limit(site, "min");
    clip.beta = real_limit(site, "max");
    require(!std::isnan(clip.alpha) && !std::isnan(clip.beta), "a limit is NaN");
    require(clip.alpha <= clip.beta, "the minimum exceeds the maximum");
    return {builder.apply(clip, site.operands)};
  }
  const WideInt low = integer_limit(site, "min");
  const WideInt high = integer_limit(site, "max");
  require(low <= high, "the minimum exceeds the maximum");
  if (bit_width(type) == 64) {
    // The parameters of a clip are doubles, which cannot hold every such limit.
    const ValueId raised =
        builder.apply(Binary{BinaryFunction::max}, {site.operands[0], builder.integer(type, low)});
    return {builder.apply(Binary{BinaryFunction::min}, {raised, builder.integer(type, high)})};
  }
  clip.alpha = static_cast<double>(low);
  clip.beta = static_cast<double>(high);
  return {builder.apply(clip, site.operands)};
}

Results lower_select(const TosaSite& site) {
  require(site.dtype(0) == DType::boolean, "the condition must be i1");
  require(site.dtype(1) == site.dtype(2), "the choices must have one element type");
  note_unequal_ranks(site, 3);
  return {site.builder.apply(Select{}, {site.operands[1], site.operands[2], site.operands[0]})};
}

Results lower_table(const TosaSite& site) {
  require(!is_float(site.dtype()), "the operand must hold integers");
  if (is_8bit(site.dtype())) {
    const ValueId entries = site.builder.apply(Table{}, site.operands, site.dtype(1));
    return {site.builder.cast(entries, site.result_type())};
  }
  if (site.dtype() != DType::s16 || site.dtype(1) != DType::s16 ||
      site.result_type() != DType::s32) {
    throw Unsupported("the specification has tables from i8, and from i16 to i32");
  }
  return {site.builder.apply(Table{}, site.operands, DType::s32)};
}

Results lower_rescale(const TosaSite& site) {
  GraphBuilder& builder = site.builder;
  require(site.operands.size() % 2 == 1, "it takes one, three or five operands");
  require(!is_float(site.dtype()) && !is_float(site.result_type()), "it takes integers only");
  const DType from = site.flag("input_unsigned") ? as_unsigned(site.dtype()) : site.dtype();
  const DType to =
      site.flag("output_unsigned") ? as_unsigned(site.result_type()) : site.result_type();
  if (bit_width(to) > 32 || to == DType::u32) throw Unsupported("it gives at most a signed i32");
  const bool scale32 = site.flag("scale32");
  ScaleRounding rounding = rounding_of(site);
  if (!scale32 && rounding == ScaleRounding::twice) {
    site.extension("with double rounding and a 16-bit multiplier");
    rounding = ScaleRounding::single;
  }
  if (scale32 && bit_width(from) > 32) site.extension("of 48 bits with a 32-bit multiplier");
  if (!is_signed_integer(from) && !is_signed_integer(to)) site.extension("between unsigned types");
  if ((!is_signed_integer(from) || !is_signed_integer(to)) &&
      std::max(bit_width(from), bit_width(to)) > 16) {
    site.extension("between an unsigned type and one of more than 16 bits");
  }
  ValueId value = builder.cast(site.operands[0], from);
  if (const auto zero = site.zero_point("input_zp", 3, from, DType::s64)) {
    value = site.offset(builder.cast(value, DType::s64), BinaryFunction::sub, zero);
  }
  const ValueId multiplier =
      scale_operand(site, "multiplier", 1, scale32 ? DType::s32 : DType::s16);
  const ValueId shift = scale_operand(site, "shift", 2, DType::s8);
  value = builder.apply(Rescale{rounding}, {value, multiplier, shift}, DType::s32);
  value = site.offset(value, BinaryFunction::add, site.zero_point("output_zp", 4, to, DType::s32));
  return {builder.cast(site.saturated(value, to), site.result_type())};
}

}  // namespace tensorcheck
