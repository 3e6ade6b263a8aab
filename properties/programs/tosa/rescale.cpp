#include "properties/programs/tosa/rescale.h"

#include <array>

#include "properties/engine/draw.h"

namespace tensorcheck::programs::tosa {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

/// One side may be unsigned, by a flag or by its type, if both are narrow.
void fit_signedness(Step& step, DType input, DType result, int release) {
  const bool may_be_unsigned = release >= 21 && bit_width(input) <= 16 && bit_width(result) <= 16;
  const bool typed = small_unsigned.has(input) || small_unsigned.has(result);
  require(!typed || (may_be_unsigned && small_unsigned.has(input) != small_unsigned.has(result)),
          "it cannot be unsigned");
  for (const auto& [flag, zero_point, type] :
       {std::tuple{key::unsigned_input, key::input_zp, input},
        {key::unsigned_output, key::other_zp, result}}) {
    if (typed || !may_be_unsigned) step.parameters.erase(flag);
    if (small_unsigned.has(type)) step.parameters[flag] = {1};
    const bool is_middle = step.number(flag) != 0 && step.number(zero_point) == -32768;
    if (bit_width(type) == 8 ? step.number(zero_point) < -128 : !is_middle)
      step.parameters.erase(zero_point);
  }
}

}  // namespace

void draw_rescale(Builder& builder, Step& step) {
  const Type input = builder.type(step.operands[0]);
  const bool unit = percent(35);
  // One that keeps the scale and the type looks like an identity.
  const bool keeps_type = unit && integers.has(input.dtype) && percent(70);
  const DType result = step.type.dtype =
      keeps_type ? input.dtype : one_of({DType::s8, DType::s16, DType::s32});
  const bool scale16 = input.dtype == DType::s48 || percent(30);
  const Int bits = scale16 ? 14 : 30;
  const Int channels = !input.shape.empty() && percent(30) ? input.shape.back() : 1;
  auto& parameters = step.parameters;
  for (Int c = 0; c < channels; ++c) {
    parameters[key::multiplier].push_back((Int{1} << bits) +
                                          (unit ? 0 : between(0, (1 << bits) - 1)));
    parameters[key::scale_shift].push_back(bits + (unit ? 0 : between(-2, 8)));
  }
  parameters[key::scale16] = {scale16 ? 1 : 0};
  parameters[key::rounding] = {draw::weighted<Int>({{6, 0}, {3, 1}, {1, 2}})};
  parameters[key::input_zp] = {draw_zero_point(input.dtype)};
  parameters[key::other_zp] = {draw_zero_point(result)};
  if (percent(30)) parameters[one_of({key::unsigned_input, key::unsigned_output})] = {1};
  if (builder.style().extended && percent(40)) step.type.dtype = one_of({DType::u8, DType::u16});
  // The only zero point of unsigned 16-bit integers besides 0 is 32768, which is written as this.
  for (const auto& [key, type] :
       {std::pair{key::input_zp, input.dtype}, {key::other_zp, step.type.dtype}}) {
    if (type != DType::s8 && percent(60))
      parameters[key] = {bit_width(type) == 8 ? between(-128, 127) : -32768};
  }
}

Type infer_rescale(Step& step, const Operands& operands) {
  const Type& input = operands[0];
  const DType result = step.type.dtype;
  auto& parameters = step.parameters;
  require((integers | small_unsigned).has(result), "it gives integers");
  fit_signedness(step, input.dtype, result, operands.release);
  const bool scale16 = step.number(key::scale16) != 0;
  require(scale16 || input.dtype != DType::s48, "48 bits take a 16-bit multiplier");
  const Int rounding = step.number(key::rounding);
  if ((rounding == 1 && scale16) || (rounding == 2 && operands.release < 21))
    parameters.erase(key::rounding);
  for (const Key& key : {key::multiplier, key::scale_shift}) {
    List& list = parameters[key];
    if (list.size() > 1) list.resize(input.shape.empty() ? 1 : input.shape.back(), Int{list[0]});
  }
  require(
      parameters[key::multiplier].size() == 1 || !has_bit(operands.dynamic, rank(input.shape) - 1),
      "MLIR needs to know the number of channels");
  return {result, input.shape};
}

void spell_rescale(Statement& s) {
  const Step& step = s.step;
  const List& multipliers = step.parameters.at(key::multiplier);
  const List& shifts = step.parameters.at(key::scale_shift);
  const bool scale32 = step.number(key::scale16) == 0;
  s.flag("scale32", scale32);
  s.flag("per_channel", multipliers.size() > 1);
  if (s.release() < 21) {
    s.array("multiplier", multipliers, "i32");
    s.array("shift", shifts, "i8");
    s.attribute("input_zp", std::to_string(step.number(key::input_zp)) + " : i32");
    s.attribute("output_zp", std::to_string(step.number(key::other_zp)) + " : i32");
    return s.flag("double_round", step.number(key::rounding) == 1);
  }
  for (const auto& [list, type] :
       {std::pair{multipliers, scale32 ? DType::s32 : DType::s16}, {shifts, DType::s8}}) {
    s.operands.push_back(
        s.printer.constant({type, {std::ssize(list)}}, {list.begin(), list.end()}));
  }
  spell_zero_points(s, s.input.dtype, step.type.dtype, "", "", "");
  constexpr std::array modes{"SINGLE_ROUND", "DOUBLE_ROUND", "INEXACT_ROUND"};
  spell_word(s, "rounding_mode", modes.at(step.number(key::rounding)));
  s.flag("input_unsigned", step.number(key::unsigned_input) != 0);
  s.flag("output_unsigned", step.number(key::unsigned_output) != 0);
}

}  // namespace tensorcheck::programs::tosa
