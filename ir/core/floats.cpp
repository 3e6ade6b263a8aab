// The operators of arith and math from floats to floats of the same type.

#include <array>
#include <cmath>

#include "ir/core/fast_math.h"

namespace tensorcheck::core {
namespace {

using B = BinaryFunction;
using U = UnaryFunction;

/// `afn` names no error, so it gets what OpenCL's "ULP Values for Math Instructions with Unsafe
/// Math Optimizations" has: 8,192 ulp of f32 at most, 2^-11 for a sinusoid and 2^-21 for a
/// logarithm.
constexpr double afn_error = 0x1p-10;

template <B Function>
Results sum(const Emitter& emit) {
  GraphBuilder& builder = emit.builder;
  ValueId total = ieee_step(emit, Binary{Function}, emit.operands, {}, FastMathFlags::reassoc);
  // A fused product does not overflow by itself.
  for (const unsigned k : {0U, 1U}) {
    mlir::Operation* const product = contractible(emit, k, "arith.mulf");
    if (product == nullptr) continue;
    Results terms = joined(emit.values(product->getOperands()), {emit.operands[1 - k]});
    ValueId& subtracted = terms[k == 0 ? 2 : 0];
    if (Function == B::sub) subtracted = builder.apply(Unary{U::negate}, {subtracted});
    total = builder.apply(Either{}, {total, ieee_step(emit, FusedMultiplyAdd{}, terms)});
  }
  return {total};
}

Results product(const Emitter& emit) {
  return {ieee_step(emit, Binary{B::mul}, emit.operands, {},
                    FastMathFlags::reassoc | FastMathFlags::contract)};
}

Results quotient(const Emitter& emit) {
  GraphBuilder& builder = emit.builder;
  const ValueId direct = ieee_step(emit, Binary{B::div}, emit.operands, {},
                                   FastMathFlags::reassoc | FastMathFlags::afn);
  if (!has_flag(emit.op, FastMathFlags::arcp)) return {direct};
  const ValueId inverse =
      builder.apply(Binary{B::div}, {builder.integer(emit.dtype(), 1), emit.operands[1]});
  if (has_flag(emit.op, FastMathFlags::afn)) builder.last_node().slack = {.relative = afn_error};
  return {builder.apply(Either{},
                        {direct, builder.apply(Binary{B::mul}, {emit.operands[0], inverse})})};
}

Results remainder_of(const Emitter& emit) { return {ieee_step(emit, Remainder{}, emit.operands)}; }

Results fused(const Emitter& emit) {
  return {ieee_step(emit, FusedMultiplyAdd{}, emit.operands, {}, FastMathFlags::reassoc)};
}

template <B Function>
Results extreme(const Emitter& emit) {
  return {ieee_step(emit, Binary{Function}, emit.operands)};
}

/// Of two zeros it gives either.
template <B Function>
Results extreme_number(const Emitter& emit) {
  const ValueId value = emit.builder.apply(Binary{Function, NanMode::ignore}, emit.operands);
  emit.builder.last_node().liberties = may_ignore_zero_sign;
  return {value};
}

template <U Function>
Results exact_function(const Emitter& emit) {
  return {ieee_step(emit, Unary{Function}, emit.operands)};
}

Results sign_copy(const Emitter& emit) { return {emit.builder.apply(CopySign{}, emit.operands)}; }

ValueId library_step(const Emitter& emit, Operator step, const Results& operands,
                     double absolute = 0) {
  const ValueId value = emit.builder.apply(std::move(step), operands);
  if (has_flag(emit.op, FastMathFlags::afn))
    emit.builder.last_node().slack = {.absolute = absolute, .relative = afn_error};
  return value;
}

template <U Function>
Results elementary(const Emitter& emit) {
  const bool logarithm = Function == U::log || Function == U::log2 || Function == U::log10;
  const double absolute = Function == U::sin || Function == U::cos ? 0x1p-11
                          : logarithm                              ? 0x1p-21
                                                                   : 0;
  return {library_step(emit, Unary{Function}, emit.operands, absolute)};
}

template <B Function>
Results elementary_of_two(const Emitter& emit) {
  return {library_step(emit, Binary{Function}, emit.operands)};
}

Results root(const Emitter& emit) {
  if (has_flag(emit.op, FastMathFlags::afn)) return elementary<U::sqrt>(emit);
  return {ieee_step(emit, Unary{U::sqrt}, emit.operands, {}, FastMathFlags::reassoc)};
}

Results sine_and_cosine(const Emitter& emit) {
  return joined(elementary<U::sin>(emit), elementary<U::cos>(emit));
}

Results tangent(const Emitter& emit) {
  return {emit.builder.apply(Binary{B::div}, sine_and_cosine(emit))};
}

/// It may be n multiplications in any order, which err as one rounding of the base does.
Results integer_power(const Emitter& emit) {
  GraphBuilder& builder = emit.builder;
  const DType type = emit.dtype();
  const ValueId size = builder.apply(Unary{U::abs}, {emit.operands[0]});
  builder.last_node().slack = {.relative = float_format(type).unit_roundoff};
  const int bits = bits_of(emit.op->getOperand(1).getType());
  const ValueId n = emit.word({WordFunction::resize_signed, bits, index_bits}, {emit.operands[1]});
  const ValueId exponent = builder.cast(n, type);
  const ValueId direct = library_step(emit, Binary{B::pow}, {size, exponent});
  // A negative power may be the reciprocal of a product that has left the range.
  const ValueId inverse = builder.apply(
      Binary{B::div},
      {builder.integer(type, 1),
       library_step(emit, Binary{B::pow}, {size, builder.apply(Unary{U::abs}, {exponent})})});
  const ValueId negative = emit.word(WordFunction::lt_signed, index_bits, {n, emit.index(0)});
  const ValueId power = builder.apply(Either{}, {direct, emit.select(negative, inverse, direct)});
  const ValueId odd = emit.word({WordFunction::resize_signed, index_bits, 1}, {n});
  return {emit.select(odd, builder.apply(CopySign{}, {power, emit.operands[0]}), power)};
}

constexpr auto float_table = std::to_array<Rule>({
    {"arith.addf", flagged<sum<B::add>>, each},
    {"arith.divf", flagged<quotient>, each},
    {"arith.maximumf", flagged<extreme<B::max>>, each},
    {"arith.maxnumf", flagged<extreme_number<B::max>>, each},
    {"arith.minimumf", flagged<extreme<B::min>>, each},
    {"arith.minnumf", flagged<extreme_number<B::min>>, each},
    {"arith.mulf", flagged<product>, each},
    {"arith.negf", flagged<exact_function<U::negate>>, each},
    {"arith.remf", flagged<remainder_of>, each},
    {"arith.subf", flagged<sum<B::sub>>, each},
    {"math.absf", flagged<exact_function<U::abs>>, each},
    {"math.acos", flagged<elementary<U::acos>>, each},
    {"math.acosh", flagged<elementary<U::acosh>>, each},
    {"math.asin", flagged<elementary<U::asin>>, each},
    {"math.asinh", flagged<elementary<U::asinh>>, each},
    {"math.atan", flagged<elementary<U::atan>>, each},
    {"math.atan2", flagged<elementary_of_two<B::atan2>>, each},
    {"math.atanh", flagged<elementary<U::atanh>>, each},
    {"math.cbrt", flagged<elementary<U::cbrt>>, each},
    {"math.ceil", flagged<exact_function<U::ceil>>, each},
    {"math.copysign", flagged<sign_copy>, each},
    {"math.cos", flagged<elementary<U::cos>>, each},
    {"math.cosh", flagged<elementary<U::cosh>>, each},
    {"math.erf", flagged<elementary<U::erf>>, each},
    {"math.erfc", flagged<elementary<U::erfc>>, each},
    {"math.exp", flagged<elementary<U::exp>>, each},
    {"math.exp2", flagged<elementary<U::exp2>>, each},
    {"math.expm1", flagged<elementary<U::expm1>>, each},
    {"math.floor", flagged<exact_function<U::floor>>, each},
    {"math.fma", flagged<fused>, each},
    {"math.fpowi", flagged<integer_power>, each},
    {"math.log", flagged<elementary<U::log>>, each},
    {"math.log10", flagged<elementary<U::log10>>, each},
    {"math.log1p", flagged<elementary<U::log1p>>, each},
    {"math.log2", flagged<elementary<U::log2>>, each},
    {"math.powf", flagged<elementary_of_two<B::pow>>, each},
    {"math.round", flagged<exact_function<U::round_away>>, each},
    {"math.roundeven", flagged<exact_function<U::round>>, each},
    {"math.rsqrt", flagged<elementary<U::rsqrt>>, each},
    {"math.sin", flagged<elementary<U::sin>>, each},
    {"math.sincos", flagged<sine_and_cosine>, each},
    {"math.sinh", flagged<elementary<U::sinh>>, each},
    {"math.sqrt", flagged<root>, each},
    {"math.tan", flagged<tangent>, each},
    {"math.tanh", flagged<elementary<U::tanh>>, each},
    {"math.trunc", flagged<exact_function<U::trunc>>, each},
});

}  // namespace

std::span<const Rule> float_rules() { return float_table; }

}  // namespace tensorcheck::core
