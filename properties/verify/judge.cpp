// A specification leaves an implementation choices: how casts round, and whether subnormals flush.
// Allowing them all in one bound would hide a cast that was dropped or added. So both graphs first
// run as IEEE 754 would have them, and an element is wrong only if it stays wrong under each of the
// other choices.

#include "properties/verify/judge.h"

#include <fmt/core.h>

#include <algorithm>

#include "properties/verify/agreement.h"
#include "properties/verify/ieee_results.h"
#include "properties/verify/loop_control.h"
#include "properties/verify/merged_constants.h"
#include "properties/verify/nodes.h"
#include "reference/bounds/arithmetic.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

void allow_rounding(BoundTensor& tensor, const Numerics& numerics) {
  const Arithmetic arithmetic(tensor.type.dtype, numerics);
  for (Bound& element : tensor.elements) {
    if (element.value != 0) element = arithmetic.rounded(element);
  }
}

/// For each value of `side`, whether it overflows by a choice that a rewrite may make otherwise:
/// the order of sums and products, or a type narrower than `widest` bits.
std::vector<bool> avoidable_overflows(const ComparedGraph& side, int widest) {
  std::vector<bool> avoidable(side.graph->types.size());
  for_each_node(side.graph->body, [&](const Node& node) {
    if (!rounds(*side.graph, node) || side.shared[node.results[0]]) return;
    const auto* binary = kernel_if<Binary>(*node.op());
    const bool reordered =
        binary != nullptr && binary->function <= BinaryFunction::mul && !side.changed(node);
    const bool widened = side.surplus[node.results[0]] > 0 && kept_bits(*side.graph, node) < widest;
    avoidable[node.results[0]] = reordered || widened;
  });
  return avoidable;
}

int widest_added_bits(const ComparedGraph& side) {
  int widest = 0;
  for_each_node(side.graph->body, [&](const Node& node) {
    if (rounds(*side.graph, node) && side.surplus[node.results[0]] > 0)
      widest = std::max(widest, kept_bits(*side.graph, node));
  });
  return widest;
}

/// An infinity may stand for a number that a wider type holds, and so for any from the largest on.
void allow_no_overflow(BoundTensor& tensor) {
  const double largest = float_format(tensor.type.dtype).max_finite;
  for (Bound& element : tensor.elements) {
    if (element.low == element.high && std::isinf(element.low))
      element.include(std::copysign(largest, element.low));
  }
}

/// Lets floats be rounded to the type `narrow`, and promises nothing of integers that it cannot
/// hold.
void allow_narrowing(BoundTensor& tensor, DType narrow, const Numerics& numerics) {
  const DType type = tensor.type.dtype;
  if (type == narrow || is_float(type) != is_float(narrow) || bit_width(type) < bit_width(narrow))
    return;
  const Arithmetic arithmetic(narrow, numerics);
  for (Bound& element : tensor.elements) {
    if (is_float(type)) {
      element = hull(element, arithmetic.rounded(element, true));
    } else if (bit_width(type) > bit_width(narrow) &&
               (element.low < static_cast<double>(min_integer(narrow)) ||
                element.high > static_cast<double>(max_integer(narrow)))) {
      element = hull(element, Bound::anything());
    }
  }
}

/// Throws TripLimitError where the whole graph would.
void count_trips(const std::optional<Graph>& control, const Numerics& numerics,
                 const Arguments& arguments) {
  if (control) arguments.start(*control, numerics).finish();
}

bool has_control_flow(const Graph& graph) {
  return std::ranges::any_of(graph.body.nodes, [](const Node& n) { return !n.regions().empty(); });
}

std::string places(const Graph& graph, const std::vector<const Node*>& nodes) {
  constexpr std::size_t most_shown = 4;
  std::string text;
  for (std::size_t i = 0; i < std::min(nodes.size(), most_shown); ++i) {
    if (i == 0 || nodes[i]->origin != nodes[i - 1]->origin) text += "\n  " + graph.place(*nodes[i]);
  }
  return nodes.size() > most_shown ? text + "\n  ..." : text;
}

}  // namespace

