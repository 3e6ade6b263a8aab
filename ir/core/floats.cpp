// The operators of arith and math that take or give floats.

#include <mlir/Dialect/Arith/IR/Arith.h>

#include <array>
#include <cmath>

#include "ir/constants.h"
#include "ir/core/emitter.h"

namespace tensorcheck::core {
namespace {

using B = BinaryFunction;
using U = UnaryFunction;
using mlir::arith::FastMathFlags;

/// `afn` names no error, so it gets what OpenCL's "ULP Values for Math Instructions with Unsafe
/// Math Optimizations" has: 8,192 ulp of f32 at most, 2^-11 for a sinusoid and 2^-21 for a
/// logarithm.
constexpr double afn_error = 0x1p-10;

bool has_flag(mlir::Operation* op, FastMathFlags flag) {
  auto flagged = mlir::dyn_cast_if_present<mlir::arith::ArithFastMathInterface>(op);
  const auto flags = flagged ? flagged.getFastMathFlagsAttr() : nullptr;
  return flags && bitEnumContainsAny(flags.getValue(), flag);
}

/// A step that IEEE 754 fixes, unless one of the `loosening` flags is set.
ValueId ieee_step(const Emitter& emit, Operator step, Results operands,
                  std::optional<DType> result = {}, FastMathFlags loosening = FastMathFlags::none) {
  const ValueId value = emit.builder.apply(std::move(step), std::move(operands), result);
  emit.builder.last_node().ieee =
      !has_flag(emit.op, loosening) && !is_storage_only(emit.builder.dtype(value));
  return value;
}

/// Nothing computes in 8 bits. f32 has over twice their digits, so rounding twice does no harm.
ValueId widened(const Emitter& emit, ValueId x) {
  return is_storage_only(emit.builder.dtype(x)) ? ieee_step(emit, Cast{}, {x}, DType::f32) : x;
}

/// Lowers an operation between what its flags assume of its operands and of its results.
template <Results (*Lower)(const Emitter&)>
Results flagged(const Emitter& given) {
  Emitter emit = given;
  for (ValueId& operand : emit.operands) operand = assumed(emit, emit.op, widened(emit, operand));
  for (DeclaredType& type : emit.results) {
    if (is_storage_only(type.dtype) && given.name != "arith.truncf") type.dtype = DType::f32;
  }
  std::vector<Node>& nodes = emit.builder.graph().body.nodes;
  const std::size_t first = nodes.size();
  Results results = Lower(emit);
  for (Node& node : std::span(nodes).subspan(first)) node.liberties |= liberties_of(emit.op);
  for (std::size_t k = 0; k < results.size(); ++k)
    results[k] = assumed(emit, emit.op, emit.builder.cast(results[k], given.results[k].dtype));
  return results;
}

/// The operation `name` that gives operand `k`, if the two may be contracted. Else null.
mlir::Operation* contractible(const Emitter& emit, unsigned k, std::string_view name) {
  mlir::Operation* const producer = emit.op->getOperand(k).getDefiningOp();
  const bool both =
      has_flag(emit.op, FastMathFlags::contract) && has_flag(producer, FastMathFlags::contract);
  if (!both || name_of(producer) != name) return nullptr;
  return small_float_of(producer->getOperand(0).getType()) ? nullptr : producer;
}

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

template <class Step>
Results fixed(const Emitter& emit) {
  return {ieee_step(emit, Step{}, emit.operands, emit.result_type())};
}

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

ValueId holds(const Emitter& emit, B relation, ValueId a, ValueId b) {
  return emit.builder.apply(Binary{relation}, {a, b}, DType::boolean);
}

ValueId size_is(const Emitter& emit, B relation, ValueId x, double limit) {
  GraphBuilder& builder = emit.builder;
  return holds(emit, relation, builder.apply(Unary{U::abs}, {x}),
               builder.constant(Tensor({builder.dtype(x), {}}, {limit})));
}

/// x == x would be in doubt for any x that is not known exactly.
ValueId is_number(const Emitter& emit, ValueId x) { return size_is(emit, B::ge, x, 0); }

ValueId both(const Emitter& emit, ValueId a, ValueId b) {
  return emit.word(WordFunction::bitwise_and, 1, {a, b});
}

ValueId float_comparison(const Emitter& emit, mlir::arith::CmpFPredicate predicate) {
  using enum mlir::arith::CmpFPredicate;
  const ValueId a = emit.operands[0];
  const ValueId b = emit.operands[1];
  const auto ordered = [&] { return both(emit, is_number(emit, a), is_number(emit, b)); };
  switch (predicate) {
    case AlwaysFalse: return both(emit, ordered(), emit.builder.integer(DType::boolean, 0));
    case OEQ: return a == b ? ordered() : holds(emit, B::eq, a, b);
    case OGT: return holds(emit, B::gt, a, b);
    case OGE: return holds(emit, B::ge, a, b);
    case OLT: return holds(emit, B::lt, a, b);
    case OLE: return holds(emit, B::le, a, b);
    case ONE: return both(emit, ordered(), float_comparison(emit, UNE));
    case ORD: return ordered();
    // Each of the others fails just where an ordered one holds.
    case UEQ: return emit.negation(float_comparison(emit, ONE));
    case UGT: return emit.negation(float_comparison(emit, OLE));
    case UGE: return emit.negation(float_comparison(emit, OLT));
    case ULT: return emit.negation(float_comparison(emit, OGE));
    case ULE: return emit.negation(float_comparison(emit, OGT));
    case UNE: return emit.negation(float_comparison(emit, OEQ));
    case UNO: return emit.negation(ordered());
    default: return emit.negation(float_comparison(emit, AlwaysFalse));
  }
}

Results compare_floats(const Emitter& emit) {
  return {float_comparison(emit, mlir::cast<mlir::arith::CmpFOp>(emit.op).getPredicate())};
}

Results is_nan(const Emitter& emit) { return {emit.negation(is_number(emit, emit.operands[0]))}; }

template <B Relation>
Results against_largest(const Emitter& emit) {
  return {size_is(emit, Relation, emit.operands[0], float_format(emit.dtype()).max_finite)};
}

Results is_normal(const Emitter& emit) {
  const DType type = to_declared(emit.op->getOperand(0).getType()).dtype;
  return {both(emit, against_largest<B::le>(emit)[0],
               size_is(emit, B::ge, emit.operands[0], float_format(type).min_normal))};
}

Results extension(const Emitter& emit) {
  const ValueId wide = fixed<Cast>(emit)[0];
  mlir::Operation* const narrowing = contractible(emit, 0, "arith.truncf");
  if (narrowing == nullptr) return {wide};
  const ValueId whole = emit.value(narrowing->getOperand(0));
  return {emit.builder.apply(Either{}, {wide, emit.builder.cast(whole, emit.result_type())})};
}

Results narrowing(const Emitter& emit) {
  using enum mlir::arith::RoundingMode;
  const auto mode =
      mlir::cast<mlir::arith::TruncFOp>(emit.op).getRoundingmode().value_or(to_nearest_even);
  if (mode == to_nearest_even) return fixed<Cast>(emit);
  if (is_storage_only(emit.result_type())) throw Unsupported("it rounds to 8 bits in another way");
  const DirectedCast cast{mode == downward      ? RoundingDirection::down
                          : mode == upward      ? RoundingDirection::up
                          : mode == toward_zero ? RoundingDirection::toward_zero
                                                : RoundingDirection::nearest_away};
  return {emit.builder.apply(cast, emit.operands, emit.result_type())};
}

/// Past 2^53, its last 11 bits become one. f64 then holds it, and a narrower type rounds it as it
/// would the whole, since this is rounding to odd.
ValueId within_f64(const Emitter& emit, ValueId x, bool is_signed) {
  using enum WordFunction;
  constexpr Int last = 0x7FF;
  const ValueId carry =
      emit.on_indices(add, emit.on_indices(bitwise_and, x, emit.index(last)), emit.index(last));
  const ValueId odd =
      emit.on_indices(bitwise_and, emit.on_indices(bitwise_or, x, carry), emit.index(~last));
  const ValueId least = emit.index(is_signed ? -(Int{1} << 53) : -1);
  return emit.select(both(emit, emit.on_indices(lt_signed, least, x),
                          emit.on_indices(lt_signed, x, emit.index(Int{1} << 53))),
                     x, odd);
}

template <bool Signed>
Results from_integer(const Emitter& emit) {
  const int bits = bits_of(emit.op->getOperand(0).getType());
  ValueId x = emit.operands[0];
  if (bits < index_bits && (Signed ? bits == 1 : bits > 1)) {
    x = emit.word(
        {Signed ? WordFunction::resize_signed : WordFunction::resize_unsigned, bits, index_bits},
        {x});
  }
  if (bits > 53 && emit.result_type() != DType::f64) x = within_f64(emit, x, Signed);
  if (!Signed && bits == index_bits) x = emit.builder.cast(x, DType::u64);
  return {ieee_step(emit, Cast{}, {x}, emit.result_type())};
}

/// What does not fit is poison, as in LLVM.
template <bool Signed>
Results to_integer(const Emitter& emit) {
  GraphBuilder& builder = emit.builder;
  const DType wide = Signed ? DType::s64 : DType::u64;
  const ValueId whole =
      builder.cast(builder.apply(Truncate{wide}, {widened(emit, emit.operands[0])}), wide);
  return {
      emit.word({.function = Signed ? WordFunction::resize_signed : WordFunction::resize_unsigned,
                 .bits = index_bits,
                 .result_bits = bits_of(emit.op->getResult(0).getType()),
                 .no_signed_wrap = Signed,
                 .no_unsigned_wrap = !Signed},
                {whole})};
}

constexpr auto float_table = std::to_array<Rule>({
    {"arith.addf", flagged<sum<B::add>>, each},
    {"arith.cmpf", flagged<compare_floats>, each},
    {"arith.divf", flagged<quotient>, each},
    {"arith.extf", flagged<extension>, each},
    {"arith.fptosi", to_integer<true>, each},
    {"arith.fptoui", to_integer<false>, each},
    {"arith.maximumf", flagged<extreme<B::max>>, each},
    {"arith.maxnumf", flagged<extreme_number<B::max>>, each},
    {"arith.minimumf", flagged<extreme<B::min>>, each},
    {"arith.minnumf", flagged<extreme_number<B::min>>, each},
    {"arith.mulf", flagged<product>, each},
    {"arith.negf", flagged<exact_function<U::negate>>, each},
    {"arith.remf", flagged<fixed<Remainder>>, each},
    {"arith.sitofp", from_integer<true>, each},
    {"arith.subf", flagged<sum<B::sub>>, each},
    {"arith.truncf", flagged<narrowing>, each},
    {"arith.uitofp", from_integer<false>, each},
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
    {"math.isfinite", flagged<against_largest<B::le>>, each},
    {"math.isinf", flagged<against_largest<B::gt>>, each},
    {"math.isnan", flagged<is_nan>, each},
    {"math.isnormal", flagged<is_normal>, each},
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

Assumed assumption_of(mlir::Operation* op) {
  return {has_flag(op, FastMathFlags::nnan), has_flag(op, FastMathFlags::ninf),
          has_flag(op, FastMathFlags::nsz)};
}

ValueId assumed(const Emitter& emit, mlir::Operation* op, ValueId x) {
  const Assumed assumption = assumption_of(op);
  if (assumption == Assumed() || !is_float(emit.builder.dtype(x))) return x;
  return emit.builder.apply(assumption, {x});
}

std::uint8_t liberties_of(mlir::Operation* op) {
  const auto if_set = [&](FastMathFlags flag, Liberties liberty) {
    return has_flag(op, flag) ? liberty : 0;
  };
  return if_set(FastMathFlags::reassoc, may_reassociate) |
         if_set(FastMathFlags::contract, may_contract) |
         if_set(FastMathFlags::arcp, may_take_reciprocal) |
         if_set(FastMathFlags::afn, may_approximate) |
         if_set(FastMathFlags::nsz, may_ignore_zero_sign);
}

}  // namespace tensorcheck::core
