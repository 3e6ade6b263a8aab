#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "reference/operators/operator.h"
#include "reference/tensor/numerics.h"

namespace tensorcheck {

/// A position in `Graph::types`. One node writes each value, but any may write a variable.
using ValueId = Int;

struct Node;

/// Nodes that run in order. They may read the values of the regions around them.
struct Region {
  std::vector<ValueId> arguments;
  std::vector<Node> nodes;
  std::vector<ValueId> results;
};

struct Constant {
  std::shared_ptr<const Tensor> tensor;
};
/// What a variable holds before it is written: anything.
struct Unwritten {};
/// Reads or writes a variable.
struct Copy {};
/// Runs one region, by the single element of its operand.
struct Branch {
  Region if_true;
  Region if_false;
};
/// While `condition` holds for the values carried, `body` replaces them.
struct Loop {
  Region condition;
  Region body;
};

/// The operation of the source program that a node stands for.
struct Origin {
  std::string op;
  Int line = 0;
  Int column = 0;
};

/// An error that a result may have beyond the operator's own.
struct Slack {
  double absolute = 0;
  double relative = 0;
};

/// What fast-math flags let a compiler do to an operation, as a set.
enum Liberties : std::uint8_t {
  may_reassociate = 1,
  may_contract = 2,
  may_take_reciprocal = 4,
  may_approximate = 8,
  may_ignore_zero_sign = 16,
};

struct Node {
  using Action = std::variant<Operator, Constant, Unwritten, Copy, Branch, Loop>;

  Action action;
  std::vector<ValueId> operands;
  std::vector<ValueId> results;
  std::optional<DType> accumulator;  ///< For a sum that is wider than its result.
  Int origin = 0;                    ///< A position in `Graph::origins`.
  std::optional<Slack> slack;
  bool ieee = false;  ///< IEEE 754 gives it one result, which its value rounds to.
  std::uint8_t liberties = 0;

  const Operator* op() const { return std::get_if<Operator>(&action); }
  std::vector<const Region*> regions() const;
};

struct Variable {
  std::string name;
  ValueId value = 0;
  bool written = false;
};

enum class Quantizer {
  given,   ///< An argument or a constant.
  cast,    ///< An operator that rounds floats.
  kernel,  ///< An operator from integers to integers.
};

/// A value of a quantized type, and where it meets the real numbers that it stands for.
struct Quantization {
  std::string type;  ///< Equal for equal types.
  ValueId stored = 0;
  Quantizer by = Quantizer::given;
  std::optional<ValueId> steps;   ///< x / scale, before it was rounded.
  std::vector<ValueId> restored;  ///< The stored integers as floats, wherever they are dequantized.
};

enum class AssertionKind {
  equal,  ///< As `==` has it: the two zeros are equal, and NaN equals nothing.
  near,   ///< Within `tolerance`. Here and below, NaN matches NaN and an infinity itself.
  close,  ///< From `least_ulps` to `most_ulps` numbers apart.
};

/// What a program states about two of its own values, which have one type.
struct Assertion {
  AssertionKind kind = AssertionKind::equal;
  double tolerance = 0;
  Int least_ulps = 0;
  Int most_ulps = 0;
  ValueId actual = 0;
  ValueId expected = 0;
  Int origin = 0;  ///< A position in `Graph::origins`.
};

/// One function for one set of argument shapes: every type is static, and calls are inlined.
struct Graph {
  std::vector<TensorType> types;
  Region body;
  std::vector<Variable> variables;
  std::string file;
  std::vector<Origin> origins;
  /// What the program uses that its dialect's tools accept and its specification does not.
  std::set<std::string> extensions;
  /// Values that are not constants, though the program is valid only where they are zero.
  std::vector<ValueId> required_zeros;
  /// The least and the greatest value of each argument whose type has a narrow range.
  std::map<ValueId, std::pair<Int, Int>> narrow_ranges;
  /// The arguments that the graph has taken for constants, by position, since shapes rest on them.
  std::map<Int, Int> sizes;
  std::vector<Quantization> quantizations;
  std::vector<Assertion> assertions;
  /// The first results are what the program prints, at these positions in `origins`.
  std::vector<Int> prints;
  std::string dialect;  ///< Of the program that it was imported from.
  Numerics numerics;    ///< What that dialect promises.

  std::vector<Shape> shapes_of(const std::vector<ValueId>& values) const;
  std::vector<Shape> argument_shapes() const { return shapes_of(body.arguments); }
  /// "file:line:column: 'op'".
  std::string place(const Node& node) const;
  /// Roughly the elements that `node` touches, each as often as it does; regions not counted.
  double work(const Node& node) const;
  /// The work of all nodes, with each region run once.
  double work() const;
};

/// Calls `visit` on each node of `region` and of the regions inside it.
void for_each_node(const Region& region, const std::function<void(const Node&)>& visit);

/// The same, for changing them.
void edit_nodes(Region& region, const std::function<void(Node&)>& edit);

/// Appends nodes to a graph and derives their types. Operands that do not fit raise ShapeError.
class GraphBuilder {
 public:
  Graph& graph() { return graph_; }
  /// By value, since the next node may move the types.
  Shape shape(ValueId value) const { return graph_.types[value].shape; }
  DType dtype(ValueId value) const { return graph_.types[value].dtype; }
  /// Null unless `value` is a constant.
  const Tensor* known(ValueId value) const { return known_[value].get(); }

  /// The nodes that follow stand for `origin`.
  void set_origin(Origin origin) { graph_.origins.push_back(std::move(origin)); }

  /// A value that no node writes yet.
  ValueId declare(TensorType type);
  void append(Node::Action action, std::vector<ValueId> operands, std::vector<ValueId> results);
  /// Collects the nodes that `fill` appends. It returns the region's results.
  Region region(std::vector<ValueId> arguments, const std::function<std::vector<ValueId>()>& fill);

  ValueId constant(Tensor tensor);
  ValueId integer(DType dtype, WideInt value);
  std::vector<ValueId> apply_all(Operator op, std::vector<ValueId> operands, DType result,
                                 std::optional<DType> accumulator = std::nullopt);
  /// The first result, in the type of the first operand unless another is given.
  ValueId apply(Operator op, std::vector<ValueId> operands,
                std::optional<DType> result = std::nullopt,
                std::optional<DType> accumulator = std::nullopt);

  /// The node that was appended last.
  Node& last_node() { return graph_.body.nodes.back(); }

  // These two add no node where nothing changes.
  ValueId cast(ValueId value, DType to);
  ValueId reshape(ValueId value, Shape to);

 private:
  Graph graph_;
  std::vector<std::shared_ptr<const Tensor>> known_;
};

}  // namespace tensorcheck
