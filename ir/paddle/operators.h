#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "ir/attributes.h"
#include "reference/operators/operator.h"

namespace tensorcheck {

/// Takes the neutral operators that a Paddle operator stands for, to run them or to record them.
/// Paddle's types carry no shapes, so the translation asks the emitter for them. All is f32.
class Emitter {
 public:
  /// A tensor that the emitter knows.
  using Handle = std::size_t;

  virtual ~Emitter() = default;
  virtual Shape shape(Handle tensor) const = 0;
  virtual Handle constant(Tensor tensor) = 0;
  /// Throws ShapeError.
  virtual Handle emit(const Operator& op, const std::vector<Handle>& operands) = 0;
};

/// An operator that computes: pd.*, phi_cpu.*, dt.naive_* or external.*.
struct PaddleOperator {
  std::string_view name;
  /// Tensors only: the context that a phi_cpu operator takes first does not count.
  std::size_t operands;
  std::size_t results;
  /// Reads the attributes of `op`, and gives its results. Throws InputError.
  std::vector<Emitter::Handle> (*translate)(mlir::Operation* op, Emitter&,
                                            const std::vector<Emitter::Handle>& operands);

  /// Whether the last operand is a buffer that takes the one result.
  bool has_destination() const { return results == 0; }
};

/// Null for any other name.
const PaddleOperator* find_paddle_operator(std::string_view name);
std::vector<std::string_view> paddle_operators();

}  // namespace tensorcheck
