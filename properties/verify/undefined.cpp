// A bound is also unpredictable where it has grown too wide to rule something out. That proves
// nothing, so the rewritten program runs once more on single values.

#include "properties/verify/undefined.h"

#include <algorithm>

#include "ir/dialect.h"
#include "properties/verify/agreement.h"
#include "properties/verify/inputs.h"
#include "properties/verify/nodes.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

/// One execution of a graph in which integers wrap.
class Execution {
 public:
  Execution(const Graph& graph, Numerics numerics, const Arguments& arguments)
      : graph_(&graph),
        spoiled_(graph.types.size()),
        run_(arguments.start(
            graph, wrapping(numerics),
            [this](const Node& node, StoredBounds& result) { note(node, result); })) {
    run_.finish();
  }
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;

  const StoredBounds& operator[](ValueId id) const { return *run_[id]; }
  /// The operators whose predictable operands break their conditions.
  const std::vector<const Node*>& culprits() const { return culprits_; }
  /// Those of them that `result` rests on.
  std::vector<const Node*> culprits_behind(ValueId result) const {
    const std::vector<bool> behind = values_behind(*graph_, result);
    std::vector<const Node*> found = culprits_;
    std::erase_if(found, [&](const Node* node) { return !behind[node->results[0]]; });
    return found;
  }
  const Node* undefined_by() const { return run_.undefined_by(); }
  /// Whether an operator gave NaN or an infinity before the first of them.
  bool rests_on_non_finite() const { return non_finite_; }

 private:
  static Numerics wrapping(Numerics numerics) {
    numerics.integers_wrap = numerics.non_finite = true;
    return numerics;
  }

  void note(const Node& node, StoredBounds& result) {
    const bool inherits = std::ranges::any_of(node.operands, [&](ValueId id) {
      return spoiled_[id] || (graph_->numerics.has_poison && has_unpredictable(*run_[id]));
    });
    // These promise nothing once some order of their steps overflows, which a reordering may cause.
    if (!inherits && node.op() != nullptr &&
        (summed_terms(*graph_, node) > 0 || kernel_if<Normalization>(*node.op()) != nullptr)) {
      for (Bound& element : editable(result).elements) element.unpredictable = false;
    }
    // The bits of a NaN are unknown, and no poison.
    if (std::get_if<Reinterpret>(node.op()) != nullptr) {
      const BoundsView operand = *run_[node.operands[0]];
      for (Int i = 0; i < operand.size(); ++i)
        editable(result)[i].unpredictable = operand[i].unpredictable;
    }
    keep_values(result);
    if (has_unpredictable(result)) {
      if (!inherits && !spoiled_[node.results[0]]) culprits_.push_back(&node);
      for (const ValueId id : node.results) spoiled_[id] = true;
    }
    if (culprits_.empty() && node.op() != nullptr &&
        !std::ranges::all_of(editable(result).elements, &Bound::finite))
      non_finite_ = true;
  }

  const Graph* graph_;
  std::vector<bool> spoiled_;  ///< For each value: whether some element was unpredictable.
  std::vector<const Node*> culprits_;
  bool non_finite_ = false;
  ProgramInterpreter run_;
};

/// The first culprit whose dialect has no poison, or null.
const Node* first_outside_poison(const Graph& graph, const Execution& execution) {
  const auto culprit = std::ranges::find_if(execution.culprits(), [&](const Node* node) {
    const Dialect* const dialect = find_dialect(graph.origins[node->origin].op);
    return dialect == nullptr || !dialect->numerics.has_poison;
  });
  return culprit == execution.culprits().end() ? nullptr : *culprit;
}

/// Whether TOSA promises nothing about the whole source.
bool tosa_gave_up(const Graph& source, const Numerics& numerics, const Arguments& arguments,
                  const Judgement& judgement) {
  if (numerics.accuracy != Accuracy::tosa || judgement.source_defined) return false;
  return !numerics.has_poison ||
         first_outside_poison(source, Execution(source, numerics, arguments)) != nullptr;
}

