#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "reference/bounds/bound.h"
#include "reference/graph/executor.h"
#include "reference/graph/graph.h"
#include "reference/tensor/numerics.h"

namespace tensorcheck {

class TripLimitError : public LimitError {
 public:
  using LimitError::LimitError;
};

/// Throws LimitError for a graph that is past the limits however its branches and loops go.
void check_limits(const Graph& graph);

/// Runs a graph on values of type `Value`, with the `Semantics` that suits them. Its methods throw
/// LimitError and Unsupported, with the place. The graph must outlive it.
template <class Value, class Semantics>
class Interpreter {
 public:
  using Shared = std::shared_ptr<const Value>;
  /// May change a result of an operator before anything reads it, inside regions too. On bounds it
  /// also gets the constants.
  using Adjustment = std::function<void(const Node&, Value&)>;

  /// The graph must have passed `check_limits`, and the arguments must have the types of its own.
  Interpreter(const Graph& graph, Semantics semantics, const std::vector<Shared>& arguments,
              Adjustment adjust = {});

  /// The node of the graph's body that runs next. Null after the last one.
  const Node* next() const;
  /// Runs that node, and returns it. A node of one result may be told its `known` result instead.
  const Node* step(Shared known = nullptr);
  /// Runs all that are left.
  void finish();

  /// Results and variables stay to the end, other values until their last use.
  const Shared& operator[](ValueId id) const { return values_[id]; }
  std::vector<Shared> read(const std::vector<ValueId>& ids) const;
  void replace(ValueId id, Shared value) { values_[id] = std::move(value); }
  Int trips() const { return trips_; }
  /// Whether some operator has given an unpredictable element so far.
  bool met_unpredictable() const { return met_unpredictable_; }
  /// On bounds, the first `Precondition` that may not hold, or null. With one, the last step leaves
  /// all results unpredictable.
  const Node* undefined_by() const { return undefined_by_; }

 private:
  using Values = std::vector<Shared>;

  void write(const std::vector<ValueId>& ids, Values values);
  Shared finished(const Node& node, Value result);
  Values run(const Region& region, Values arguments);
  void run(const Node& node);
  void check_precondition(const Node& node);
  void run(const Operator& op, const Node& node);
  void run(const Branch& branch, const Node& node);
  void run(const Loop& loop, const Node& node);

  const Graph* graph_;
  Semantics semantics_;
  Adjustment adjust_;
  Values values_;
  std::vector<const Node*> last_use_;
  std::size_t next_ = 0;
  Int trips_ = 0;
  double work_ = 0;
  bool met_unpredictable_ = false;
  const Node* undefined_by_ = nullptr;
};

/// Gives, for each element, everything that a correct implementation may.
using BoundInterpreter = Interpreter<BoundTensor, Numerics>;
/// Gives what the executor gives. A variable holds zeros until it is written.
using TensorInterpreter = Interpreter<Tensor, Executor*>;

/// The results of `graph` on `executor`.
std::vector<Tensor> execute(const Graph& graph, Executor& executor, std::vector<Tensor> arguments);

}  // namespace tensorcheck
