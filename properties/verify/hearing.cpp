#include "properties/verify/hearing.h"

#include <algorithm>

#include "properties/verify/idealized.h"
#include "properties/verify/nan_bits.h"
#include "properties/verify/needles.h"
#include "properties/verify/nodes.h"
#include "properties/verify/shrink_inputs.h"
#include "properties/verify/undefined.h"

namespace tensorcheck {
namespace {

bool is_quantized(const Changes& changes) {
  return !changes.source.graph->quantizations.empty() ||
         !changes.rewritten.graph->quantizations.empty();
}

bool has_sinusoid(const Graph& graph) {
  bool found = false;
  for_each_node(graph.body, [&](const Node& node) {
    const Unary* const unary = node.op() != nullptr ? kernel_if<Unary>(*node.op()) : nullptr;
    found = found || (unary != nullptr && (unary->function == UnaryFunction::sin ||
                                           unary->function == UnaryFunction::cos));
  });
  return found;
}

Tolerance tolerance_of(const Changes& changes, const CompareOptions& options) {
  Numerics numerics = changes.source.graph->numerics;
  numerics.non_finite = !options.assume_finite;
  // Sinusoids that only a lowering has are as accurate as its own dialect says.
  numerics.close_sinusoids |=
      changes.rewritten.graph->numerics.close_sinusoids && !has_sinusoid(*changes.source.graph);
  const std::optional<DType> type = options.narrows_to;
  if (type && is_float(*type)) return {numerics, type, *type};
  // In a quantized program it is the type of the stored integers, whose sums are wider.
  if (is_quantized(changes)) return {numerics};
  return {numerics, type};
}

Int longest_sum(const ComparedGraph& side, ValueId result) {
  const std::vector<bool> behind = values_behind(*side.graph, result);
  Int longest = 1;
  for_each_node(side.graph->body, [&](const Node& node) {
    if (node.op() == nullptr || !behind[node.results[0]]) return;
    if (side.varies[node.results[0]]) longest = std::max(longest, summed_terms(*side.graph, node));
  });
  return longest;
}

}  // namespace

Int affordable_runs(const Changes& changes, double weight, Int most) {
  constexpr double work_budget = 0x1p27;
  // A lowering spells its steps out, and those that only move elements cost little.
  constexpr double usual_growth = 4;
  const double work =
      std::max(changes.source.graph->work(), changes.rewritten.graph->work() / usual_growth);
  return static_cast<Int>(std::min(work_budget / (weight * work + 1), static_cast<double>(most)));
}

struct Hearing::Ideal {
  Ideal(const Changes& real, Tolerance tolerance, DType coarsest)
      : graphs(real, tolerance.narrows_to),
        changes(graphs.source, graphs.rewritten),
        judge(changes, without_overflow(tolerance, coarsest)),
        evidence(real.outputs.size()) {}

  /// An f64 does not overflow where the real types do.
  static Tolerance without_overflow(Tolerance tolerance, DType coarsest) {
    tolerance.numerics.non_finite = false;
    tolerance.numerics.determinacy = Determinacy::none;
    if (tolerance.narrows_to && is_float(*tolerance.narrows_to)) tolerance.narrows_to.reset();
    tolerance.coarsest = coarsest;
    return tolerance;
  }

