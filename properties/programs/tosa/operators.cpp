#include "properties/programs/tosa/operators.h"

#include <fmt/core.h>

#include "properties/engine/draw.h"

namespace tensorcheck::programs::tosa {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

/// An operand that a pass can move an earlier transpose through.
std::optional<Int> rearranged_partner(Builder& builder, const Type& type) {
  const std::optional<Step> transpose = builder.latest("transpose");
  if (!transpose || rank(transpose->type.shape) != rank(type.shape) || percent(50))
    return std::nullopt;
  const Palette& palette = builder.palette();
  if (palette.has(palette.dialect->operator_named("reshape")) && percent(30)) {
    const Shape line = masked(type.shape, 1 << between(0, rank(type.shape) - 1));
    const Int flat = builder.leaf({type.dtype, {element_count(line)}});
    return builder.append("reshape", {flat}, {.parameters = {{key::new_shape, line}}});
  }
  const List perms =
      percent(85) ? transpose->parameters.at(key::perms) : draw::permutation(rank(type.shape));
  Type source = type;
  for (Int d = 0; d < rank(type.shape); ++d) source.shape[perms[d]] = type.shape[d];
  return builder.append("transpose", {builder.operand(source)},
                        {.parameters = {{key::perms, perms}}});
}

const char* values_key(const Printer& printer) {
  return printer.release() >= 21 ? "values" : "value";
}

}  // namespace

Type broadcasting(const Builder& builder, Int value) {
  Type other = builder.type(value);
  if (percent(62)) return other;
  const bool grows = percent(45);
  for (Int& size : other.shape) {
    if (percent(55)) size = size == 1 && grows ? between(2, 3) : 1;
  }
  if (builder.palette().release == 19 && builder.style().extended && percent(40)) {
    other.shape = dims(other.shape, between(0, rank(other.shape)), rank(other.shape));
  }
  return other;
}

Int partner(Builder& builder, Int value, const Numbers& favourites) {
  if (percent(10)) return value;
  const Type other = broadcasting(builder, value);
  const std::optional<Int> rearranged = rearranged_partner(builder, other);
  return rearranged ? *rearranged : builder.operand(other, favourites);
}

Int draw_zero_point(DType type) {
  if (type != DType::s8 || percent(50)) return 0;
  return percent(30) ? one_of<Int>({-128, 127, -1, 1}) : between(-128, 127);
}

void fit_zero_point(Step& step, const Key& key, DType type) {
  if (type != DType::s8) step.parameters.erase(key);
}

void draw_nan_mode(const Builder& builder, Step& step) {
  if (builder.palette().release >= 20 && is_float(builder.type(step.operands[0]).dtype) &&
      percent(35))
    step.parameters[key::ignore_nan] = {1};
}

Symbol write_constant(Printer& printer, const Type& type, const Numbers& values) {
  return printer.define(
      fmt::format("\"tosa.const\"() <{{{} = {}}}> : () -> {}", values_key(printer),
                  constant_text(type, values), type_text(type)),
      type_text(type));
}

Symbol write_shape(Printer& printer, const List& sizes) {
  const std::string type = fmt::format("!tosa.shape<{}>", sizes.size());
  return printer.define(
      fmt::format("tosa.const_shape {{{} = dense<{}> : tensor<{}xindex>}} : () -> {}",
                  values_key(printer), sizes.empty() ? "" : "[" + list_text(sizes) + "]",
                  sizes.size(), type),
      type);
}

void spell_list(Statement& s, const Key& key, int since) {
  if (s.release() < since) return s.array(key);
  s.operands.push_back(write_shape(s.printer, s.step.parameters.at(key)));
}

void spell_word(Statement& s, std::string_view key, std::string_view value) {
  s.attribute(key, s.release() >= 22 ? std::string(value) : fmt::format("\"{}\"", value));
}

void spell_nan_mode(Statement& s) {
  if (s.step.number(key::ignore_nan) != 0) spell_word(s, "nan_mode", "IGNORE");
}

void spell_scalar(Statement& s, DType type, Number value) {
  s.operands.push_back(s.printer.constant({type, {1}}, {value}));
}

void spell_zero_points(Statement& s, DType first_type, DType second_type, std::string_view kind,
                       std::string_view first, std::string_view second) {
  const Int a = s.step.number(key::input_zp);
  const Int b = s.step.number(key::other_zp);
  if (s.release() >= 21) {
    spell_scalar(s, first_type, static_cast<Number>(wrap(a, first_type)));
    if (first_type == second_type && a == b) return s.operands.push_back(Symbol(s.operands.back()));
    spell_scalar(s, second_type, static_cast<Number>(wrap(b, second_type)));
  } else if (a != 0 || b != 0 || (kind == "conv" && !is_float(first_type))) {
    s.attribute("quantization_info",
                fmt::format("#tosa.{}_quant<{} = {}, {} = {}>", kind, first, a, second, b));
  }
}

}  // namespace tensorcheck::programs::tosa
