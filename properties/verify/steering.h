#pragma once

// Choosing arguments so that a value inside a graph gets the elements that one wants.

#include <vector>

#include "properties/verify/arguments.h"
#include "properties/verify/changes.h"

namespace tensorcheck {

/// One number for each element of a value, or NaN where any will do. The type holds every 64-bit
/// integer.
using Targets = std::vector<long double>;

/// e to this power is far below the rounding of any sum, and it is exact in every type.
inline constexpr long double vanishing_exponent = -40;

struct SteerableGraph {
  /// `compared` must outlive it.
  explicit SteerableGraph(const ComparedGraph& compared);

  const ComparedGraph* side;
  /// For each value of the graph's body that can be steered, the fewest elements on the way from
  /// its argument. That way leads through movements, reductions and elementwise operators. 0 for
  /// the other values.
  std::vector<Int> elements;
};

/// Changes the inputs of a graph. It undoes each operator on the way as well as it can, and
/// promises nothing. Its methods throw as the interpreter does.
class Steering {
 public:
  /// `graph` must outlive it.
  Steering(const SteerableGraph& graph, const Numerics& numerics, std::vector<Tensor> inputs);

  /// The elements of `value` on the inputs as they were at first, broadcast to `shape`.
  Targets elements(ValueId value, const Shape& shape);

  /// Where several targets meet one element of an argument, `turn` picks one. With a `phase` from 0
  /// to 2, the elements take turns to be one step below, on and one step above their targets.
  void steer(ValueId value, const Targets& targets, Int turn, std::optional<Int> phase);
  /// The same for one operand of `node`, with targets in the shape of the node's result.
  void steer_operand(const Node& node, std::size_t operand, const Targets& targets, Int turn,
                     std::optional<Int> phase);

  std::vector<Tensor>& inputs() { return inputs_; }

 private:
  std::vector<Int> sources_of(const Node& node, std::size_t operand);
  Targets undone(const Node& node, std::size_t operand, Targets targets);

  const Graph* graph_;
  const std::vector<Int>* steerable_;
  std::vector<Tensor> inputs_;
  std::vector<ProgramInterpreter::Shared> known_;
  ProgramInterpreter run_;
};

}  // namespace tensorcheck