  Idealized graphs;
  Changes changes;
  Judge judge;
  std::vector<Evidence> evidence;
};

Hearing::Hearing(const Changes& changes, const CompareOptions& options, Record& record)
    : changes_(&changes),
      options_(&options),
      record_(&record),
      tolerance_(tolerance_of(changes, options)),
      coarsest_(coarser(coarsest_float(*changes.source.graph, *changes.rewritten.graph),
                        tolerance_.coarsest)),
      quickest_(quickest_kernels(*changes.source.graph)),
      judge_(changes, tolerance_),
      precision_(changes, tolerance_),
      ieee_(changes),
      evidence_(changes.outputs.size()) {
  for (const Output& output : changes.outputs) {
    terms_.push_back(changes.untouched(output) || is_quantized(changes)
                         ? 1
                         : std::max(longest_sum(changes.source, output.source),
                                    longest_sum(changes.rewritten, output.rewritten)));
  }
  record.compared.resize(changes.outputs.size());
}

Hearing::~Hearing() = default;

bool Hearing::has_long_sum() const {
  return std::ranges::any_of(terms_, [&](Int terms) { return is_long_sum(terms, coarsest_); });
}

bool Hearing::has_plain_bounds() const {
  // The twiddles of a lowered Fourier transform are as wide as a library's sine may be wrong.
  return !judge_.is_deep() && !options_->narrows_to && !is_quantized(*changes_) &&
         (has_sinusoid(*changes_->source.graph) || !has_sinusoid(*changes_->rewritten.graph));
}

bool Hearing::ideal_was_vague() const {
  return ideal_ && std::ranges::any_of(ideal_->evidence, &Evidence::was_vague);
}

bool Hearing::needs_ideal() const {
  // A quantization rounds on purpose, and where it does rests on the errors before it.
  if (is_quantized(*changes_) || changes_->source.graph->body.arguments.empty()) return false;
  for (std::size_t k = 0; k < evidence_.size(); ++k) {
    const Output& output = changes_->outputs[k];
    if (changes_->untouched(output) || !changes_->source.varies[output.source]) continue;
    const Evidence& evidence = evidence_[k];
    if (evidence.apart() || evidence.was_vague() || !evidence.has_general_input()) return true;
  }
  return has_long_sum();
}

Hearing::Ideal& Hearing::ideal() {
  if (!ideal_) ideal_ = std::make_unique<Ideal>(*changes_, tolerance_, coarsest_);
  return *ideal_;
}

Judgement Hearing::judge(Model model, const std::vector<Tensor>& inputs, Kernels kernels) {
  if (model == Model::ideal) {
    std::vector<Tensor> wide;
    std::ranges::transform(inputs, std::back_inserter(wide), idealized);
    Judgement judgement = ideal().judge.judge(Arguments(wide, kernels));
    if (judgement.difference) {
      std::string& detail = judgement.difference->detail;
      detail += detail.empty() ? "" : "\n";
      detail += "with no rounding in sums, nor in the operators that the rewrite leaves alone";
    }
    return judgement;
  }
  const Arguments arguments(inputs, kernels);
  Judgement judgement = judge_.judge(arguments);
  if (!judgement.difference)
    judgement.difference = newly_undefined(*changes_, tolerance_.numerics, arguments, judgement);
  if (!judgement.difference && !tolerance_.narrows_to && !is_quantized(*changes_))
    judgement.difference = ieee_.judge(judgement);
  if (!judgement.difference && !tolerance_.narrows_to)
    judgement.difference = differs_by_nan_bits(*changes_, tolerance_.numerics, arguments);
  if (!judgement.difference) judgement.difference = precision_.judge(arguments);
  if (judgement.difference || judgement.doubt.empty()) return judgement;
  // Pieces may part only because they were paired wrongly, or a long sum lies between them.
  Judgement sharper = judge(Model::ideal, inputs, kernels);
  if (sharper.difference) return sharper;
  if (sharper.doubt.empty()) judgement.doubt.clear();
  return judgement;
}

std::optional<Judgement> Hearing::attempt(Model model, const std::vector<Tensor>& inputs,
                                          std::optional<Kernels> kernels) {
  try {
    Judgement judgement = judge(model, inputs, kernels.value_or(quickest_));
    if (judgement.difference && kernels.value_or(quickest_) != Kernels::naive) {
      judgement = {};
      fast::PlaneReuse::give_back();
      judgement = judge(model, inputs, Kernels::naive);
    }
    if (judgement.difference) {
      refute(shrunk(model, inputs, std::move(*judgement.difference)));
      return std::nullopt;
    }
    record_->ran = true;
    if (record_->doubt.empty()) record_->doubt = judgement.doubt;
    return judgement;
  } catch (const TripLimitError& error) {
    ++record_->endless_runs;
    record_->endless_loop = error.what();
    return std::nullopt;
  }
}

bool Hearing::weigh(Model model, const Judgement& judgement, Weight weight,
                    std::optional<Int> terms) {
  const bool real = model == Model::real;
  if (real && tolerance_.numerics.non_finite && !tolerance_.narrows_to &&
      is_newly_unpredictable(judgement)) {
    record_->caveat = "on some inputs, only the rewritten program is unpredictable";
  }
  // A narrower type overflows sooner, by design.
  const bool finite = !real || options_->assume_finite || tolerance_.narrows_to;
  bool vague = false;
  for (std::size_t k = 0; k < evidence_.size(); ++k) {
    const DType type = changes_->source.graph->types[changes_->outputs[k].source].dtype;
    const Observation seen = observe(*judgement.outputs[k].source, *judgement.outputs[k].rewritten,
                                     finite, std::min(terms_[k], terms.value_or(terms_[k])),
                                     is_float(type) ? coarser(type, tolerance_.coarsest) : type);
    (real ? evidence_ : ideal().evidence)[k].add(seen, weight);
    vague = vague || seen.vague;
  }
  return vague;
}

std::optional<Counterexample> Hearing::conclude() {
  if (counterexample_) return std::move(counterexample_);
  for (std::size_t k = 0; k < evidence_.size(); ++k) {
    const bool sharper = ideal_ && ideal_->evidence[k].has_general_input();
    const Evidence& best = sharper ? ideal_->evidence[k] : evidence_[k];
    if (evidence_[k].compared() || (sharper && best.compared())) record_->compared[k] = true;
    if (best.inconclusive() && record_->doubt.empty()) {
      record_->doubt =
          changes_->outputs[k].name + " differs, but its bounds are too wide to say whether it may";
    }
  }
  return std::nullopt;
}

Counterexample Hearing::shrunk(Model model, std::vector<Tensor> inputs, Difference difference) {
  if (!options_->shrink_inputs || difference.endless)
    return {std::move(inputs), std::move(difference)};
  Int endless = 0;
  const auto fails = [&](Model in, const std::vector<Tensor>& simpler) {
    try {
      std::optional<Difference> found =
          endless < 2 ? judge(in, simpler, Kernels::naive).difference : std::nullopt;
      if (!found || found->endless) return false;
      difference = std::move(*found);
      return true;
    } catch (const LimitError&) {
      ++endless;
      return false;
    }
  };
  // A failing try runs both graphs three times.
  constexpr Int most_tries = 2000;
  shrink_inputs(inputs, affordable_runs(*changes_, 2, most_tries),
                [&](const std::vector<Tensor>& simpler) { return fails(model, simpler); });
  // What is left is often so sparse that the real bounds show it too.
  if (model == Model::ideal) fails(Model::real, inputs);
  return {std::move(inputs), std::move(difference)};
}

}  // namespace tensorcheck
