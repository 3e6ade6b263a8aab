#include "ir/paddle/tracer.h"

#include "reference/tensor/limits.h"

namespace tensorcheck {

Buffer Tracer::argument(const TensorType& type) {
  return stand_in(graph().body.arguments.emplace_back(builder_.declare(type)));
}

std::vector<Buffer> Tracer::apply(const PaddleOperator& entry, mlir::Operation* op,
                                  const std::vector<Buffer>& operands) {
  std::vector<Handle> handles;
  handles.reserve(operands.size());
  for (const Buffer& operand : operands) handles.push_back(value_of(operand));
  std::vector<Buffer> results;
  for (const Handle result : entry.translate(op, *this, handles))
    results.push_back(stand_in(result));
  return results;
}

Emitter::Handle Tracer::emit(const Operator& op, const std::vector<Handle>& operands) {
  return builder_.apply(op, {operands.begin(), operands.end()});
}

Buffer Tracer::stand_in(ValueId value) {
  const TensorType& type = graph().types[value];
  if (element_count(type.shape) > program_element_limit()) {
    throw LimitError(to_string(type) + " is " +
                     past_limit(Limit::elements, program_element_limit()));
  }
  Buffer buffer = std::make_shared<Tensor>(type);
  values_[buffer] = value;
  return buffer;
}

ValueId Tracer::value_of(const Buffer& buffer) {
  const auto found = values_.find(buffer);
  return found != values_.end() ? found->second : values_[buffer] = builder_.constant(*buffer);
}

}  // namespace tensorcheck
