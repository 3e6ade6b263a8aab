// A specification leaves an implementation choices: how casts round, and whether subnormals flush.
// Allowing them all in one bound would hide a cast that was dropped or added. So both graphs first
// run as IEEE 754 would have them, and an element is wrong only if it stays wrong under each of the
// other choices.

#include "properties/verify/judge.h"

#include <fmt/core.h>

#include <algorithm>

#include "properties/verify/agreement.h"
#include "properties/verify/loop_control.h"
#include "properties/verify/merged_constants.h"
#include "reference/bounds/arithmetic.h"
#include "reference/vocabulary/limits.h"

namespace tensorcheck {
namespace {

/// Whether one of these stored tensors is quantized in both graphs, but differently.
bool requantized(const Graph& source, const std::vector<ValueId>& values, const Graph& rewritten,
                 const std::vector<ValueId>& others) {
  for (std::size_t i = 0; i < std::min(values.size(), others.size()); ++i) {
    const auto own = std::ranges::find(source.quantizations, values[i], &Quantization::stored);
    const auto other = std::ranges::find(rewritten.quantizations, others[i], &Quantization::stored);
    if (own == source.quantizations.end() || other == rewritten.quantizations.end()) continue;
    if (own->type != other->type) return true;
  }
  return false;
}

BoundInterpreter::Shared as_if_rounded(BoundTensor tensor, const Numerics& numerics) {
  const Arithmetic arithmetic(tensor.type.dtype, numerics);
  for (Bound& element : tensor.elements) {
    if (element.value != 0) element = arithmetic.rounded(element);
  }
  return std::make_shared<const BoundTensor>(std::move(tensor));
}

/// Throws TripLimitError where the whole graph would.
void count_trips(const std::optional<Graph>& control, const Numerics& numerics,
                 const std::vector<BoundInterpreter::Shared>& arguments) {
  if (control) BoundInterpreter(*control, numerics, arguments).finish();
}

/// Keeps only the f64 value of each result, since deep bounds allow anything, even an overflow.
void finish_on_values(BoundInterpreter& interpreter) {
  while (const Node* node = interpreter.step()) {
    for (const ValueId id : node->results) {
      if (!is_float(interpreter[id]->type.dtype)) continue;
      BoundTensor values = *interpreter[id];
      for (Bound& element : values.elements) {
        if (!element.unpredictable) element = Bound::exactly(element.value);
      }
      interpreter.replace(id, std::make_shared<const BoundTensor>(std::move(values)));
    }
  }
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
  BoundInterpreter source;
  BoundInterpreter rewritten;
};

Judge::Judge(const Graph& source, const Graph& rewritten, const Numerics& numerics)
    : source_(&source),
      rewritten_(&rewritten),
      numerics_(numerics),
      source_control_(loop_control(source)),
      rewritten_control_(loop_control(rewritten)) {
  for (std::size_t i = 0; i < std::min(source.body.results.size(), rewritten.body.results.size());
       ++i) {
    outputs_.push_back(
        {"result " + std::to_string(i), source.body.results[i], rewritten.body.results[i]});
  }
  for (const Variable& variable : source.variables) {
    const auto other = std::ranges::find(rewritten.variables, variable.name, &Variable::name);
    if (other != rewritten.variables.end() && (variable.written || other->written)) {
      outputs_.push_back({"@" + variable.name, variable.value, other->value});
    }
  }
  const std::vector<const Node*> computing = computing_nodes(source);
  computing_ = std::ssize(computing);
  // Pieces are compared by their values, which a quantization moves by more than a rounding.
  if (!source.quantizations.empty() || !rewritten.quantizations.empty()) return;
  if (computing_ >= 16 || std::ranges::count_if(computing, is_product_sum) >= 3) {
    pairs_ = align(source, rewritten);
  }
}

std::vector<std::string> Judge::output_names() const {
  std::vector<std::string> names;
  names.reserve(outputs_.size());
  for (const Output& output : outputs_) names.push_back(output.name);
  return names;
}

std::string Judge::type_difference() const {
  if (source_->body.results.size() != rewritten_->body.results.size()) {
    return fmt::format("it gives or prints {} tensor(s), expected {}",
                       rewritten_->body.results.size(), source_->body.results.size());
  }
  for (const Output& output : outputs_) {
    const TensorType& expected = source_->types[output.source];
    const TensorType& actual = rewritten_->types[output.rewritten];
    if (expected != actual) {
      return fmt::format("{} is {}, expected {}", output.name, to_string(actual),
                         to_string(expected));
    }
  }
  return "";
}

bool Judge::changes_quantized_type() const {
  return requantized(*source_, source_->body.arguments, *rewritten_, rewritten_->body.arguments) ||
         requantized(*source_, source_->body.results, *rewritten_, rewritten_->body.results);
}

std::string Judge::lost_variable() const {
  for (const Variable& variable : source_->variables) {
    if (variable.written &&
        std::ranges::count(rewritten_->variables, variable.name, &Variable::name) == 0) {
      return fmt::format("it writes @{}, which the rewritten program lacks", variable.name);
    }
  }
  return "";
}

Judge::Run Judge::start(const Arguments& arguments, const Numerics& numerics) const {
  return {{*source_, numerics, arguments}, {*rewritten_, numerics, arguments}};
}

Judgement Judge::summarize(const Run& run, double& blur) const {
  Judgement judgement;
  for (const Output& output : outputs_) {
    const BoundTensor& source = *run.source[output.source];
    const BoundTensor& rewritten = *run.rewritten[output.rewritten];
    const Agreement found = agreement(source, rewritten, !numerics_.non_finite);
    judgement.judged.push_back(found.judged > 0 || source.size() == 0);
    if (found.newly_unpredictable > 0 && numerics_.non_finite) judgement.newly_unpredictable = true;
    if (found.wrong > 0 && !judgement.difference) {
      judgement.difference = {mismatch_of(output.name, source, rewritten, found)};
    }
    // In units of the gap that tells formulas apart: past 1, a bound may hide a wrong one.
    const double limit = std::max(largest_rounding_gap(source.type.dtype), 0x1p-53);
    blur = std::max(blur, judgement.judged.back() ? found.blur / limit : infinity);
  }
  return judgement;
}

std::optional<Difference> Judge::confirmed(const Run& strict, const Arguments& arguments) const {
  const std::vector<bool> merged = merged_constants(*source_, *rewritten_);
  std::vector<Run> others;
  for (const Rounding rounding : {Rounding::nearest_even, Rounding::toward_zero}) {
    Numerics numerics = numerics_;
    numerics.to_float = rounding;
    numerics.subnormals = Subnormals::may_flush;
    Run& run = others.emplace_back(start(arguments, numerics));
    run.source.finish();
    while (const Node* node = run.rewritten.step()) {
      for (const ValueId id : node->results) {
        if (merged[id]) run.rewritten.replace(id, as_if_rounded(*run.rewritten[id], numerics));
      }
    }
  }
  for (const Output& output : outputs_) {
    const BoundTensor& source = *strict.source[output.source];
    const BoundTensor& rewritten = *strict.rewritten[output.rewritten];
    Agreement found;
    for (Int i = 0; i < source.size(); ++i) {
      const auto wrong_in = [&](const Run& run) {
        return contradicts((*run.source[output.source])[i], (*run.rewritten[output.rewritten])[i],
                           source.type.dtype, !numerics_.non_finite);
      };
      if (wrong_in(strict) && std::ranges::all_of(others, wrong_in))
        found.add_wrong(i, source.size());
    }
    if (found.wrong == 0) continue;
    return Difference{.mismatch = mismatch_of(output.name, source, rewritten, found),
                      .non_finite = !source[found.first_wrong].finite() ||
                                    !rewritten[found.first_wrong].finite()};
  }
  return std::nullopt;
}

/// An integer that the source defines, and that the rewritten program gets wrong even if each of
/// its overflows wraps. That is one of the things that "unpredictable" allows.
std::optional<Difference> Judge::new_overflow(const Run& run) const {
  // Integers that come from floats may be unpredictable only because their bounds grew too wide.
  bool from_floats = false;
  for_each_node(rewritten_->body, [&](const Node& node) {
    from_floats = from_floats ||
                  (node.op() != nullptr && is_float(rewritten_->types[node.operands[0]].dtype) &&
                   !is_float(rewritten_->types[node.results[0]].dtype));
  });
  for (const Output& output : outputs_) {
    const BoundTensor& source = *run.source[output.source];
    if (from_floats || is_float(source.type.dtype)) continue;
    const BoundTensor wrapped(run.rewritten[output.rewritten]->values());
    if (const Agreement found = agreement(source, wrapped, false); found.wrong > 0) {
      return Difference{mismatch_of(output.name, source, wrapped, found),
                        "the rewritten program overflows there, or is otherwise unpredictable"};
    }
  }
  return std::nullopt;
}

Judgement Judge::judge_whole(const Arguments& arguments, double& blur) const {
  Run run = start(arguments, numerics_);
  run.source.finish();
  try {
    count_trips(rewritten_control_, numerics_, arguments);
    run.rewritten.finish();
  } catch (const TripLimitError&) {
    // No rewrite makes a loop a hundred times as long on purpose.
    if (run.source.trips() > limit(Limit::loop_trips) / 100) throw;
    const std::string detail =
        fmt::format("it still loops after {} trips, where the source ends after {}",
                    limit(Limit::loop_trips), run.source.trips());
    return {Difference{.detail = detail}};
  }
  Judgement judgement = summarize(run, blur);
  if (judgement.difference) judgement.difference = confirmed(run, arguments);
  if (!judgement.difference && judgement.newly_unpredictable)
    judgement.difference = new_overflow(run);
  return judgement;
}

/// Whether the outputs, computed in f64 from end to end, differ by more than rounded constants
/// explain.
std::optional<Difference> Judge::drift(const Arguments& arguments) const {
  Run run = start(arguments, numerics_);
  finish_on_values(run.source);
  finish_on_values(run.rewritten);
  for (const Output& output : outputs_) {
    const BoundTensor& source = *run.source[output.source];
    const Agreement found = agreement(source, *run.rewritten[output.rewritten], true);
    if (found.gap <= largest_rounding_gap(source.type.dtype)) continue;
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
      *source_, run.source, *rewritten_, run.rewritten, pairs_, !numerics_.non_finite);
  double blur = 0;
  Judgement judgement = summarize(run, blur);
  if (!judgement.difference && !(divergence && blur > 1)) return judgement;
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

Judgement Judge::judge(const std::vector<Tensor>& inputs) const {
  Arguments arguments;
  arguments.reserve(inputs.size());
  for (const Tensor& input : inputs) arguments.push_back(std::make_shared<BoundTensor>(input));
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
