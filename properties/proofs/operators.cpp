#include "properties/proofs/operators.h"

#include <utility>

#include "reference/kernels/graph_kernels.h"

namespace tensorcheck::proofs {
namespace {

Elements moved(const Operator& op, const Application& at) {
  if (at.operands.size() > 1) at.require_own_type(1);
  Elements y;
  for (const Int offset : source_offsets(op, at[0].shape(), at.shape))
    y.push_back(offset < 0 ? at[1][0] : at[0][offset]);
  return y;
}

}  // namespace

Elements Application::broadcast(std::size_t k) const {
  Elements stretched;
  for (const Int offset : broadcast_offsets(operands[k]->shape(), shape))
    stretched.push_back((*operands[k])[offset]);
  return stretched;
}

void Application::require_own_type(std::size_t k) const {
  if (operands[k]->dtype() != type) throw NotEncoded("an operand of another type than its result");
}

Elements encode(const Concat& op, Application& at) {
  const Int blocks = element_count(dims(at.shape, 0, op.axis));
  Elements y;
  for (Int block = 0; block < blocks; ++block) {
    for (const SymbolicTensor* x : at.operands) {
      const Int length = x->size() / blocks;
      for (Int i = 0; i < length; ++i)
        y.push_back(converted((*x)[block * length + i], x->dtype(), at.type));
    }
  }
  return y;
}

SymbolicTensor encode(const Node& node, const TensorType& result,
                      std::vector<const SymbolicTensor*> operands, bool wraps, Term& open) {
  const Operator& op = *node.op();
  const bool copies = is_movement(op) && kernel_if<Concat>(op) == nullptr;
  const bool compares = kernel_if<Binary>(op) != nullptr && result.dtype == DType::boolean;
  const DType own = operands.at(0)->dtype();
  const DType type = copies ? own : node.accumulator.value_or(compares ? own : result.dtype);
  if (is_float(type) || is_float(result.dtype) || node.slack || node.results.size() != 1)
    throw NotEncoded(operator_name(op) + " is not exact");
  if (element_count(result.shape) == 0) return {result};
  Application at{*open.terms, std::move(operands), type, result.shape, wraps};
  const auto computed = [&](const auto& kind) -> Elements {
    if constexpr (requires { encode(kind, at); }) return encode(kind, at);
    throw NotEncoded(operator_name(op));
  };
  SymbolicTensor y{result, copies ? moved(op, at) : visit_operator(computed, op)};
  for (Element& element : y.elements) element = converted(element, type, result.dtype);
  open |= at.open;
  return y;
}

}  // namespace tensorcheck::proofs
