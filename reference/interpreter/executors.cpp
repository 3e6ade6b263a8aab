#include "reference/interpreter/executors.h"

#include <algorithm>
#include <cstring>

#include "reference/interpreter/stepwise.h"
#include "reference/kernels/graph_kernels.h"

namespace tensorcheck {
namespace {

/// Copies bytes, which is quicker than the way through bounds and keeps the payload of a NaN.
Tensor moved(const Operator& op, const std::vector<const Tensor*>& in, const TensorType& type) {
  Tensor y(type);
  const std::size_t size = byte_size(type.dtype);
  std::byte* next = y.bytes().data();
  for (const Int offset : source_offsets(op, in[0]->shape(), type.shape)) {
    std::memcpy(next, offset < 0 ? in[1]->bytes().data() : &in[0]->bytes()[offset * size], size);
    next += size;
  }
  return y;
}

std::vector<BoundTensor> bounds_of(const Operator& op, const std::vector<const Tensor*>& operands,
                                   DType result_type, const Numerics& numerics) {
  std::vector<BoundTensor> bounds;
  bounds.reserve(operands.size());
  Operands pointers;
  for (const Tensor* operand : operands) pointers.push_back(&bounds.emplace_back(*operand));
  return evaluate(op, pointers, result_type, numerics);
}

std::string line(const std::string& place, const std::map<std::string, Int>& tally) {
  std::string text;
  for (const auto& [op, count] : tally) {
    text += (text.empty() ? "" : ", ") + op + " x" + std::to_string(count);
  }
  return "ran on " + place + ": " + (text.empty() ? "nothing" : text) + "\n";
}

}  // namespace

std::vector<Tensor> ReferenceExecutor::execute(const Operator& op,
                                               const std::vector<const Tensor*>& operands,
                                               const std::vector<TensorType>& results) {
  const DType type = results[0].dtype;
  std::vector<Tensor> tensors;
  if (is_movement(op) && kernel_if<Concat>(op) == nullptr && operands.front()->dtype() == type &&
      operands.back()->dtype() == type) {
    tensors.push_back(moved(op, operands, results[0]));
    return tensors;
  }
  if (auto sum = stepwise_ ? stepwise_sum(op, operands, results[0]) : std::nullopt) {
    tensors.push_back(*std::move(sum));
    return tensors;
  }
  for (const BoundTensor& result : bounds_of(op, operands, type, numerics_)) {
    const Int count = std::ranges::count(result.elements, true, &Bound::unpredictable);
    if (count > 0) unpredictable_[operator_name(op)] += count;
    tensors.push_back(result.values());
  }
  return tensors;
}

std::vector<Tensor> FallbackExecutor::execute(const Operator& op,
                                              const std::vector<const Tensor*>& operands,
                                              const std::vector<TensorType>& results) {
  try {
    std::vector<Tensor> tensors =
        (backend_ ? *backend_ : reference_).execute(op, operands, results);
    ++accepted_[operator_name(op)];
    return tensors;
  } catch (const Unsupported& reason) {
    if (!backend_) throw;
    std::vector<Tensor> tensors = reference_.execute(op, operands, results);
    ++declined_[reason.what()][operator_name(op)];
    return tensors;
  }
}

std::vector<Tensor> CheckedExecutor::execute(const Operator& op,
                                             const std::vector<const Tensor*>& operands,
                                             const std::vector<TensorType>& results) {
  // What every backend promises.
  constexpr Numerics numerics{.subnormals = Subnormals::unspecified, .non_finite = false};
  std::vector<Tensor> tensors = backend_->execute(op, operands, results);
  ++calls_;
  const DType type = results[0].dtype;
  const std::vector<BoundTensor> bounds = bounds_of(op, operands, type, numerics);
  for (std::size_t k = 0; k < bounds.size(); ++k) {
    for (Int i = 0; i < bounds[k].size(); ++i) {
      if (accepts(bounds[k][i], tensors.at(k), i)) continue;
      failures_.push_back("call " + std::to_string(calls_) + ", " + operator_name(op) + " to " +
                          to_string(results[k]) + ": element " + std::to_string(i) + " is " +
                          tensors[k].text_at(i) + ", expected " + value_text(bounds[k][i], type) +
                          ", bound " + allowed_text(bounds[k][i], type));
      return tensors;
    }
  }
  return tensors;
}

std::string FallbackExecutor::summary() const {
  std::string text = line(name(), accepted_);
  for (const auto& [reason, tally] : declined_) text += line("reference (" + reason + ")", tally);
  return text;
}

}  // namespace tensorcheck
