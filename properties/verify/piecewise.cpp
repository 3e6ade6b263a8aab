#include "properties/verify/piecewise.h"

#include <algorithm>
#include <set>

#include "properties/verify/agreement.h"

namespace tensorcheck {
namespace {

/// The pairs of indices, in order, into two lists of the given sizes that have the largest total
/// `likeness`. That is from 0, for no pair, to 7; it is `sure` for a pair that needs no search.
constexpr int sure = 7;
template <class Likeness>
std::vector<std::pair<Int, Int>> best_subsequence(Int rows, Int columns, Likeness likeness) {
  constexpr Int most_cells = Int{1} << 26;
  std::vector<std::pair<Int, Int>> pairs;
  const auto fits = [&](Int from) {
    return (rows - from + 1) * (columns - from + 1) <= most_cells;
  };
  Int start = 0;
  for (; start < std::min(rows, columns) && likeness(start, start) >= (fits(start) ? sure : 1);
       ++start)
    pairs.emplace_back(start, start);
  if (!fits(start)) return pairs;
  const Int stride = columns - start + 1;
  std::vector<std::uint16_t> totals((rows - start + 1) * stride);
  const auto total = [&](Int i, Int j) -> auto& {
    return totals[(i - start) * stride + j - start];
  };
  for (Int i = rows - 1; i >= start; --i) {
    for (Int j = columns - 1; j >= start; --j) {
      total(i, j) =
          std::max<int>({total(i + 1, j + 1) + likeness(i, j), total(i + 1, j), total(i, j + 1)});
    }
  }
  for (Int i = start, j = start; i < rows && j < columns;) {
    if (const int like = likeness(i, j); like > 0 && total(i, j) == total(i + 1, j + 1) + like) {
      pairs.emplace_back(i++, j++);
    } else {
      ++(total(i + 1, j) >= total(i, j + 1) ? i : j);
    }
  }
  return pairs;
}

/// The computing nodes that `last` rests on since the last values that agreed, and that no pair
/// has.
std::vector<const Node*> unpaired_before(const Graph& graph, const Node* last,
                                         const std::vector<bool>& agreed,
                                         const std::set<const Node*>& paired) {
  const std::vector<const Node*> computing = computing_nodes(graph);
  std::vector<bool> needed(graph.types.size());
  needed[last->results[0]] = true;
  std::vector<const Node*> nodes;
  for (auto node = graph.body.nodes.rend() - (last - graph.body.nodes.data()) - 1;
       node != graph.body.nodes.rend(); ++node) {
    if (std::ranges::none_of(node->results, [&](ValueId id) { return needed[id]; })) continue;
    if (!paired.contains(&*node) && std::ranges::count(computing, &*node) > 0) {
      nodes.insert(nodes.begin(), &*node);
    }
    for (const ValueId operand : node->operands) needed[operand] = !agreed[operand];
  }
  return nodes;
}

/// Runs the source's node of `pair`, which is next in both. Returns its result if that is also the
/// other's: most of a large program is left as it was, and need not be computed twice.
ProgramInterpreter::Shared step_source(const NodePair& pair, ProgramInterpreter& source,
                                       const ProgramInterpreter& rewritten) {
  const bool repeated =
      pair.source->results.size() == 1 && !pair.source->slack && !pair.rewritten->slack &&
      pair.source->accumulator == pair.rewritten->accumulator &&
      std::ranges::equal(
          pair.source->operands, pair.rewritten->operands,
          [&](ValueId a, ValueId b) { return identical(*source[a], *rewritten[b]); });
  source.step();
  return repeated ? source[pair.source->results[0]] : nullptr;
}

/// One of the two graphs, as it runs.
struct Side {
  Side(const Graph& of, ProgramInterpreter& run)
      : graph(&of), values(&run), agreed(of.types.size()) {}

  const Graph* graph;
  ProgramInterpreter* values;
  std::vector<bool> agreed;
};

class Lockstep {
 public:
  Lockstep(Side source, Side rewritten, bool finite, DType coarsest)
      : source_(std::move(source)),
        rewritten_(std::move(rewritten)),
        finite_(finite),
        coarsest_(coarsest),
        suspect_of_(rewritten_.graph->types.size(), none) {}

  std::optional<Divergence> run(const std::vector<NodePair>& pairs) {
    for (const NodePair& pair : pairs) {
      run_through(pair);
      compare(pair);
    }
    source_.values->finish();
    while (rewritten_.values->next() != nullptr) step_rewritten();
    const std::size_t first = first_suspect(rewritten_.graph->body.results);
    if (first == none) return std::nullopt;
    std::set<const Node*> paired;
    for (const NodePair& pair : pairs) paired.insert({pair.source, pair.rewritten});
    Divergence found = suspects_[first].divergence;
    found.only_in_source =
        unpaired_before(*source_.graph, found.pair.source, source_.agreed, paired);
    found.only_in_rewritten =
        unpaired_before(*rewritten_.graph, found.pair.rewritten, rewritten_.agreed, paired);
    return found;
  }