struct Judge::Run {
  ProgramInterpreter source;
  ProgramInterpreter rewritten;
};

double largest_gap(const Judgement& judgement) {
  double gap = 0;
  for (const auto& [source, rewritten] : judgement.outputs) {
    gap = std::max(gap, agreement(*source, *rewritten, true).gap);
  }
  return gap;
}

Judge::Judge(const Changes& changes, const Tolerance& tolerance)
    : source_(changes.source.graph),
      rewritten_(changes.rewritten.graph),
      changes_(&changes),
      numerics_(tolerance.numerics),
      narrows_to_(tolerance.narrows_to),
      coarsest_(tolerance.coarsest),
      source_control_(loop_control(*source_)),
      rewritten_control_(loop_control(*rewritten_)) {
  const std::vector<const Node*> computing = computing_nodes(*source_);
  computing_ = std::ssize(computing);
  // Pieces are compared by their values, which a quantization moves by more than a rounding.
  const bool is_quantized = !source_->quantizations.empty() || !rewritten_->quantizations.empty();
  if (!is_quantized && (computing_ >= 16 || std::ranges::count_if(computing, is_product_sum) >= 3))
    pairs_ = align(changes);
  // A source that may be narrowed gives more, and loops must be told apart.
  if (quickest_kernels(*source_) == Kernels::naive || narrows_to_ || has_control_flow(*source_) ||
      has_control_flow(*rewritten_))
    return;
  twins_ = is_deep() ? pairs_ : align(changes);
}

Judge::Run Judge::start(const Arguments& arguments, const Numerics& numerics,
                        const Adjustment& adjust_source, const Adjustment& adjust_rewritten) const {
  ProgramInterpreter rewritten = arguments.start(*rewritten_, numerics, adjust_rewritten);
  if (!narrows_to_)
    return {arguments.start(*source_, numerics, adjust_source), std::move(rewritten)};
  Arguments narrowed = arguments;
  for (ProgramInterpreter::Shared& argument : narrowed.values) {
    BoundTensor copy = unpacked(*argument);
    allow_narrowing(copy, *narrows_to_, numerics);
    argument = std::make_shared<const StoredBounds>(std::move(copy));
  }
  const auto narrow = [=, this](const Node& node, StoredBounds& result) {
    if (adjust_source) adjust_source(node, result);
    allow_narrowing(editable(result), *narrows_to_, numerics);
  };
  return {narrowed.start(*source_, numerics, narrow), std::move(rewritten)};
}

Judgement Judge::summarize(const Run& run, double& blur) const {
  Judgement judgement{.source_defined = !run.source.met_unpredictable(),
                      .rewritten_defined = !run.rewritten.met_unpredictable(),
                      .only_rewritten_traps = run.rewritten.undefined_by() != nullptr &&
                                              run.source.undefined_by() == nullptr};
  for (const Output& output : changes_->outputs) {
    const auto& [source, rewritten] = judgement.outputs.emplace_back(
        OutputBounds{run.source[output.source], run.rewritten[output.rewritten]});
    const Agreement found = agreement(*source, *rewritten, !numerics_.non_finite);
    if (found.wrong > 0 && !judgement.difference) {
      judgement.difference = {mismatch_of(output.name, *source, *rewritten, found)};
    }
    const TensorType& type = source->type();
    // In units of the gap that tells formulas apart: past 1, a bound may hide a wrong one.
    const double limit = std::max(largest_rounding_gap(type.dtype, coarsest_), 0x1p-53);
    blur = std::max(
        blur, found.judged > 0 || element_count(type.shape) == 0 ? found.blur / limit : infinity);
  }
  return judgement;
}

