#pragma once

#include <string>
#include <vector>

#include "reference/operators/operator.h"

namespace tensorcheck {

/// Runs one operator at a time on concrete tensors.
class Executor {
 public:
  virtual ~Executor() = default;

  /// As `--backend` spells it.
  virtual std::string name() const = 0;

  /// `results` has the shapes that the operator's shape rule gives, and the element types wanted.
  /// Throws Unsupported, with the reason, to decline.
  virtual std::vector<Tensor> execute(const Operator& op,
                                      const std::vector<const Tensor*>& operands,
                                      const std::vector<TensorType>& results) = 0;

  /// As `execute`, with every result of type `dtype`. Throws ShapeError when shapes do not fit.
  std::vector<Tensor> run(const Operator& op, const std::vector<const Tensor*>& operands,
                          DType dtype);
};

}  // namespace tensorcheck
