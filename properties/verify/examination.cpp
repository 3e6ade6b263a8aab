#include "properties/verify/examination.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "properties/verify/agreement.h"
#include "properties/verify/idealized.h"
#include "properties/verify/needles.h"
#include "properties/verify/nodes.h"
#include "properties/verify/shrink_inputs.h"
#include "properties/verify/thresholds.h"
#include "properties/verify/undefined.h"

namespace tensorcheck {
namespace {

/// In units of `Graph::work`, about a second: for the default cases, for those aimed at thresholds,
/// and for shrinking.
constexpr double work_budget = 0x1p27;

Int affordable_runs(const Graph& graph, double runs_for_each, Int most) {
  return static_cast<Int>(
      std::min(work_budget / (runs_for_each * graph.work() + 1), static_cast<double>(most)));
}

bool is_quantized(const Changes& changes) {
  return !changes.source.graph->quantizations.empty() ||
         !changes.rewritten.graph->quantizations.empty();
}

std::vector<ValueFamily> families_of(const CompareOptions& options) {
  if (options.values.empty()) return every<ValueFamily>();
  return options.values;
}

Tolerance tolerance_of(const Changes& changes, const CompareOptions& options) {
  Numerics numerics = changes.source.graph->numerics.value_or(tosa_numerics);
  numerics.non_finite = !options.assume_finite;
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

double largest_gap(const Judgement& judgement) {
  double gap = 0;
  for (const auto& [source, rewritten] : judgement.outputs) {
    gap = std::max(gap, agreement(*source, *rewritten, true).gap);
  }
  return gap;
}

}  // namespace

struct Examination::Ideal {
  Ideal(const Changes& real, Tolerance tolerance, DType coarsest)
      : graphs(real, tolerance.narrows_to),
        changes(graphs.source, graphs.rewritten),
        judge(changes, without_overflow(tolerance, coarsest)),
        evidence(real.outputs.size()) {}

  /// An f64 does not overflow where the real types do.
  static Tolerance without_overflow(Tolerance tolerance, DType coarsest) {
    tolerance.numerics.non_finite = false;
    if (tolerance.narrows_to && is_float(*tolerance.narrows_to)) tolerance.narrows_to.reset();
    tolerance.coarsest = coarser(tolerance.coarsest, coarsest);
    return tolerance;
  }

