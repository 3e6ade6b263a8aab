// Follows reference/interpreter/interpreter_members.h. Where that takes one way, this takes all,
// each under the condition that leads there.

#include "properties/proofs/symbolic_run.h"

#include <algorithm>
#include <utility>

namespace tensorcheck::proofs {
namespace {

using SymbolicValues = std::vector<SymbolicValue>;

/// A loop is followed for so many trips that the inputs decide on, and for any number of others.
constexpr int most_uncertain_trips = 8;

SymbolicValue shared(SymbolicTensor tensor) {
  return std::make_shared<const SymbolicTensor>(std::move(tensor));
}

SymbolicValue forgotten_if(Term condition, const SymbolicValue& value) {
  if (!value || condition.is_zero()) return value;
  SymbolicTensor copy = *value;
  condition.terms->spend(static_cast<double>(copy.size()));
  for (Element& element : copy.elements) element.unpredictable |= condition;
  return shared(std::move(copy));
}

SymbolicValue merged(Term condition, const SymbolicValue& if_true, const SymbolicValue& if_false) {
  if (condition.is_zero() || if_true == if_false) return if_false;
  if (condition.constant()) return if_true;
  if (!if_true || !if_false || if_true->type != if_false->type) return nullptr;
  SymbolicTensor both = *if_true;
  condition.terms->spend(static_cast<double>(both.size()));
  for (Int i = 0; i < both.size(); ++i)
    both.elements[i] = choose(condition, both[i], (*if_false)[i]);
  return shared(std::move(both));
}

class SymbolicInterpreter {
 public:
  SymbolicInterpreter(const Graph& graph, const RunSettings& settings, Terms& terms)
      : graph_(&graph),
        settings_(settings),
        terms_(&terms),
        path_(terms.truth(true)),
        run_{SymbolicValues(graph.types.size()), ~path_, ~path_, ~path_} {}

  SymbolicRun run(SymbolicValues arguments) && {
    for (SymbolicValue& argument : arguments) {
      if (argument && settings_.narrows_to) argument = shared(narrowed(*argument));
    }
    run(graph_->body, arguments);
    return std::move(run_);
  }

 private:
  SymbolicValues read(const std::vector<ValueId>& ids) const {
    SymbolicValues values;
    for (const ValueId id : ids) values.push_back(run_.values[id]);
    return values;
  }

  void write(ValueId id, const SymbolicValue& value) {
    run_.values[id] = value;
    if (std::ranges::count(graph_->required_zeros, id) == 0) return;
    if (!value) {
      run_.complete = false;
      return;
    }
    for (const Element& element : value->elements) undefined_if(nonzero(element.value));
  }

  void write(const std::vector<ValueId>& ids, const SymbolicValues& values) {
    for (std::size_t k = 0; k < ids.size(); ++k) write(ids[k], values.at(k));
  }

  /// Past an open choice the values are but one possibility, and so show nothing.
  void undefined_if(Term condition) { run_.undefined |= (path_ & ~run_.open) & condition; }

  SymbolicTensor narrowed(SymbolicTensor tensor) const {
    const std::optional<DType> narrow = settings_.narrows_to;
    if (!narrow || bit_width(tensor.dtype()) <= bit_width(*narrow)) return tensor;
    for (Int i = 0; i < tensor.size(); ++i)
      tensor.elements[i].unpredictable |= tensor.number(i).outside(*narrow);
    return tensor;
  }

  void finish(const Node& node, SymbolicTensor result) {
    result = narrowed(std::move(result));
    const bool is_required = std::get_if<Precondition>(node.op()) != nullptr;
    for (const Element& element : result.elements) {
      if (element.unpredictable.is_zero()) continue;
      run_.meets_unpredictable |= path_ & element.unpredictable;
      if (is_required) undefined_if(element.unpredictable);
    }
    write(node.results[0], shared(std::move(result)));
  }

  void give_up(const Node& node) {
    run_.complete = false;
    write(node.results, SymbolicValues(node.results.size()));
    if (node.regions().empty()) return;
    for (const Variable& variable : graph_->variables) {
      if (variable.written) write(variable.value, nullptr);
    }
  }

  SymbolicValues run(const Region& region, const SymbolicValues& arguments) {
    terms_->spend(static_cast<double>(region.nodes.size() + 1));
    write(region.arguments, arguments);
    for (const Node& node : region.nodes) {
      try {
        std::visit([&](const auto& action) { run(action, node); }, node.action);
      } catch (const NotEncoded&) {
        give_up(node);
      }
    }
    return read(region.results);
  }

  SymbolicValues variables() const {
    SymbolicValues values;
    for (const Variable& variable : graph_->variables)
      values.push_back(run_.values[variable.value]);
    return values;
  }