std::optional<Difference> Judge::confirmed(const Run& strict, const Arguments& arguments) const {
  // Without fast-math flags, a dialect that fixes each rounding leaves no other choice.
  const bool fixed = numerics_.determinacy == Determinacy::rounding;
  const bool has_choices = !fixed || std::ranges::any_of(changes_->outputs, [&](const Output& one) {
    return (liberties_behind(*source_, one.source) & may_reassociate) != 0;
  });
  const std::vector<bool> merged = merged_constants(*source_, *rewritten_);
  const std::vector<bool> in_source =
      avoidable_overflows(changes_->source, widest_added_bits(changes_->rewritten));
  const std::vector<bool> in_rewritten = avoidable_overflows(changes_->rewritten, 0);
  const bool merges = std::ranges::count(merged, true) > 0;
  std::vector<Run> others;
  for (const Rounding rounding : {Rounding::nearest_even, Rounding::toward_zero}) {
    if (!has_choices || (fixed && rounding != Rounding::nearest_even)) break;
    Numerics numerics = numerics_;
    numerics.to_float = rounding;
    if (!fixed) numerics.subnormals = Subnormals::may_flush;
    const auto adjust_source = [&, numerics](const Node& node, StoredBounds& result) {
      if (in_source[node.results[0]]) allow_no_overflow(editable(result));
      if (merges && may_be_merged(changes_->source, node))
        allow_rounding(editable(result), numerics);
    };
    const auto adjust_rewritten = [&, numerics](const Node& node, StoredBounds& result) {
      if (in_rewritten[node.results[0]]) allow_no_overflow(editable(result));
      if (merged[node.results[0]]) allow_rounding(editable(result), numerics);
    };
    Run& run = others.emplace_back(start(arguments, numerics, adjust_source, adjust_rewritten));
    run.source.finish();
    run.rewritten.finish();
  }
  for (const Output& output : changes_->outputs) {
    const BoundsView source = *strict.source[output.source];
    const BoundsView rewritten = *strict.rewritten[output.rewritten];
    std::vector<std::pair<BoundsView, BoundsView>> runs{{source, rewritten}};
    for (const Run& run : others)
      runs.emplace_back(*run.source[output.source], *run.rewritten[output.rewritten]);
    Agreement found;
    for (Int i = 0; i < source.size(); ++i) {
      const auto wrong_in = [&](const std::pair<BoundsView, BoundsView>& run) {
        return contradicts(run.first[i], run.second[i], source.type.dtype, !numerics_.non_finite);
      };
      if (std::ranges::all_of(runs, wrong_in)) found.add_wrong(i, source.size());
    }
    if (found.wrong == 0) continue;
    return Difference{.mismatch = mismatch_of(output.name, source, rewritten, found),
                      .non_finite = !source[found.first_wrong].finite() ||
                                    !rewritten[found.first_wrong].finite()};
  }
  return std::nullopt;
}

Judgement Judge::judge_whole(const Arguments& arguments, double& blur) const {
  Run run = start(arguments, numerics_);
  if (!twins_.empty()) run_together(run.source, run.rewritten, twins_);
  run.source.finish();
  try {
    count_trips(rewritten_control_, numerics_, arguments);
    run.rewritten.finish();
  } catch (const TripLimitError&) {
    // No rewrite makes a loop a hundred times as long on purpose. A lowering turns work into trips.
    const double lowered = rewritten_->numerics.has_poison ? source_->work() / 8 : 0;
    if (static_cast<double>(run.source.trips()) + lowered >
        static_cast<double>(limit(Limit::loop_trips)) / 100)
      throw;
    const std::string detail =
        fmt::format("it still loops after {} trips, where the source ends after {}",
                    limit(Limit::loop_trips), run.source.trips());
    return {Difference{.detail = detail, .endless = true}};
  }
  Judgement judgement = summarize(run, blur);
  if (judgement.difference) judgement.difference = confirmed(run, arguments);
  return judgement;
}

