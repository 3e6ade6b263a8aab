#pragma once

#include <cstdint>
#include <vector>

#include "ir/program.h"
#include "properties/values/fill.h"
#include "properties/verify/instances.h"

namespace tensorcheck {

/// One of `list`, in turn.
template <class List>
auto pick(const List& list, std::uint64_t number) {
  return list[number % list.size()];
}

/// Draws the arguments of a graph. They depend on the graphs, the seed and the round alone.
class InputDrawer {
 public:
  /// Special values include the constants of both graphs, where their behaviour may change.
  InputDrawer(const Graph& graph, const Graph& rewritten, std::uint64_t seed, bool finite);

  /// Each round of a family draws from another range.
  std::vector<Tensor> draw(ValueFamily family, Int round) const;
  /// Floats of about 2^`exponent` and few zeros, which are positive in every other round.
  std::vector<Tensor> draw_near_one(ValueFamily family, Int round, int exponent = 0) const;
  /// `inputs`, with zeros where the graph requires them, and within narrow ranges.
  std::vector<Tensor> made_valid(std::vector<Tensor> inputs) const;

 private:
  Fill float_fill(DType type, ValueFamily family, Int round, Int argument,
                  std::uint64_t seed) const;
  Fill integer_fill(DType type, ValueFamily family, Int round, std::uint64_t seed) const;
  std::vector<double> edges(DType type) const;

  const Graph* graph_;
  std::vector<Int> rows_;  ///< For each argument that holds indices, their range; else 0.
  std::vector<double> landmarks_;
  std::uint64_t seed_;
  bool finite_;
};

/// Gives a model's placeholder constants values that keep its activations near 1.
/// Returns their types, in order.
std::vector<TensorType> draw_weights(Module& module, std::uint64_t seed);

}  // namespace tensorcheck
