#include "properties/verify/examination.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "properties/verify/corners.h"
#include "properties/verify/ieee_results.h"
#include "properties/verify/inputs.h"
#include "properties/verify/needles.h"
#include "properties/verify/proof.h"
#include "properties/verify/thresholds.h"

namespace tensorcheck {
namespace {

/// Whether the source gave the same in each output that does not hold floats.
bool same_integers(const Judgement& a, const Judgement& b) {
  return std::ranges::equal(a.outputs, b.outputs, [](const OutputBounds& x, const OutputBounds& y) {
    return is_float(x.source->type().dtype) ||
           BoundsView(*x.source).values() == BoundsView(*y.source).values();
  });
}

/// The first `count` elements of the tensors `head`, one after the other, and then those of `tail`.
std::vector<Tensor> spliced(const std::vector<Tensor>& head, std::vector<Tensor> tail, Int count) {
  for (std::size_t k = 0; k < head.size() && count > 0; count -= head[k++].size()) {
    const std::size_t bytes = std::min(count, head[k].size()) * byte_size(head[k].dtype());
    std::ranges::copy(head[k].bytes().first(bytes), tail[k].bytes().begin());
  }
  return tail;
}

class Examination {
 public:
  Examination(const Changes& changes, const CompareOptions& options, Int instances, Record& record)
      : changes_(&changes),
        seed_(options.seed),
        finite_(options.assume_finite),
        record_(&record),
        families_(options.values.empty() ? every<ValueFamily>() : options.values),
        hearing_(changes, options, record),
        drawer_(*changes.source.graph, *changes.rewritten.graph, seed_, options.assume_finite) {
    const Graph& source = *changes.source.graph;
    constexpr Int most_aimed = 1 << 12;
    if (options.cases) {
      cases_ = (*options.cases + instances - 1) / instances;
      aimed_cases_ = cases_ / 3;
    } else {
      cases_ =
          std::max(affordable_runs(changes, 1, default_cases) / instances, std::ssize(families_));
      aimed_cases_ = std::max<Int>(affordable_runs(changes, 2, most_aimed) / instances, 3);
    }
    if (source.body.arguments.empty()) cases_ = 1;
  }

  std::optional<Counterexample> run(const CompareOptions& options, Int instances) {
    try_drawn();
    if (goes_on() && aimed_cases_ > 0 && draws(ValueFamily::special)) try_thresholds();
    if (goes_on() && draws(ValueFamily::special)) try_corners();
    if (goes_on() && hearing_.needs_ideal()) try_dense();
    if (goes_on() && hearing_.has_long_sum() && draws(ValueFamily::exact)) try_needles();
    if (!hearing_.refuted()) seek_proof(*changes_, options, instances, hearing_, *record_);
    return hearing_.conclude();
  }

 private:
  struct Tried {
    std::vector<Tensor> inputs;
    Judgement judgement;
  };

  bool draws(ValueFamily family) const { return std::ranges::count(families_, family) > 0; }

  /// Large values make long loops, and each costs the whole limit.
  bool goes_on(Int endless_runs = 2) const {
    return !hearing_.refuted() && record_->endless_runs < endless_runs;
  }

  /// What `aims` makes of `inputs` for `round`; they stay as they are if a loop is past its limit.
  template <class Aims>
  std::vector<Tensor> aimed(const Aims& aims, Int round, const std::vector<Tensor>& inputs) const {
    try {
      return drawer_.made_valid(aims.aim(round, inputs));
    } catch (const TripLimitError&) {
      return inputs;
    }
  }

  void try_drawn() {
    const bool has_choice = !changes_->source.graph->body.arguments.empty() &&
                            (draws(ValueFamily::exact) || draws(ValueFamily::real));
    for (const Int end = record_->next_case + cases_; record_->next_case < end;) {
      const Int number = record_->next_case++;
      const ValueFamily family = families_[number % families_.size()];
      if (!goes_on(family == ValueFamily::exact ? 4 : 2)) continue;
      const auto judgement =
          hearing_.attempt(Model::real, drawer_.draw(family, number / std::ssize(families_)));
      if (!judgement) continue;
      hearing_.weigh(
          Model::real, *judgement,
          family == ValueFamily::special && has_choice ? Weight::special : Weight::decisive);
      if (family != ValueFamily::real || !hearing_.has_plain_bounds()) continue;
      for (std::size_t k = 0; k < changes_->outputs.size(); ++k) {
        if (cancels(*judgement, k)) try_cancellation(k);
      }
    }
  }

