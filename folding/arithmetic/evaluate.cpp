#include "folding/arithmetic/evaluate.h"

#include <memory>

#include "folding/arithmetic/operators.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

using SharedTensors = std::vector<std::shared_ptr<const Tensor>>;

template <class Kind>
void dispatch(const Kind& op, const Inputs& in, std::vector<Tensor>& out, Budget& budget) {
  if constexpr (std::is_same_v<Kind, Operator> || std::is_same_v<Kind, KernelOperator>) {
    std::visit([&](const auto& kind) { dispatch(kind, in, out, budget); }, op);
  } else if constexpr (std::is_same_v<Kind, Fourier>) {
    fold(op, in, out[0], out[1], budget);
  } else if constexpr (requires { fold(op, in, out[0], budget); }) {
    need(out.size() == 1);
    fold(op, in, out[0], budget);
  } else if constexpr (requires { fold(op, in, out[0]); }) {
    need(out.size() == 1);
    fold(op, in, out[0]);
  } else {
    throw Declined{};
  }
}

class Evaluation {
 public:
  explicit Evaluation(const Graph& graph) : graph_(&graph), values_(graph.types.size()) {}

  SharedTensors run(const Region& region, const SharedTensors& arguments) {
    write(region.arguments, arguments);
    for (const Node& node : region.nodes) {
      budget_.spend_on_node();
      write(node.results,
            std::visit([&](const auto& action) { return results_of(action, node); }, node.action));
    }
    return read(region.results);
  }

 private:
  SharedTensors read(const std::vector<ValueId>& ids) const {
    SharedTensors tensors;
    tensors.reserve(ids.size());
    for (const ValueId id : ids) need(tensors.emplace_back(values_[id]) != nullptr);
    return tensors;
  }

  void write(const std::vector<ValueId>& ids, const SharedTensors& tensors) {
    for (std::size_t i = 0; i < tensors.size(); ++i) values_[ids[i]] = tensors[i];
  }

  Tensor zeros_for(ValueId result) {
    const Int count = element_count(graph_->types[result].shape);
    need(count <= program_element_limit());
    budget_.spend_on_elements(static_cast<double>(count));
    return Tensor(graph_->types[result]);
  }

  static SharedTensors results_of(const Constant& constant, const Node& /*node*/) {
    return {constant.tensor};
  }

  static SharedTensors results_of(const Copy& /*variable*/, const Node& /*node*/) {
    throw Declined{};
  }

  SharedTensors results_of(const Unwritten& /*anything*/, const Node& node) {
    return {std::make_shared<Tensor>(zeros_for(node.results[0]))};
  }

  SharedTensors results_of(const Operator& op, const Node& node) {
    Inputs in;
    for (const auto& operand : read(node.operands)) in.push_back(operand.get());
    std::vector<Tensor> out;
    out.reserve(node.results.size());
    for (const ValueId result : node.results) out.push_back(zeros_for(result));
    if (out[0].size() > 0) dispatch(op, in, out, budget_);
    SharedTensors results;
    for (Tensor& tensor : out) results.push_back(std::make_shared<Tensor>(std::move(tensor)));
    return results;
  }

  SharedTensors results_of(const Branch& branch, const Node& node) {
    return run(read(node.operands)[0]->at(0) != 0 ? branch.if_true : branch.if_false, {});
  }

  SharedTensors results_of(const Loop& loop, const Node& node) {
    SharedTensors carried = read(node.operands);
    while (run(loop.condition, carried)[0]->at(0) != 0) {
      budget_.spend_on_node();
      carried = run(loop.body, carried);
    }
    return carried;
  }

  const Graph* graph_;
  SharedTensors values_;  ///< Null for an argument of the graph.
  Budget budget_;
};

}  // namespace

std::optional<std::vector<Tensor>> evaluate_constants(const Graph& graph) {
  try {
    std::vector<Tensor> results;
    for (const auto& result : Evaluation(graph).run(graph.body, {})) results.push_back(*result);
    return results;
  } catch (const Declined&) {
    return std::nullopt;
  }
}

}  // namespace tensorcheck
