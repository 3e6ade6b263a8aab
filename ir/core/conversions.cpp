// The operators of arith and math between floats and another type, truth values included.

#include <array>

#include "ir/core/fast_math.h"

namespace tensorcheck::core {
namespace {

using B = BinaryFunction;

ValueId holds(const Emitter& emit, B relation, ValueId a, ValueId b) {
  return emit.builder.apply(Binary{relation}, {a, b}, DType::boolean);
}

ValueId size_is(const Emitter& emit, B relation, ValueId x, double limit) {
  GraphBuilder& builder = emit.builder;
  return holds(emit, relation, builder.apply(Unary{UnaryFunction::abs}, {x}),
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

Results nearest(const Emitter& emit) {
  return {ieee_step(emit, Cast{}, emit.operands, emit.result_type())};
}

Results extension(const Emitter& emit) {
  const ValueId wide = nearest(emit)[0];
  mlir::Operation* const narrowing = contractible(emit, 0, "arith.truncf");
  if (narrowing == nullptr) return {wide};
  const ValueId whole = emit.value(narrowing->getOperand(0));
  return {emit.builder.apply(Either{}, {wide, emit.builder.cast(whole, emit.result_type())})};
}

Results narrowing(const Emitter& emit) {
  using enum mlir::arith::RoundingMode;
  const auto mode =
      mlir::cast<mlir::arith::TruncFOp>(emit.op).getRoundingmode().value_or(to_nearest_even);
  if (mode == to_nearest_even) return nearest(emit);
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

constexpr auto conversion_table = std::to_array<Rule>({
    {"arith.cmpf", flagged<compare_floats>, each},
    {"arith.extf", flagged<extension>, each},
    {"arith.fptosi", to_integer<true>, each},
    {"arith.fptoui", to_integer<false>, each},
    {"arith.sitofp", from_integer<true>, each},
    {"arith.truncf", flagged<narrowing>, each},
    {"arith.uitofp", from_integer<false>, each},
    {"math.isfinite", flagged<against_largest<B::le>>, each},
    {"math.isinf", flagged<against_largest<B::gt>>, each},
    {"math.isnan", flagged<is_nan>, each},
    {"math.isnormal", flagged<is_normal>, each},
});

}  // namespace

std::span<const Rule> conversion_rules() { return conversion_table; }

}  // namespace tensorcheck::core
