// A graph as JSON. Values are numbered from 0: the arguments that are read, then the results of
// each node.

#include <algorithm>

#include "optimized/worker/problem_json.h"

namespace tensorcheck {
namespace {

struct StoredConstant {
  static constexpr const char* tag = "constant";
  Shape shape;
  std::vector<double> values;
};

template <class Io>
void fields(Io& io, StoredConstant& constant) {
  io("shape", constant.shape);
  io("values", constant.values);
}

using StoredAction =
    JoinedWith<KernelOperator, Reshape, Transpose, Slice, Pad, Reverse, Tile, Dequantize, Quantize,
               AddBias, Accumulate, LayerGradient, BiasGradient, UnaryGradient, Gradient, Narrow,
               StoredConstant>::Type;

struct StoredNode {
  StoredAction op;
  std::vector<ValueId> operands;
  DType dtype = DType::f32;
};

template <class Io>
void fields(Io& io, StoredNode& node) {
  io("op", node.op);
  io("operands", node.operands);
  io.unless_zero("dtype", node.dtype);
}

struct StoredArgument {
  Argument buffer;
  DType loaded_as = DType::f32;
};

template <class Io>
void fields(Io& io, StoredArgument& argument) {
  io("name", argument.buffer.name);
  io("dtype", argument.buffer.type.dtype);
  io("shape", argument.buffer.type.shape);
  io("layout", argument.buffer.layout);
  io.unless_zero("read", argument.buffer.read);
  io.unless_zero("written", argument.buffer.written);
  io.unless_zero("loaded_as", argument.loaded_as);
}

struct StoredGraph {
  std::vector<StoredArgument> arguments;
  std::vector<StoredNode> nodes;
  std::vector<ValueId> results;
  std::vector<Int> in_place;
  bool regroups = false;
};

template <class Io>
void fields(Io& io, StoredGraph& graph) {
  io("arguments", graph.arguments);
  io("nodes", graph.nodes);
  io("results", graph.results);
  io("in_place", graph.in_place);
  io.unless_zero("regroups", graph.regroups);
}

StoredAction stored_action(const Node& node) {
  if (const auto* constant = std::get_if<Constant>(&node.action))
    return StoredConstant{constant->tensor->shape(), constant->tensor->values()};
  return visit_operator(
      []<class Op>(const Op& op) -> StoredAction {
        if constexpr (std::is_constructible_v<StoredAction, Op>) return op;
        throw Unsupported(std::string("a kernel case with ") + Op::tag);
      },
      *node.op());
}

void require_values(const std::vector<ValueId>& values, const Graph& graph) {
  for (const ValueId value : values) {
    if (value < 0 || value >= std::ssize(graph.types))
      throw InputError("there is no value " + std::to_string(value) + " yet");
  }
}

void append_stored(const StoredNode& node, KernelGraphBuilder& builder) {
  require_values(node.operands, builder.graph());
  std::visit(Overloaded{[&](const StoredConstant& constant) {
                          builder.constant(Tensor({node.dtype, constant.shape}, constant.values));
                        },
                        [&](const auto& op) { builder.apply_all(op, node.operands, node.dtype); }},
             node.op);
}

}  // namespace

template <>
Json encode(const KernelGraph& value) {
  const KernelGraph& graph = value;
  std::vector<ValueId> numbers(graph.types.size());
  ValueId next = 0;
  const auto renumbered = [&](std::vector<ValueId> values) {
    for (ValueId& one : values) one = numbers[one];
    return values;
  };
  StoredGraph stored{.regroups = graph.regroups};
  for (const Argument& argument : value.arguments) {
    StoredArgument& added = stored.arguments.emplace_back(StoredArgument{argument});
    if (!argument.read) continue;
    const ValueId loaded = graph.body.arguments[next];
    added.loaded_as = graph.types[loaded].dtype;
    numbers[loaded] = next++;
  }
  for (const Node& node : graph.body.nodes) {
    stored.nodes.push_back(
        {stored_action(node), renumbered(node.operands), graph.types[node.results[0]].dtype});
    for (const ValueId result : node.results) numbers[result] = next++;
  }
  stored.results = renumbered(graph.body.results);
  if (value.in_place) stored.in_place = {value.in_place->input, value.in_place->output};
  return encode(stored);
}

template <>
void decode(const Json& json, KernelGraph& value, const std::string& path) {
  StoredGraph stored;
  decode(json, stored, path);
  KernelGraphBuilder builder;
  for (StoredArgument& argument : stored.arguments)
    builder.add(std::move(argument.buffer), argument.loaded_as);
  for (std::size_t i = 0; i < stored.nodes.size(); ++i) {
    try {
      append_stored(stored.nodes[i], builder);
    } catch (const InputError& error) {
      json_detail::fail(path + "/nodes/" + std::to_string(i), error.what());
    }
  }
  require_values(stored.results, builder.graph());
  require(stored.in_place.empty() || stored.in_place.size() == 2,
          "in_place names an input and an output");
  value = std::move(builder).finish(std::move(stored.results));
  value.regroups = stored.regroups;
  if (!stored.in_place.empty()) value.in_place = {stored.in_place[0], stored.in_place[1]};
}

}  // namespace tensorcheck
