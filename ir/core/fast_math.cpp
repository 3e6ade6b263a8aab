#include "ir/core/fast_math.h"

#include "ir/constants.h"

namespace tensorcheck::core {

bool has_flag(mlir::Operation* op, FastMathFlags flag) {
  auto flagged = mlir::dyn_cast_if_present<mlir::arith::ArithFastMathInterface>(op);
  const auto flags = flagged ? flagged.getFastMathFlagsAttr() : nullptr;
  return flags && bitEnumContainsAny(flags.getValue(), flag);
}

ValueId ieee_step(const Emitter& emit, Operator step, Results operands, std::optional<DType> result,
                  FastMathFlags loosening) {
  const ValueId value = emit.builder.apply(std::move(step), std::move(operands), result);
  emit.builder.last_node().ieee =
      !has_flag(emit.op, loosening) && !is_storage_only(emit.builder.dtype(value));
  return value;
}

ValueId widened(const Emitter& emit, ValueId x) {
  return is_storage_only(emit.builder.dtype(x)) ? ieee_step(emit, Cast{}, {x}, DType::f32) : x;
}

Results between_assumptions(const Emitter& given, Results (*lower)(const Emitter&)) {
  Emitter emit = given;
  for (ValueId& operand : emit.operands) operand = assumed(emit, emit.op, widened(emit, operand));
  for (DeclaredType& type : emit.results) {
    if (is_storage_only(type.dtype) && given.name != "arith.truncf") type.dtype = DType::f32;
  }
  std::vector<Node>& nodes = emit.builder.graph().body.nodes;
  const std::size_t first = nodes.size();
  Results results = lower(emit);
  for (Node& node : std::span(nodes).subspan(first)) node.liberties |= liberties_of(emit.op);
  for (std::size_t k = 0; k < results.size(); ++k)
    results[k] = assumed(emit, emit.op, emit.builder.cast(results[k], given.results[k].dtype));
  return results;
}

mlir::Operation* contractible(const Emitter& emit, unsigned k, std::string_view name) {
  mlir::Operation* const producer = emit.op->getOperand(k).getDefiningOp();
  const bool both =
      has_flag(emit.op, FastMathFlags::contract) && has_flag(producer, FastMathFlags::contract);
  if (!both || name_of(producer) != name) return nullptr;
  return small_float_of(producer->getOperand(0).getType()) ? nullptr : producer;
}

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
