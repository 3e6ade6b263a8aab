// The operators of arith, index and math on integers, and those that only choose or retype.

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Index/IR/IndexOps.h>
#include <mlir/IR/TypeUtilities.h>

#include <array>

#include "ir/core/emitter.h"

namespace tensorcheck::core {
namespace {

using W = WordFunction;

int operand_bits(const Emitter& emit) { return bits_of(emit.op->getOperand(0).getType()); }

ValueId with_flags(const Emitter& emit, W function) {
  WordOperation operation{function, operand_bits(emit), bits_of(emit.op->getResult(0).getType())};
  if (auto flags = mlir::dyn_cast<mlir::arith::ArithIntegerOverflowFlagsInterface>(emit.op)) {
    operation.no_signed_wrap = flags.hasNoSignedWrap();
    operation.no_unsigned_wrap = flags.hasNoUnsignedWrap();
  }
  operation.exact = attribute(emit.op, "isExact") != nullptr;
  return emit.word(operation, emit.operands);
}

template <W Function>
Results on_words(const Emitter& emit) {
  return {with_flags(emit, Function)};
}

/// A signed remainder is undefined where its quotient is, like LLVM's srem that it is lowered to.
template <W Function, bool Signed>
Results division(const Emitter& emit) {
  const int bits = operand_bits(emit);
  const auto differs = [&](std::size_t operand, WideInt number) {
    return emit.word(W::ne, bits,
                     {emit.operands[operand], emit.builder.integer(emit.dtype(), number)});
  };
  ValueId defined = differs(1, 0);
  if (Signed)
    defined = emit.select(differs(1, -1), defined, differs(0, -(WideInt{1} << (bits - 1))));
  emit.presume(defined, "it divides by zero, or overflows");
  return {with_flags(emit, Function)};
}

Results sum_with_carry(const Emitter& emit) {
  const ValueId sum = with_flags(emit, W::add);
  return {sum, emit.word(W::lt_unsigned, operand_bits(emit), {sum, emit.operands[0]})};
}

template <W High>
Results whole_product(const Emitter& emit) {
  return {with_flags(emit, W::mul), with_flags(emit, High)};
}

/// arith and index number their predicates alike: eq, ne, then lt, le, gt, ge with a sign and
/// without.
Results integer_comparison(const Emitter& emit, std::size_t predicate) {
  constexpr std::array functions{W::eq,          W::ne,         W::lt_signed,   W::le_signed,
                                 W::lt_signed,   W::le_signed,  W::lt_unsigned, W::le_unsigned,
                                 W::lt_unsigned, W::le_unsigned};
  const std::size_t swapped = predicate >= 4 && predicate % 4 < 2 ? 1 : 0;
  return {emit.word(functions.at(predicate), operand_bits(emit),
                    {emit.operands[swapped], emit.operands[1 - swapped]})};
}

Results compare_integers(const Emitter& emit) {
  return integer_comparison(emit, emit.integer("predicate"));
}

Results compare_indices(const Emitter& emit) {
  return integer_comparison(
      emit, static_cast<std::size_t>(mlir::cast<mlir::index::CmpOp>(emit.op).getPred()));
}

/// index.casts and index.castu also take and give types that have a sign of their own.
template <W Resize>
Results index_cast(const Emitter& emit) {
  return {emit.builder.cast(with_flags(emit, Resize), emit.result_type())};
}

Results index_size(const Emitter& emit) { return {emit.index(index_bits)}; }

Results choice(const Emitter& emit) {
  if (!emit.nesting().points && !emit.known(emit.operands[0])) {
    const bool shaped = mlir::isa<mlir::ShapedType>(emit.op->getOperand(0).getType());
    require(!shaped || (emit.shape(0) == emit.shape(1) && emit.shape(0) == emit.shape(2)),
            "the shapes of its operands differ");
    if (emit.shape(1) != emit.shape(2)) throw Unsupported("its choices differ in shape");
  }
  return {emit.select(emit.operands[0], emit.operands[1], emit.operands[2])};
}

Results same_bits(const Emitter& emit) {
  GraphBuilder& builder = emit.builder;
  ValueId x = emit.operands[0];
  const DType to = emit.result_type();
  if (emit.dtype() == to) return {x};
  const DType word = word_type(bit_width(to));
  if (is_float(emit.dtype())) x = builder.apply(Reinterpret{emit.dtype()}, {x}, word);
  return {is_float(to) ? builder.apply(Reinterpret{to}, {builder.cast(x, word)}, to)
                       : builder.cast(x, to)};
}

/// What a lowering leaves where only the sign of an integer type or a quantization changes.
Results unrealized_cast(const Emitter& emit) {
  if (emit.operands.size() == 1 && emit.results.size() == 1) {
    const DeclaredType from = to_declared(emit.op->getOperand(0).getType());
    const DeclaredType& to = emit.results[0];
    const bool words = !is_float(from.dtype) && !is_float(to.dtype);
    if (from.narrow_bits == to.narrow_bits &&
        (emit.nesting().points || to.admits({to.dtype, emit.shape()})) &&
        (words ? bit_width(from.dtype) == bit_width(to.dtype) : from.dtype == to.dtype))
      return same_bits(emit);
  }
  throw Unsupported("it has no meaning between these types");
}

/// What TOSA's lowerings leave of a rescale or a shifted product. Unlike the specification's helper
/// of that name, it takes any operands, and computes in 64 bits.
Results scaled(const Emitter& emit) {
  emit.require_counts(3, 3);
  const auto are_words = [](mlir::TypeRange types) {
    return llvm::all_of(types, [](mlir::Type type) {
      return mlir::getElementTypeOrSelf(type).isSignlessInteger();
    });
  };
  require(are_words(emit.op->getOperandTypes()) && are_words(emit.op->getResultTypes()),
          "it takes and gives signless integers");
  const auto wide = [&](unsigned k, W resize) {
    return emit.word({resize, bits_of(emit.op->getOperand(k).getType()), index_bits},
                     {emit.operands[k]});
  };
  const ValueId x = wide(0, W::resize_signed);
  const ValueId shift = wide(2, W::resize_unsigned);
  const ValueId one = emit.index(1);
  ValueId half =
      emit.on_indices(W::shift_right_unsigned, emit.on_indices(W::shift_left, one, shift), one);
  if (emit.flag("double_round") || word_attribute(emit.op, "rounding_mode") == "DOUBLE_ROUND") {
    const ValueId outward = emit.select(emit.on_indices(W::lt_signed, x, emit.index(0)),
                                        emit.index(-(1 << 30)), emit.index(1 << 30));
    half = emit.select(emit.on_indices(W::lt_signed, emit.index(31), shift),
                       emit.on_indices(W::add, half, outward), half);
  }
  const ValueId sum =
      emit.on_indices(W::add, emit.on_indices(W::mul, x, wide(1, W::resize_signed)), half);
  return {emit.word({W::resize_signed, index_bits, bits_of(emit.op->getResult(0).getType())},
                    {emit.on_indices(W::shift_right_signed, sum, shift)})};
}

Results poison(const Emitter& emit) {
  if (!emit.results[0].is_static()) throw Unsupported("its shape is open");
  return {emit.unspecified({emit.result_type(), *emit.results[0].shape})};
}

constexpr auto integer_table = std::to_array<Rule>({
    {"arith.addi", on_words<W::add>, each},
    {"arith.addui_extended", sum_with_carry, each},
    {"arith.andi", on_words<W::bitwise_and>, each},
    {"arith.bitcast", same_bits, each},
    {"arith.ceildivsi", division<W::ceil_div_signed, true>, each},
    {"arith.ceildivui", division<W::ceil_div_unsigned, false>, each},
    {"arith.cmpi", compare_integers, each},
    {"arith.divsi", division<W::div_signed, true>, each},
    {"arith.divui", division<W::div_unsigned, false>, each},
    {"arith.extsi", on_words<W::resize_signed>, each},
    {"arith.extui", on_words<W::resize_unsigned>, each},
    {"arith.floordivsi", division<W::floor_div_signed, true>, each},
    {"arith.index_cast", on_words<W::resize_signed>, each},
    {"arith.index_castui", on_words<W::resize_unsigned>, each},
    {"arith.maxsi", on_words<W::max_signed>, each},
    {"arith.maxui", on_words<W::max_unsigned>, each},
    {"arith.minsi", on_words<W::min_signed>, each},
    {"arith.minui", on_words<W::min_unsigned>, each},
    {"arith.muli", on_words<W::mul>, each},
    {"arith.mulsi_extended", whole_product<W::mul_high_signed>, each},
    {"arith.mului_extended", whole_product<W::mul_high_unsigned>, each},
    {"arith.ori", on_words<W::bitwise_or>, each},
    {"arith.remsi", division<W::rem_signed, true>, each},
    {"arith.remui", division<W::rem_unsigned, false>, each},
    {"arith.select", choice},
    {"arith.shli", on_words<W::shift_left>, each},
    {"arith.shrsi", on_words<W::shift_right_signed>, each},
    {"arith.shrui", on_words<W::shift_right_unsigned>, each},
    {"arith.subi", on_words<W::sub>, each},
    {"arith.trunci", on_words<W::resize_signed>, each},
    {"arith.xori", on_words<W::bitwise_xor>, each},
    {"builtin.unrealized_conversion_cast", unrealized_cast},
    {"index.add", on_words<W::add>, each},
    {"index.and", on_words<W::bitwise_and>, each},
    {"index.casts", index_cast<W::resize_signed>, each},
    {"index.castu", index_cast<W::resize_unsigned>, each},
    {"index.ceildivs", division<W::ceil_div_signed, true>, each},
    {"index.ceildivu", division<W::ceil_div_unsigned, false>, each},
    {"index.cmp", compare_indices, each},
    {"index.divs", division<W::div_signed, true>, each},
    {"index.divu", division<W::div_unsigned, false>, each},
    {"index.floordivs", division<W::floor_div_signed, true>, each},
    {"index.maxs", on_words<W::max_signed>, each},
    {"index.maxu", on_words<W::max_unsigned>, each},
    {"index.mins", on_words<W::min_signed>, each},
    {"index.minu", on_words<W::min_unsigned>, each},
    {"index.mul", on_words<W::mul>, each},
    {"index.or", on_words<W::bitwise_or>, each},
    {"index.rems", division<W::rem_signed, true>, each},
    {"index.remu", division<W::rem_unsigned, false>, each},
    {"index.shl", on_words<W::shift_left>, each},
    {"index.shrs", on_words<W::shift_right_signed>, each},
    {"index.shru", on_words<W::shift_right_unsigned>, each},
    {"index.sizeof", index_size},
    {"index.sub", on_words<W::sub>, each},
    {"index.xor", on_words<W::bitwise_xor>, each},
    {"math.absi", on_words<W::abs>, each},
    {"math.ctlz", on_words<W::count_leading_zeros>, each},
    {"math.ctpop", on_words<W::count_ones>, each},
    {"math.cttz", on_words<W::count_trailing_zeros>, each},
    {"math.ipowi", on_words<W::power>, each},
    {"tensor.bitcast", same_bits, each},
    {"tosa.apply_scale", scaled, OperatorRole::other},
    {"ub.poison", poison},
});

}  // namespace

std::span<const Rule> integer_rules() { return integer_table; }

}  // namespace tensorcheck::core