  /// Runs `region` where `condition` holds. Elsewhere the variables stay as they are.
  SymbolicValues run_if(Term condition, const Region& region, const SymbolicValues& arguments) {
    if (condition.is_zero()) return SymbolicValues(region.results.size());
    const SymbolicValues earlier = variables();
    const Term outer = std::exchange(path_, path_ & condition);
    SymbolicValues results = run(region, arguments);
    path_ = outer;
    for (std::size_t k = 0; k < earlier.size(); ++k) {
      SymbolicValue& value = run_.values[graph_->variables[k].value];
      value = merged(condition, value, earlier[k]);
    }
    return results;
  }

  /// Throws NotEncoded.
  static Element truth_of(const SymbolicValue& condition) {
    if (!condition) throw NotEncoded("a condition without a formula");
    return {nonzero((*condition)[0].value), (*condition)[0].unpredictable};
  }

  void run(const Constant& constant, const Node& node) {
    const Tensor& tensor = *constant.tensor;
    if (is_float(tensor.dtype())) return write(node.results[0], nullptr);
    if (node.slack) throw NotEncoded("a constant that may be off");
    terms_->spend(static_cast<double>(tensor.size()));
    SymbolicTensor result{tensor.type()};
    for (Int i = 0; i < tensor.size(); ++i) {
      result.elements.push_back(
          predictable(terms_->constant(tensor.integer_at(i), bit_width(tensor.dtype()))));
    }
    finish(node, std::move(result));
  }

  void run(const Unwritten&, const Node& node) {
    const TensorType& type = graph_->types[node.results[0]];
    if (is_float(type.dtype)) return write(node.results[0], nullptr);
    terms_->spend(static_cast<double>(element_count(type.shape)));
    const Element anything{terms_->constant(0, bit_width(type.dtype)), terms_->truth(true)};
    write(node.results[0], shared({type, Elements(element_count(type.shape), anything)}));
  }

  void run(const Copy&, const Node& node) { write(node.results, read(node.operands)); }

  void run(const Operator&, const Node& node) {
    std::vector<const SymbolicTensor*> operands;
    operands.reserve(node.operands.size());
    for (const ValueId id : node.operands) operands.push_back(run_.values[id].get());
    const TensorType& type = graph_->types[node.results[0]];
    if (is_float(type.dtype) || std::ranges::count(operands, nullptr) > 0) return give_up(node);
    terms_->spend(graph_->work(node));
    Term open = terms_->truth(false);
    SymbolicTensor result = encode(node, type, std::move(operands), settings_.wraps, open);
    run_.open |= path_ & open;
    finish(node, std::move(result));
  }

  /// On an unpredictable condition both regions run, and whatever they set apart is unpredictable.
  void run(const Branch& branch, const Node& node) {
    const auto [taken, unknown] = truth_of(run_.values[node.operands[0]]);
    const SymbolicValues earlier = variables();
    SymbolicValues results = run_if(taken | unknown, branch.if_true, {});
    const SymbolicValues others = run_if(~taken | unknown, branch.if_false, {});
    for (std::size_t k = 0; k < results.size(); ++k) {
      if (results[k] != others[k])
        results[k] = forgotten_if(unknown, merged(taken, results[k], others[k]));
    }
    for (std::size_t k = 0; k < earlier.size(); ++k) {
      SymbolicValue& value = run_.values[graph_->variables[k].value];
      if (value != earlier[k]) value = forgotten_if(unknown, value);
    }
    write(node.results, results);
  }

  void run(const Loop& loop, const Node& node) {
    SymbolicValues carried = read(node.operands);
    Term going = terms_->truth(true);
    Term lost = terms_->truth(false);
    for (int uncertain = 0;;) {
      const auto [again, unknown] = truth_of(run_if(going, loop.condition, carried)[0]);
      lost |= going & unknown;
      const Term before = std::exchange(going, (going & ~unknown) & again);
      if (going.is_zero()) break;
      if (going.id != before.id && ++uncertain > most_uncertain_trips) {
        run_.open |= path_ & going;
        break;
      }
      const SymbolicValues next = run_if(going, loop.body, carried);
      for (std::size_t k = 0; k < next.size(); ++k) carried[k] = merged(going, next[k], carried[k]);
    }
    for (SymbolicValue& value : carried) value = forgotten_if(lost, value);
    for (const Variable& variable : graph_->variables) {
      SymbolicValue& value = run_.values[variable.value];
      if (variable.written) value = forgotten_if(lost, value);
    }
    write(node.results, carried);
  }

  const Graph* graph_;
  RunSettings settings_;
  Terms* terms_;
  Term path_;  ///< Where the current node runs.
  SymbolicRun run_;
};

}  // namespace

SymbolicRun run_symbolically(const Graph& graph, const std::vector<SymbolicValue>& arguments,
                             const RunSettings& settings, Terms& terms) {
  return SymbolicInterpreter(graph, settings, terms).run(arguments);
}

}  // namespace tensorcheck::proofs
