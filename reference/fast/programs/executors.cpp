#include "reference/fast/programs/executors.h"

#include <cstring>
#include <optional>

#include "reference/fast/programs/stored_bounds.h"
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

std::vector<StoredBounds> bounds_of(const Operator& op, const std::vector<const Tensor*>& operands,
                                    DType result_type, const BoundSemantics& semantics) {
  std::vector<StoredBounds> bounds;
  bounds.reserve(operands.size());
  std::vector<const StoredBounds*> pointers;
  pointers.reserve(operands.size());
  for (const Tensor* operand : operands)
    pointers.push_back(&bounds.emplace_back(stored(semantics, *operand)));
  return evaluate(op, pointers, result_type, semantics);
}

/// Describes the first element of `tensors` that its bound refuses.
std::optional<std::string> first_refusal(const std::vector<StoredBounds>& results,
                                         const std::vector<Tensor>& tensors) {
  for (std::size_t k = 0; k < results.size(); ++k) {
    const BoundsView bounds = results[k];
    const DType type = bounds.type.dtype;
    for (Int i = 0; i < bounds.size(); ++i) {
      if (accepts(bounds[i], tensors.at(k), i)) continue;
      return to_string(bounds.type) + ": element " + std::to_string(i) + " is " +
             tensors[k].text_at(i) + ", expected " + value_text(bounds[i], type) + ", bound " +
             allowed_text(bounds[i], type);
    }
  }
  return std::nullopt;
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
  for (const StoredBounds& bounds :
       bounds_of(op, operands, type, {numerics_, Kernels::vectorized})) {
    const BoundsView result = bounds;
    Int count = 0;
    for (Int i = 0; i < result.size(); ++i) count += result[i].unpredictable ? 1 : 0;
    if (count > 0 && !numerics_.has_poison) unpredictable_[operator_name(op)] += count;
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
  const auto refusal_by = [&](Kernels kernels) {
    return first_refusal(bounds_of(op, operands, results[0].dtype, {numerics, kernels}), tensors);
  };
  if (!refusal_by(Kernels::vectorized)) return tensors;
  if (const std::optional<std::string> refusal = refusal_by(Kernels::naive)) {
    failures_.push_back("call " + std::to_string(calls_) + ", " + operator_name(op) + " to " +
                        *refusal);
  }
  return tensors;
}

std::string FallbackExecutor::summary() const {
  std::string text = line(name(), accepted_);
  for (const auto& [reason, tally] : declined_) text += line("reference (" + reason + ")", tally);
  return text;
}

}  // namespace tensorcheck