  std::optional<Mismatch> cancels(const Judgement& judgement, std::size_t output) const {
    // Then only the source's steps are held to one result each, so the widths say nothing.
    if ((liberties_behind(*changes_->source.graph, changes_->outputs[output].source) &
         may_reassociate) != 0)
      return std::nullopt;
    return far_wider(changes_->outputs[output], judgement.outputs[output],
                     hearing_.terms()[output]);
  }

  /// One input may make any reordering cancel, so most of a dozen must show it.
  void try_cancellation(std::size_t output) {
    constexpr Int needed = 8;
    constexpr Int spare = 4;
    for (Int round = 0, shown = 0; round - shown <= spare && goes_on(); ++round) {
      std::vector<Tensor> inputs = drawer_.draw_near_one(ValueFamily::real, round);
      const bool decides = shown + 1 == needed;
      const auto judgement = hearing_.attempt(
          Model::real, inputs, decides ? std::optional(Kernels::naive) : std::nullopt);
      std::optional<Mismatch> mismatch = judgement ? cancels(*judgement, output) : std::nullopt;
      if (!mismatch || ++shown < needed) continue;
      hearing_.refute({std::move(inputs),
                       {std::move(mismatch),
                        "precision is lost: the rewritten program allows that, which no reordering "
                        "explains"}});
    }
  }

  void try_thresholds() {
    const ThresholdInputs thresholds(*changes_, hearing_.numerics(), seed_);
    for (Int round = 0; round < std::min(aimed_cases_, thresholds.rounds()) && goes_on(); ++round) {
      const auto judgement = hearing_.attempt(
          Model::real, aimed(thresholds, round, drawer_.draw(ValueFamily::exact, round)));
      if (judgement) hearing_.weigh(Model::real, *judgement, Weight::special);
    }
  }

  /// Poison and undefined behaviour begin at the corners.
  void try_corners() {
    const Graph& source = *changes_->source.graph;
    if (!changes_->rewritten.graph->numerics.has_poison && !source.numerics.has_poison) return;
    const CornerInputs corners(source, finite_);
    const Int rounds = std::min(corners.rounds(), std::max<Int>(aimed_cases_ / 4, cases_));
    const Int first = static_cast<Int>(mix(seed_, 0) % corners.rounds() % (1 << 20));
    for (Int round = first; round < first + rounds && goes_on(); ++round) {
      const auto judgement = hearing_.attempt(Model::real, drawer_.made_valid(corners.draw(round)));
      if (judgement) hearing_.weigh(Model::real, *judgement, Weight::special);
    }
  }

  /// Without the rounding of sums, each term shows in the result of one dense input.
  void try_dense() {
    const ValueFamily family = draws(ValueFamily::real) ? ValueFamily::real : families_[0];
    const auto longest = static_cast<double>(std::ranges::max(hearing_.terms()));
    const bool long_sum = hearing_.has_long_sum();
    bool searched = false;
    std::optional<Tried> previous;
    for (Int round = 0; round < std::clamp<Int>(cases_ / 6, 1, 16) && goes_on(); ++round) {
      // At some size, a sum neither saturates the clamp after it nor stays below a threshold.
      constexpr std::array powers{-0.25, 0.0, -0.5, -1.0, 0.25};
      const int exponent = std::ilogb(std::pow(longest, powers[round / 2 % powers.size()]));
      std::vector<Tensor> inputs = drawer_.draw_near_one(family, round, exponent);
      std::optional<Judgement> judgement = hearing_.attempt(Model::ideal, inputs);
      if (!judgement) continue;
      // Among many terms, a faulty one may be small by chance.
      const bool vague =
          hearing_.weigh(Model::ideal, *judgement, long_sum ? Weight::general : Weight::decisive);
      if (!long_sum) continue;
      Tried current{std::move(inputs), std::move(*judgement)};
      if (vague && !std::exchange(searched, true)) try_halves(current.inputs);
      if (previous) try_step(*previous, current);
      previous = std::move(current);
    }
  }