 private:
  /// A divergence that no later agreement has explained.
  struct Suspect {
    Divergence divergence;
    double gap = 0;
  };
  static constexpr std::size_t none = -1;

  std::size_t first_suspect(const std::vector<ValueId>& values) const {
    std::size_t first = none;
    for (const ValueId value : values) first = std::min(first, suspect_of_[value]);
    return first;
  }

  void step_rewritten(ProgramInterpreter::Shared known = nullptr) {
    const Node* const node = rewritten_.values->step(std::move(known));
    for (const ValueId result : node->results) suspect_of_[result] = first_suspect(node->operands);
  }

  void run_through(const NodePair& pair) {
    ProgramInterpreter& source = *source_.values;
    while (source.next() != pair.source) source.step();
    while (rewritten_.values->next() != pair.rewritten) step_rewritten();
    step_rewritten(step_source(pair, source, *rewritten_.values));
  }

  void compare(const NodePair& pair) {
    ProgramInterpreter& source = *source_.values;
    ProgramInterpreter& rewritten = *rewritten_.values;
    const ValueId a = pair.source->results[0];
    const ValueId b = pair.rewritten->results[0];
    const DType type = source[a]->type().dtype;
    const bool shared = source[a] == rewritten[b];
    const Agreement found = shared ? Agreement() : agreement(*source[a], *rewritten[b], finite_);
    // A rewrite may move a step across a pair. Then the difference is gone again further on.
    const bool explained = suspect_of_[b] == none ||
                           (found.judged > 0 && found.gap <= suspects_[suspect_of_[b]].gap / 16);
    if (found.wrong == 0 && found.newly_unpredictable == 0 && (shared || explained) &&
        found.gap <= largest_rounding_gap(type, coarsest_)) {
      source.replace(a, std::make_shared<const StoredBounds>(settled(*source[a], type)));
      rewritten.replace(b, source[a]);
      source_.agreed[a] = rewritten_.agreed[b] = true;
      suspect_of_[b] = none;
    } else if (found.wrong > 0 && suspect_of_[b] == none) {
      suspect_of_[b] = suspects_.size();
      suspects_.push_back({{pair, mismatch_of("its result", *source[a], *rewritten[b], found)},
                           found.gap > 0 ? found.gap : infinity});
    }
  }

  Side source_;
  Side rewritten_;
  bool finite_;
  DType coarsest_;
  std::vector<Suspect> suspects_;
  /// For each value of the rewritten graph, the first suspect that it rests on.
  std::vector<std::size_t> suspect_of_;
};

}  // namespace

std::vector<const Node*> computing_nodes(const Graph& graph) {
  std::vector<bool> varies(graph.types.size());
  for (const ValueId argument : graph.body.arguments) varies[argument] = true;
  std::vector<const Node*> nodes;
  for (const Node& node : graph.body.nodes) {
    if (std::ranges::none_of(node.operands, [&](ValueId id) { return varies[id]; })) continue;
    for (const ValueId result : node.results) varies[result] = true;
    if (node.op() != nullptr && !is_movement(*node.op())) nodes.push_back(&node);
  }
  return nodes;
}

std::vector<NodePair> align(const Changes& changes) {
  const ComparedGraph& source = changes.source;
  const ComparedGraph& rewritten = changes.rewritten;
  const std::vector<const Node*> a = computing_nodes(*source.graph);
  const std::vector<const Node*> b = computing_nodes(*rewritten.graph);
  const auto likeness = [&](Int i, Int j) {
    const Node& x = *a[i];
    const Node& y = *b[j];
    if (source.graph->types[x.results[0]] != rewritten.graph->types[y.results[0]] ||
        *x.op() != *y.op())
      return 0;
    if (source.number[x.results[0]] == rewritten.number[y.results[0]]) return sure;
    int like = 1;
    for (std::size_t k = 0; k < std::min(x.operands.size(), y.operands.size()); ++k) {
      if (source.number[x.operands[k]] != rewritten.number[y.operands[k]]) continue;
      like += source.varies[x.operands[k]] ? 1 : 3;
    }
    return std::min(like, sure - 1);
  };
  std::vector<NodePair> pairs;
  for (const auto& [i, j] : best_subsequence(std::ssize(a), std::ssize(b), likeness)) {
    pairs.push_back({a[i], b[j]});
  }
  return pairs;
}

void run_together(ProgramInterpreter& source, ProgramInterpreter& rewritten,
                  const std::vector<NodePair>& pairs) {
  for (const NodePair& pair : pairs) {
    while (source.next() != pair.source) source.step();
    while (rewritten.next() != pair.rewritten) rewritten.step();
    rewritten.step(step_source(pair, source, rewritten));
  }
  source.finish();
  rewritten.finish();
}

std::optional<Divergence> run_piecewise(const Graph& source_graph, ProgramInterpreter& source,
                                        const Graph& rewritten_graph, ProgramInterpreter& rewritten,
                                        const std::vector<NodePair>& pairs, bool finite,
                                        DType coarsest) {
  return Lockstep({source_graph, source}, {rewritten_graph, rewritten}, finite, coarsest)
      .run(pairs);
}

}  // namespace tensorcheck
