#pragma once

#include <map>
#include <memory>

#include "ir/paddle/operators.h"
#include "ir/paddle/runtime.h"
#include "reference/graph/graph.h"

namespace tensorcheck {

/// Records Paddle's operators in a graph in place of running them. A buffer that it gives out has
/// the right shape and no meaningful elements; any other buffer is a constant.
class Tracer : public Emitter {
 public:
  Graph& graph() { return builder_.graph(); }
  void set_origin(Origin origin) { builder_.set_origin(std::move(origin)); }

  Buffer argument(const TensorType& type);
  std::vector<Buffer> apply(const PaddleOperator& entry, mlir::Operation* op,
                            const std::vector<Buffer>& operands);
  /// Makes what `buffer` holds now the graph's next result.
  void give(const Buffer& buffer) { graph().body.results.push_back(value_of(buffer)); }
  /// `buffer` was filled, so it is a constant again.
  void forget(const Buffer& buffer) { values_.erase(buffer); }
  /// `to` now holds what `from` does.
  void copy(const Buffer& from, const Buffer& to) { values_[to] = value_of(from); }

  Shape shape(Handle tensor) const override { return builder_.shape(tensor); }
  Handle constant(Tensor tensor) override { return builder_.constant(std::move(tensor)); }
  Handle emit(const Operator& op, const std::vector<Handle>& operands) override;

 private:
  Buffer stand_in(ValueId value);
  ValueId value_of(const Buffer& buffer);

  GraphBuilder builder_;
  std::map<std::weak_ptr<Tensor>, ValueId, std::owner_less<>> values_;
};

}  // namespace tensorcheck