  /// The values differ, but so they would by rounded constants. Clearing the half of an argument
  /// that has less of the difference, again and again, leaves a faulty term to stand alone.
  void try_halves(const std::vector<Tensor>& inputs) {
    Int budget = 4 * cases_;
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      std::vector<Tensor> kept = inputs;
      for (Int begin = 0, end = kept[k].size(); end - begin > 1 && budget-- > 0;) {
        const Int middle = (begin + end) / 2;
        std::array halves{kept, kept};
        for (Int i = begin; i < end; ++i) halves[i < middle ? 1 : 0][k].set(i, 0);
        std::array<double, 2> gaps{};
        for (const int half : {0, 1}) {
          const auto judgement = hearing_.attempt(Model::ideal, drawer_.made_valid(halves[half]));
          if (!judgement) return;
          gaps[half] = largest_gap(*judgement);
        }
        const bool first = gaps[0] >= gaps[1];
        (first ? end : begin) = middle;
        kept = std::move(halves[first ? 0 : 1]);
      }
    }
  }

  /// A comparison, an argmax or a cast shows a sum only near one of its steps. If one lies between
  /// two inputs, this finds it, by taking more and more elements from the second.
  void try_step(const Tried& from, const Tried& to) {
    if (same_integers(from.judgement, to.judgement)) return;
    Int end = 0;
    for (const Tensor& input : from.inputs) end += input.size();
    for (Int begin = 0; end - begin > 1 && goes_on();) {
      const Int middle = (begin + end) / 2;
      const auto judgement =
          hearing_.attempt(Model::ideal, spliced(to.inputs, from.inputs, middle));
      if (!judgement) return;
      (same_integers(from.judgement, *judgement) ? begin : end) = middle;
    }
  }

  void try_needles() {
    const NeedleInputs needles(*changes_, hearing_.numerics(), hearing_.coarsest(), seed_);
    const bool vague = hearing_.ideal_was_vague();
    const bool steps = std::ranges::any_of(changes_->outputs, [&](const Output& output) {
      return !is_float(changes_->source.graph->types[output.source].dtype);
    });
    // Where dense inputs showed each term, a few needles only cover for a result that saturated.
    const Int few = cases_ / 6 + 1;
    const Int rounds = std::min(needles.rounds(), vague || steps ? 4 * cases_ : few);
    for (Int round = 0; round < rounds && goes_on(); ++round) {
      const std::vector<Tensor> inputs =
          aimed(needles, round, drawer_.draw_near_one(ValueFamily::exact, round));
      // Sums of a few small integers are exact, so the real bounds may be the sharper ones here.
      if (round < few && !hearing_.attempt(Model::real, inputs)) continue;
      const auto judgement = hearing_.attempt(Model::ideal, inputs);
      if (!judgement || !vague) continue;
      hearing_.weigh(
          Model::ideal, *judgement, Weight::decisive,
          needles.are_sparse(inputs) ? std::optional(NeedleInputs::terms) : std::nullopt);
    }
    if (vague && rounds < needles.rounds()) {
      record_->caveat = fmt::format(
          "only sparse inputs decide its long sums, and {}% of the terms had their turn",
          100 * rounds / needles.rounds());
    }
  }

  const Changes* changes_;
  std::uint64_t seed_;
  bool finite_;
  Record* record_;
  std::vector<ValueFamily> families_;
  Hearing hearing_;
  InputDrawer drawer_;
  Int cases_ = 0;
  Int aimed_cases_ = 0;
};

}  // namespace

std::optional<Counterexample> examine(const Changes& changes, const CompareOptions& options,
                                      Int instances, Record& record) {
  return Examination(changes, options, instances, record).run(options, instances);
}

}  // namespace tensorcheck