std::optional<Difference> broken_condition(const Changes& changes, const Numerics& numerics,
                                           const Numerics& own, const Arguments& arguments,
                                           const Judgement& judgement) {
  const Graph& graph = *changes.rewritten.graph;
  const bool finite = !numerics.non_finite;
  const Execution execution(graph, own, arguments);
  if (finite && execution.rests_on_non_finite()) return std::nullopt;
  // Once TOSA has given up on a graph, its lowering may do anything.
  if (own.has_poison && tosa_gave_up(*changes.source.graph, numerics, arguments, judgement))
    return std::nullopt;
  const std::string statement = "the source is defined there, and the rewritten program is not";
  const auto blaming = [&](const Node* culprit) {
    return statement + ":\n  " + graph.place(*culprit) + " gets operands that it does not allow";
  };
  for (std::size_t k = 0; k < changes.outputs.size(); ++k) {
    const BoundsView source = *judgement.outputs[k].source;
    const BoundsView rewritten = execution[changes.outputs[k].rewritten];
    Agreement found;
    for (Int i = 0; i < source.size(); ++i) {
      if (rewritten[i].unpredictable && !source[i].unpredictable && (!finite || source[i].finite()))
        found.add_wrong(i, source.size());
    }
    if (found.wrong == 0) continue;
    std::vector<const Node*> culprits = execution.culprits_behind(changes.outputs[k].rewritten);
    if (execution.undefined_by() != nullptr) {
      culprits = {execution.undefined_by()};
    } else if (!culprits.empty() && !judgement.source_defined && !numerics.has_poison) {
      // The source may break the same condition, and only select another element afterwards.
      const Graph& before = *changes.source.graph;
      const Execution own_faults(before, numerics, arguments);
      for (const Node* old : own_faults.culprits_behind(changes.outputs[k].source)) {
        std::erase_if(culprits, [&](const Node* node) {
          return *node->op() == *old->op() &&
                 graph.types[node->results[0]].dtype == before.types[old->results[0]].dtype;
        });
      }
      if (culprits.empty()) continue;
    }
    Mismatch mismatch = mismatch_of(changes.outputs[k].name, source, rewritten, found);
    mismatch.actual = "unpredictable";
    if (!culprits.empty()) return Difference{std::move(mismatch), blaming(culprits[0])};
    return Difference{
        std::move(mismatch),
        statement + (own.has_poison ? ": it gives poison, or an element that nothing wrote" : "")};
  }
  if (execution.undefined_by() != nullptr && judgement.only_rewritten_traps) {
    return Difference{.detail =
                          "the source at worst gives poison there, but the behaviour of the "
                          "rewritten program is undefined:\n  " +
                          graph.place(*execution.undefined_by())};
  }
  // TOSA gives up on the whole graph, even if a select then passes over the element.
  const Node* const culprit = first_outside_poison(graph, execution);
  if (culprit == nullptr || own.accuracy != Accuracy::tosa || !judgement.source_defined)
    return std::nullopt;
  return Difference{.detail = blaming(culprit) +
                              "\nno result shows it, but TOSA then promises nothing about any"};
}

std::optional<Difference> wrong_once_wrapped(const Changes& changes, Numerics numerics,
                                             const Arguments& arguments,
                                             const Judgement& judgement) {
  numerics.integers_wrap = true;
  ProgramInterpreter wrapped = arguments.start(*changes.rewritten.graph, numerics);
  wrapped.finish();
  for (std::size_t k = 0; k < changes.outputs.size(); ++k) {
    const BoundsView source = *judgement.outputs[k].source;
    const BoundsView rewritten = *wrapped[changes.outputs[k].rewritten];
    const BoundsView unwrapped = *judgement.outputs[k].rewritten;
    const DType type = source.type.dtype;
    Agreement found;
    for (Int i = 0; i < source.size(); ++i) {
      // A wrap moves a float by far more than the implementation's choices could.
      const Bound allowed = widened(source[i], largest_rounding_gap(type) * source[i].magnitude());
      if (unwrapped[i].unpredictable && contradicts(is_float(type) ? allowed : source[i],
                                                    rewritten[i], type, !numerics.non_finite)) {
        found.add_wrong(i, source.size());
      }
    }
    if (found.wrong == 0) continue;
    return Difference{mismatch_of(changes.outputs[k].name, source, rewritten, found),
                      "the rewritten program overflows there, and is wrong even if it wraps"};
  }
  return std::nullopt;
}

}  // namespace

bool is_newly_unpredictable(const Judgement& judgement) {
  return std::ranges::any_of(judgement.outputs, [](const OutputBounds& output) {
    if (output.source == output.rewritten || !has_unpredictable(*output.rewritten)) return false;
    const BoundsView source = *output.source;
    const BoundsView rewritten = *output.rewritten;
    for (Int i = 0; i < source.size(); ++i) {
      if (rewritten[i].unpredictable && !source[i].unpredictable) return true;
    }
    return false;
  });
}

void let_affine_maps_wrap(Graph& rewritten) {
  edit_nodes(rewritten.body, [&](Node& node) {
    auto* const word = std::get_if<WordOperation>(std::get_if<Operator>(&node.action));
    if (word != nullptr && word->no_signed_wrap &&
        matches("affine.apply|affine.min|affine.max", rewritten.origins[node.origin].op))
      word->no_signed_wrap = false;
  });
}

bool is_ever_defined(const Graph& graph, std::uint64_t seed) {
  constexpr Int rounds = 16;
  bool has_precondition = false;
  for_each_node(graph.body, [&](const Node& node) {
    has_precondition = has_precondition || std::get_if<Precondition>(node.op()) != nullptr;
  });
  if (!has_precondition) return true;
  check_limits(graph);
  const InputDrawer drawer(graph, graph, seed, true);
  for (Int round = 0; round < rounds; ++round) {
    const Arguments arguments(drawer.draw(ValueFamily::exact, round), quickest_kernels(graph));
    ProgramInterpreter run = arguments.start(graph, graph.numerics);
    run.finish();
    if (run.undefined_by() == nullptr) return true;
  }
  return false;
}

std::optional<Difference> newly_undefined(const Changes& changes, const Numerics& numerics,
                                          const Arguments& arguments, const Judgement& judgement) {
  const Numerics own = changes.rewritten.graph->numerics;
  const bool shows = is_newly_unpredictable(judgement);
  // Both ran with the promises of the source's dialect, and another one may promise less.
  const bool may_hide = own.accuracy != numerics.accuracy ||
                        (judgement.source_defined && !judgement.rewritten_defined);
  const bool spreads = !own.has_poison || own.accuracy == Accuracy::tosa;
  if (!shows && !judgement.only_rewritten_traps && !(may_hide && spreads)) return std::nullopt;
  if (auto broken = broken_condition(changes, numerics, own, arguments, judgement)) return broken;
  if (!shows || numerics.integers_wrap) return std::nullopt;
  return wrong_once_wrapped(changes, numerics, arguments, judgement);
}

}  // namespace tensorcheck