/// Whether the outputs, computed in f64 from end to end, differ by more than rounded constants
/// explain.
std::optional<Difference> Judge::drift(const Arguments& arguments) const {
  // Deep bounds allow anything, even an overflow.
  const auto on_values = [](const Node&, StoredBounds& result) {
    if (is_float(result.type().dtype)) keep_values(result);
  };
  Run run{arguments.start(*source_, numerics_, on_values),
          arguments.start(*rewritten_, numerics_, on_values)};
  run.source.finish();
  run.rewritten.finish();
  for (const Output& output : changes_->outputs) {
    const BoundsView source = *run.source[output.source];
    const Agreement found = agreement(source, *run.rewritten[output.rewritten], true);
    if (found.gap <= largest_rounding_gap(source.type.dtype, coarsest_)) continue;
    return Difference{.detail = fmt::format("{} then differs by {:.2g} of its largest value",
                                            output.name, found.gap)};
  }
  return std::nullopt;
}

Difference Judge::located(Difference difference, const Divergence& divergence) const {
  std::string where = fmt::format("the programs first part at {}\n  against {}",
                                  rewritten_->place(*divergence.pair.rewritten),
                                  source_->place(*divergence.pair.source));
  if (!divergence.only_in_source.empty()) {
    where += "\njust before it, only the source has" + places(*source_, divergence.only_in_source);
  }
  if (!divergence.only_in_rewritten.empty()) {
    where += "\njust before it, only the rewritten program has" +
             places(*rewritten_, divergence.only_in_rewritten);
  }
  difference.detail = where + "\n" + difference.detail;
  difference.mismatch = divergence.mismatch;
  const auto blame = [&](const Graph& graph, const Node* node) {
    const std::string& op = graph.origins[node->origin].op;
    if (std::ranges::count(difference.ops, op) == 0) difference.ops.push_back(op);
  };
  for (const Node* node : divergence.only_in_source) blame(*source_, node);
  for (const Node* node : divergence.only_in_rewritten) blame(*rewritten_, node);
  if (difference.ops.empty()) blame(*source_, divergence.pair.source);
  return difference;
}

Judgement Judge::judge_piecewise(const Arguments& arguments) const {
  Run run = start(arguments, numerics_);
  const std::optional<Divergence> divergence = run_piecewise(
      *source_, run.source, *rewritten_, run.rewritten, pairs_, !numerics_.non_finite, coarsest_);
  double blur = 0;
  Judgement judgement = summarize(run, blur);
  // Results that agree to nearly all the bits of an f64 come from one formula, paired wrongly.
  // Past a suspect, bounds may have grown until they predict nothing, and show no gap either.
  const bool alike =
      largest_gap(judgement) < 0x1p-40 && std::ranges::none_of(
                                              judgement.outputs,
                                              [](const OutputBounds& output) {
                                                return has_unpredictable(*output.source) ||
                                                       has_unpredictable(*output.rewritten);
                                              });
  if (!judgement.difference && (!divergence || blur <= 1 || alike)) return judgement;
  // A rewrite may rely on how a value came about, which a cut forgets, and a pair may be a wrong
  // guess. So a difference counts only if it shows without any cut, too.
  std::optional<Difference> evidence = drift(arguments);
  if (!evidence && judgement.difference) evidence = judge_whole(arguments, blur).difference;
  if (evidence && divergence) return {located(*evidence, *divergence)};
  if (evidence) {
    judgement.difference->non_finite = evidence->non_finite;
    judgement.difference->detail = "from the last values on which the programs agree";
    return judgement;
  }
  judgement.difference.reset();
  judgement.doubt = "the programs part, but by too little to show in their results";
  if (divergence) judgement.doubt += ", at " + rewritten_->place(*divergence->pair.rewritten);
  return judgement;
}

Judgement Judge::judge(const Arguments& arguments) const {
  constexpr Int hopelessly_deep = 64;
  count_trips(source_control_, numerics_, arguments);
  double blur = 0;
  if (computing_ >= hopelessly_deep && !pairs_.empty()) {
    try {
      count_trips(rewritten_control_, numerics_, arguments);
      return judge_piecewise(arguments);
    } catch (const TripLimitError&) {
      // Only a run of each whole program tells whose loop it is.
      return judge_whole(arguments, blur);
    }
  }
  Judgement whole = judge_whole(arguments, blur);
  if (pairs_.empty() || whole.difference || blur <= 1) return whole;
  return judge_piecewise(arguments);
}

}  // namespace tensorcheck
