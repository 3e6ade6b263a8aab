#pragma once

#include <map>
#include <vector>

#include "reference/graph/graph.h"

namespace tensorcheck {

/// Sorts nodes, of any graphs, into classes that take the same step and have the same key. It
/// numbers them from 0. The graphs must outlive this.
class StepClasses {
 public:
  /// `node` must have a result.
  Int of(const Graph& graph, const Node& node, std::vector<Int> key);

 private:
  struct Member {
    const Graph* graph;
    const Node* node;
    Int number;
  };
  std::map<std::vector<Int>, std::vector<Member>> by_key_;
  Int count_ = 0;
};

/// For each value that is the result of x + 0, x - 0, x * 1 or x / 1, that x.
std::map<ValueId, ValueId> neutral_steps(const Graph& graph);

/// Gives two values, of any graphs, one number if they come about alike. The graphs must outlive
/// this.
class ValueNumbering {
 public:
  enum class Alike {
    /// By the same steps, with branches, loops and variables.
    steps,
    /// They are equal in every run. So `neutral_steps` do not count, and whatever rests on a
    /// branch,
    /// a loop or a variable is like nothing in another graph.
    values,
  };

  explicit ValueNumbering(Alike alike) : alike_(alike) {}

  /// A number for each value of `graph`; for a variable, that of what it holds in the end.
  std::vector<Int> numbers_of(const Graph& graph);

 private:
  void number_region(const Graph& graph, const Region& region, Int depth);
  Int number_for(std::vector<Int> description);

  Alike alike_;
  StepClasses steps_;
  std::map<std::vector<Int>, Int> known_;
  Int count_ = 0;
  // Of the graph that is being numbered.
  std::vector<Int> numbers_;
  std::map<ValueId, ValueId> neutral_;
};

/// Whether both compute their results by the same steps, in whatever order those are written.
bool is_same_computation(const Graph& a, const Graph& b);

}  // namespace tensorcheck
