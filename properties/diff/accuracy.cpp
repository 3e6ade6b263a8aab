#include "properties/diff/accuracy.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "properties/diff/worsening.h"
#include "properties/kernels/case_judge.h"
#include "properties/kernels/value_plan.h"
#include "support/interrupts.h"
#include "support/spare_cores.h"

namespace tensorcheck::diff {
namespace {

/// About twice the votes that a trend needs when all of them agree.
constexpr Int second_look_cases = 32;

const Observation* preferred_observation(const Outcome& outcome) {
  const bool observed =
      !outcome.observations.empty() && outcome.observations[0].implementation == outcome.preferred;
  return observed ? outcome.observations.data() : nullptr;
}

Int changed_elements(const Tensor& a, const Tensor& b) {
  const std::size_t width = byte_size(a.dtype());
  Int changed = 0;
  for (std::size_t at = 0; at < a.bytes().size(); at += width)
    changed += std::memcmp(&a.bytes()[at], &b.bytes()[at], width) != 0 ? 1 : 0;
  return changed;
}

AccuracySample sample_of(CaseJudge& judge, const Observation& base, const Observation& head) {
  AccuracySample sample;
  for (std::size_t i = 0; i < base.outputs->size(); ++i) {
    sample.outputs += (*base.outputs)[i].size();
    if (base.outputs != head.outputs)
      sample.changed += changed_elements((*base.outputs)[i], (*head.outputs)[i]);
  }
  std::vector results{base.outputs.get()};
  if (sample.changed != 0) results.push_back(head.outputs.get());
  // By its own bounds, a head that promises less would seem the more accurate for it.
  const std::vector<ErrorDistribution> errors = judge.oracle(base.numerics).errors(results);
  sample.errors = {errors.front(), errors.back()};
  return sample;
}

}  // namespace

PairedTrial observe(KernelCase test, Checkers& checkers, std::optional<AccuracySample>& sample) {
  const MemoryTurn turn(test.bytes());
  CaseJudge judge(test);
  Pair<Outcome> outcomes{checkers.base.observe(judge), checkers.head.observe(judge)};
  const Observation* const base = preferred_observation(outcomes.base);
  const Observation* const head = preferred_observation(outcomes.head);
  try {
    if (base != nullptr && head != nullptr) sample = sample_of(judge, *base, *head);
  } catch (const std::bad_alloc&) {
    sample.reset();  // The verdicts stand without it.
  }
  std::set<std::string> worse;
  for (const Failure& failure : outcomes.head.failures) {
    if (!outcomes.base.failures.empty() &&
        worsening(judge, outcomes, Side::head, failure, checkers.head.numerics_for(test.problem)))
      worse.insert(failure.implementation);
  }
  for (const Side side : both_sides) outcomes[side].observations.clear();
  return {std::move(test), std::move(outcomes), std::move(worse)};
}

void AccuracyTrends::add(const std::string& op, CaseNumber test, const AccuracySample& sample,
                         Comparison& comparison) {
  AccuracyChange& change = comparison.accuracy[op];
  change.base += sample.errors.base;
  change.head += sample.errors.head;
  change.outputs += sample.outputs;
  change.changed += sample.changed;
  Entry& entry = entries_[op];
  const Int votes = entry.first_look.votes();
  entry.first_look.add(sample.errors);
  if (entry.first_look.votes() > votes && votes < second_look_cases) entry.voters.push_back(test);
}

void AccuracyTrends::take_second_look(const KernelSource& source, Checkers& checkers,
                                      std::uint64_t seed, Seconds limit) {
  for (auto& [op, entry] : entries_) {
    if (entry.voters.empty() || entry.first_look.trend(tests()) != Trend::same) continue;
    const auto start = Clock::now();
    for (Int i = 0; i < second_look_cases && Clock::now() - start < limit && !interrupted(); ++i) {
      KernelCase test = source.variant(entry.voters[i % std::ssize(entry.voters)]);
      plan_values(test, ValueFamily::real, mix(seed, i), checkers.base.numerics_for(test.problem));
      std::optional<AccuracySample> sample;
      observe(std::move(test), checkers, sample);
      if (sample) entry.second_look.add(sample->errors);
    }
  }
}

void AccuracyTrends::set_trends(Comparison& comparison) const {
  for (const auto& [op, entry] : entries_) {
    const Trend first = entry.first_look.trend(tests());
    comparison.accuracy[op].trend = first != Trend::same ? first : entry.second_look.trend(tests());
  }
}

}  // namespace tensorcheck::diff
