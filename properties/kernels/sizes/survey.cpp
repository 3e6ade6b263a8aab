#include "properties/kernels/sizes/survey.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "properties/kernels/call_plan.h"
#include "properties/kernels/generators/formulas.h"
#include "properties/kernels/provenance.h"
#include "properties/kernels/shrinker.h"
#include "properties/kernels/sizes/named_problem.h"
#include "properties/kernels/sizes/search.h"
#include "properties/kernels/value_plan.h"
#include "support/interrupts.h"
#include "support/text.h"

namespace tensorcheck::sizes {
namespace {

// In the units of `cost_of`, which take about a nanosecond.
constexpr double allowance = 0x1p31;
constexpr double cost_of_a_call = 0x1p18;
constexpr double cost_of_a_process = 0x1p23;
/// No larger case is run, unless the failure needs one.
constexpr double usual_most_cost = 0x1p23;
/// No larger case gets many values.
constexpr double cheap_cost = 0x1p19;

/// As in a convolution in three dimensions. Rules over more would take long to fit.
constexpr std::size_t most_sizes = 10;

/// Each input holds only the value of it that the wrong element rests on, so that a fault which
/// needs rare values meets them at any size.
KernelCase with_offending_values(KernelCase test, const Mismatch& mismatch) {
  std::map<std::string, double> values;
  for (const InputElement& element :
       provenance_of(mismatch, test.problem.graph(), test.inputs()).elements) {
    const double value = parse_real(element.value);
    double& kept = values.try_emplace(element.tensor, value).first->second;
    if (std::isnan(value) || std::abs(value) > std::abs(kept)) kept = value;
  }
  for (const auto& [tensor, value] : values) {
    Fill& fill = test.fills.at(tensor);
    fill = {.values = {value}, .nans = fill.nans};
  }
  return test;
}

class KernelBench : public Bench {
 public:
  KernelBench(const Witness& shown, const Witness& first, Checker& checker, Seconds limit)
      : failure_(shown.failure),
        family_(first.test.values),
        checker_(checker),
        deadline_(Clock::now() + limit) {
    add_model(shown.test);
    if (failure_.mismatch) add_model(with_offending_values(shown.test, *failure_.mismatch));
    if (first.test.earlier.empty()) add_model(first.test);
    most_cost_ = std::max(usual_most_cost, 5 * cost_of(shown.test.problem.graph()));
  }

  const std::vector<std::string>& names() const { return models_[0].sized.names(); }
  Points failing() const {
    Points points{models_[0].sized.values()};
    if (models_.back().sized.values() != points[0]) points.push_back(models_.back().sized.values());
    return points;
  }

  std::optional<Point> nearest(const Point& wanted) const override {
    // Even stating so large a problem could take long.
    double elements = 1;
    for (const Int size : wanted) elements *= static_cast<double>(size);
    if (elements > 0x1p10 * most_cost_) return std::nullopt;
    const std::optional<NamedProblem> near = models_[0].sized.nearest(wanted);
    return near ? std::optional(near->values()) : std::nullopt;
  }

  std::optional<bool> fails(const Point& point, Values values) override {
    std::vector<KernelCase> tests;
    for (const Model& model : models_) {
      const std::optional<NamedProblem> sized = model.sized.nearest(point);
      if (sized && sized->values() == point && cost_of(sized->problem().graph()) <= most_cost_)
        tests.push_back(with_problem(model.test, sized->problem()));
      if (tests.empty()) return std::nullopt;
    }
    const bool cheap = cost_of(tests[0].problem.graph()) <= cheap_cost;
    const Int draws = values == Values::many ? (cheap ? 24 : 3) : (cheap ? 2 : 1);
    bool passed = false;
    for (Int i = 0; i < std::ssize(tests) + draws; ++i) {
      if (spent() >= 1) return std::nullopt;
      const Outcome outcome = run(
          i < std::ssize(tests) ? tests[i] : with_fresh_values(tests[0], i - std::ssize(tests)));
      for (const Failure& failure : outcome.failures) {
        // A failure of another kind hides whether this one is there.
        if (failure.implementation == failure_.implementation)
          return failure.verdict == failure_.verdict ? std::optional(true) : std::nullopt;
      }
      passed = passed || std::ranges::count(outcome.passing, failure_.implementation) > 0;
    }
    return passed ? std::optional(false) : std::nullopt;
  }

  double spent() const override {
    return interrupted() || Clock::now() >= deadline_ ? 1 : spent_ / allowance;
  }

 private:
  /// A failing case whose values, layouts and calls are taken to other sizes.
  struct Model {
    KernelCase test;
    NamedProblem sized;
  };

  void add_model(KernelCase test) {
    test.execution.implementation = failure_.implementation;
    NamedProblem sized(test.problem, checker_.info(), failure_.implementation);
    const bool is_known = std::ranges::count(models_, test, &Model::test) > 0;
    const bool is_empty = std::ranges::count(sized.values(), 0) > 0;
    if (models_.empty() || (!is_known && !is_empty && sized.names() == names()))
      models_.push_back({std::move(test), std::move(sized)});
  }

  /// Values that are planned for these sizes, and every kind of call.
  KernelCase with_fresh_values(KernelCase test, Int draw) {
    Numerics numerics = checker_.numerics_for(test.problem);
    // The kernel's own contract may decline the others.
    numerics.non_finite = numerics.non_finite && draw % 4 == 0;
    const ValueFamily family = draw % 4 == 1 ? ValueFamily::exact : family_;
    KernelCase other = test;
    plan_values(test, family, mix(draw, 0), numerics, true);
    plan_values(other, family, mix(draw, 1), numerics, true);
    std::vector<PlannedCall> calls;
    for (const Placing placing : every<Placing>()) {
      plan_calls(test, placing, calls.empty() ? Repetition::other_values : Repetition::none, other,
                 draw);
      calls.insert(calls.end(), test.execution.calls.begin(), test.execution.calls.end());
      if (is_cheap_to_call(test)) break;  // It has gone through them all.
    }
    test.execution.calls = std::move(calls);
    return test;
  }

  Outcome run(const KernelCase& test) {
    Outcome outcome = checker_.attempt(test);
    spent_ += cost_of_a_call + cost_of(test.problem.graph());
    for (const Failure& failure : outcome.failures) {
      if (failure.verdict != Verdict::wrong)
        spent_ += failure.verdict == Verdict::hang ? allowance : cost_of_a_process;
    }
    return outcome;
  }

  const Failure& failure_;
  ValueFamily family_;
  Checker& checker_;
  std::chrono::time_point<Clock, Seconds> deadline_;
  std::vector<Model> models_;  ///< The case shown comes first.
  double most_cost_ = 0;
  double spent_ = 0;
};

}  // namespace

std::optional<SizeDependence> survey(const Witness& shown, const Witness& first, Checker& checker,
                                     Seconds limit) {
  const Failure& failure = shown.failure;
  if (failure.verdict == Verdict::hang || failure.implementation == dispatch_stage ||
      !shown.steady() || !shown.test.earlier.empty())
    return std::nullopt;
  const Point sizes =
      NamedProblem(shown.test.problem, checker.info(), failure.implementation).values();
  if (sizes.empty() || sizes.size() > most_sizes || std::ranges::count(sizes, 0) > 0)
    return std::nullopt;
  KernelBench bench(shown, first, checker, limit);
  const Points failing = bench.failing();
  SizeDependence found = search(bench, bench.names(), failing);
  if (found.failed + found.passed <= std::ssize(failing)) return std::nullopt;
  return found;
}

}  // namespace tensorcheck::sizes