  Idealized graphs;
  Changes changes;
  Judge judge;
  std::vector<Evidence> evidence;
};

Examination::Examination(const Changes& changes, const CompareOptions& options, Int instances,
                         Record& record)
    : changes_(&changes),
      options_(&options),
      record_(&record),
      families_(families_of(options)),
      tolerance_(tolerance_of(changes, options)),
      coarsest_(coarsest_float(*changes.source.graph, *changes.rewritten.graph)),
      judge_(changes, tolerance_),
      precision_(changes, tolerance_),
      drawer_(*changes.source.graph, *changes.rewritten.graph, options.seed, options.assume_finite),
      evidence_(changes.outputs.size()) {
  const Graph& source = *changes.source.graph;
  constexpr Int most_aimed = 1 << 12;
  if (options.cases) {
    cases_ = (*options.cases + instances - 1) / instances;
    aimed_cases_ = cases_ / 3;
  } else {
    cases_ = std::max(affordable_runs(source, 1, default_cases) / instances, std::ssize(families_));
    aimed_cases_ = affordable_runs(source, 2, most_aimed) / instances;
  }
  if (source.body.arguments.empty()) cases_ = 1;
  for (const Output& output : changes.outputs) {
    terms_.push_back(changes.untouched(output) || is_quantized(changes)
                         ? 1
                         : std::max(longest_sum(changes.source, output.source),
                                    longest_sum(changes.rewritten, output.rewritten)));
  }
  record.compared.resize(changes.outputs.size());
}

Examination::~Examination() = default;

std::optional<Counterexample> Examination::run() {
  std::optional<Counterexample> found = try_drawn();
  if (!found && draws(ValueFamily::special)) found = try_thresholds();
  if (!found && needs_ideal()) found = try_dense();
  if (!found && has_long_sum() && draws(ValueFamily::exact)) found = try_needles();
  if (!found) conclude();
  return found;
}

bool Examination::draws(ValueFamily family) const {
  return std::ranges::count(families_, family) > 0;
}

bool Examination::has_long_sum() const {
  return std::ranges::any_of(terms_, [&](Int terms) { return is_long_sum(terms, coarsest_); });
}

bool Examination::needs_ideal() const {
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

Examination::Ideal& Examination::ideal() {
  if (!ideal_) ideal_ = std::make_unique<Ideal>(*changes_, tolerance_, coarsest_);
  return *ideal_;
}

Judgement Examination::judge(Model model, const std::vector<Tensor>& inputs) {
  if (model == Model::ideal) {
    std::vector<Tensor> wide;
    std::ranges::transform(inputs, std::back_inserter(wide), idealized);
    Judgement judgement = ideal().judge.judge(exact_arguments(wide));
    if (judgement.difference) {
      std::string& detail = judgement.difference->detail;
      detail += detail.empty() ? "" : "\n";
      detail += "with no rounding in sums, nor in the operators that the rewrite leaves alone";
    }
    return judgement;
  }
  const Arguments arguments = exact_arguments(inputs);
  Judgement judgement = judge_.judge(arguments);
  if (!judgement.difference)
    judgement.difference = newly_undefined(*changes_, tolerance_.numerics, arguments, judgement);
  if (!judgement.difference) judgement.difference = precision_.judge(arguments);
  if (judgement.difference || judgement.doubt.empty()) return judgement;
  // Pieces may part only because they were paired wrongly, or a long sum lies between them.
  Judgement sharper = judge(Model::ideal, inputs);
  if (sharper.difference) return sharper;
  if (sharper.doubt.empty()) judgement.doubt.clear();
  return judgement;
}

std::optional<Judgement> Examination::attempt(Model model, const std::vector<Tensor>& inputs) {
  try {
    Judgement judgement = judge(model, inputs);
    record_->ran = true;
    if (record_->doubt.empty()) record_->doubt = judgement.doubt;
    return judgement;
  } catch (const TripLimitError& error) {
    ++record_->endless_runs;
    record_->endless_loop = error.what();
    return std::nullopt;
  }
}

template <class Aims>
std::vector<Tensor> Examination::aimed(const Aims& aims, Int round,
                                       const std::vector<Tensor>& inputs) const {
  try {
    return drawer_.made_valid(aims.aim(round, inputs));
  } catch (const TripLimitError&) {
    return inputs;
  }
}

bool Examination::weigh(Model model, const Judgement& judgement, bool general,
                        std::optional<Int> terms) {
  const bool real = model == Model::real;
  if (real && tolerance_.numerics.non_finite && !tolerance_.narrows_to &&
      is_newly_unpredictable(judgement)) {
    record_->caveat = "on some inputs, only the rewritten program is unpredictable";
  }
  bool vague = false;
  for (std::size_t k = 0; k < evidence_.size(); ++k) {
    const DType type = changes_->source.graph->types[changes_->outputs[k].source].dtype;
    const Observation seen = observe(
        *judgement.outputs[k].source, *judgement.outputs[k].rewritten,
        !real || options_->assume_finite, std::min(terms_[k], terms.value_or(terms_[k])),
        is_float(type) ? float_format(coarser(type, tolerance_.coarsest)).unit_roundoff : 0);
    (real ? evidence_ : ideal().evidence)[k].add(seen, general);
    vague = vague || seen.vague;
  }
  return vague;
}

std::optional<Counterexample> Examination::try_drawn() {
  const bool has_choice = !changes_->source.graph->body.arguments.empty() &&
                          (draws(ValueFamily::exact) || draws(ValueFamily::real));
  bool first_real = true;
  for (const Int end = record_->next_case + cases_; record_->next_case < end;) {
    const Int number = record_->next_case++;
    const ValueFamily family = families_[number % families_.size()];
    const Int round = number / std::ssize(families_);
    // Large values make long loops, and each costs the whole limit.
    if (record_->endless_runs >= (family == ValueFamily::exact ? 4 : 2)) continue;
    std::vector<Tensor> inputs = drawer_.draw(family, round);
    std::optional<Judgement> judgement = attempt(Model::real, inputs);
    if (!judgement) continue;
    if (judgement->difference)
      return shrunk(Model::real, std::move(inputs), std::move(*judgement->difference));
    weigh(Model::real, *judgement, family != ValueFamily::special || !has_choice);
    if (family != ValueFamily::real || !std::exchange(first_real, false)) continue;
    if (auto found = try_cancellation(*judgement)) return found;
  }
  return std::nullopt;
}

/// One input may make any reordering cancel, so it takes several in a row.
std::optional<Counterexample> Examination::try_cancellation(const Judgement& first) {
  constexpr Int inputs_in_a_row = 8;
  if (judge_.is_deep() || options_->narrows_to || is_quantized(*changes_)) return std::nullopt;
  for (std::size_t k = 0; k < terms_.size(); ++k) {
    const Output& output = changes_->outputs[k];
    std::optional<Mismatch> mismatch = far_wider(output, first.outputs[k], terms_[k]);
    std::vector<Tensor> inputs;
    for (Int round = 0; mismatch && round < inputs_in_a_row; ++round) {
      inputs = drawer_.draw_near_one(ValueFamily::real, round);
      const std::optional<Judgement> next = attempt(Model::real, inputs);
      mismatch =
          next && !next->difference ? far_wider(output, next->outputs[k], terms_[k]) : std::nullopt;
    }
    if (!mismatch) continue;
    return Counterexample{std::move(inputs),
                          {std::move(mismatch),
                           "precision is lost: the rewritten program allows that, which no "
                           "reordering explains"}};
  }
  return std::nullopt;
}

std::optional<Counterexample> Examination::try_thresholds() {
  if (aimed_cases_ == 0) return std::nullopt;
  const ThresholdInputs thresholds(*changes_, tolerance_.numerics, options_->seed);
  for (Int round = 0; round < std::min(aimed_cases_, thresholds.rounds()); ++round) {
    if (record_->endless_runs >= 2) break;
    std::vector<Tensor> inputs = aimed(thresholds, round, drawer_.draw(ValueFamily::exact, round));
    std::optional<Judgement> judgement = attempt(Model::real, inputs);
    if (!judgement) continue;
    if (judgement->difference)
      return shrunk(Model::real, std::move(inputs), std::move(*judgement->difference));
    weigh(Model::real, *judgement, false);
  }
  return std::nullopt;
}

/// Without the rounding of sums, each term shows in the result of one dense input.
std::optional<Counterexample> Examination::try_dense() {
  const ValueFamily family = draws(ValueFamily::real) ? ValueFamily::real : families_[0];
  const auto longest = static_cast<double>(std::ranges::max(terms_));
  bool searched = false;
  for (Int round = 0; round < std::clamp<Int>(cases_ / 6, 1, 16); ++round) {
    if (record_->endless_runs >= 2) break;
    // Smaller numbers keep a sum from saturating the clamp or the sigmoid after it.
    const double shrinkage = std::pow(longest, -std::array{0.25, 0.0, 0.5, 1.0}[round / 2 % 4]);
    std::vector<Tensor> inputs = drawer_.draw_near_one(family, round, std::ilogb(shrinkage));
    std::optional<Judgement> judgement = attempt(Model::ideal, inputs);
    if (!judgement) continue;
    if (judgement->difference)
      return shrunk(Model::ideal, std::move(inputs), std::move(*judgement->difference));
    if (!weigh(Model::ideal, *judgement, true) || !has_long_sum()) continue;
    if (std::exchange(searched, true)) continue;
    if (auto found = try_halves(std::move(inputs))) return found;
  }
  return std::nullopt;
}

/// The values differ, but so they would by rounded constants. Clearing the half of an argument that
/// has less of the difference, again and again, leaves a faulty term to stand alone.
std::optional<Counterexample> Examination::try_halves(std::vector<Tensor> inputs) {
  Int budget = 8 * cases_;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    if (!is_float(inputs[k].dtype())) continue;
    std::vector<Tensor> kept = inputs;
    for (Int begin = 0, end = kept[k].size(); end - begin > 1 && budget > 0; budget -= 2) {
      const Int middle = (begin + end) / 2;
      std::array halves{kept, kept};
      std::array<double, 2> gaps{};
      for (Int i = begin; i < end; ++i) halves[i < middle ? 1 : 0][k].set(i, 0);
      for (const int half : {0, 1}) {
        std::optional<Judgement> judgement = attempt(Model::ideal, halves[half]);
        if (!judgement) return std::nullopt;
        if (judgement->difference)
          return shrunk(Model::ideal, std::move(halves[half]), std::move(*judgement->difference));
        gaps[half] = largest_gap(*judgement);
      }
      (gaps[0] >= gaps[1] ? end : begin) = middle;
      kept = std::move(halves[gaps[0] >= gaps[1] ? 0 : 1]);
    }
  }
  return std::nullopt;
}

std::optional<Counterexample> Examination::try_needles() {
  const NeedleInputs needles(*changes_, tolerance_.numerics, coarsest_, options_->seed);
  // Where the dense inputs were clear, a few needles only cover for a result that saturated.
  const bool vague = std::ranges::any_of(ideal().evidence, &Evidence::was_vague);
  const Int rounds = std::min(needles.rounds(), vague ? 4 * cases_ : cases_ / 6 + 1);
  for (Int round = 0; round < rounds && record_->endless_runs < 2; ++round) {
    std::vector<Tensor> inputs =
        aimed(needles, round, drawer_.draw_near_one(ValueFamily::exact, round));
    std::optional<Judgement> judgement = attempt(Model::ideal, inputs);
    if (!judgement) continue;
    if (judgement->difference)
      return shrunk(Model::ideal, std::move(inputs), std::move(*judgement->difference));
    weigh(Model::ideal, *judgement, true,
          needles.reaches_every_sum() ? std::optional(NeedleInputs::terms) : std::nullopt);
  }
  if (vague && rounds < needles.rounds()) {
    record_->caveat =
        fmt::format("only sparse inputs decide its long sums, and {}% of the terms had their turn",
                    100 * rounds / needles.rounds());
  }
  return std::nullopt;
}

void Examination::conclude() {
  for (std::size_t k = 0; k < evidence_.size(); ++k) {
    const bool sharper = ideal_ && ideal_->evidence[k].has_general_input();
    const Evidence& best = sharper ? ideal_->evidence[k] : evidence_[k];
    if (evidence_[k].compared() || (sharper && best.compared())) record_->compared[k] = true;
    if (best.inconclusive() && record_->doubt.empty()) {
      record_->doubt =
          changes_->outputs[k].name + " differs, but its bounds are too wide to say whether it may";
    }
  }
}

Counterexample Examination::shrunk(Model model, std::vector<Tensor> inputs, Difference difference) {
  if (!options_->shrink_inputs || difference.endless)
    return {std::move(inputs), std::move(difference)};
  Int endless = 0;
  const auto fails = [&](Model in, const std::vector<Tensor>& simpler) {
    try {
      std::optional<Difference> found = endless < 2 ? judge(in, simpler).difference : std::nullopt;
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
  shrink_inputs(inputs, affordable_runs(*changes_->source.graph, 2, most_tries),
                [&](const std::vector<Tensor>& simpler) { return fails(model, simpler); });
  // What is left is often so sparse that the real bounds show it too.
  if (model == Model::ideal) fails(Model::real, inputs);
  return {std::move(inputs), std::move(difference)};
}

}  // namespace tensorcheck
