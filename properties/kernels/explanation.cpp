#include "properties/kernels/explanation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <utility>

#include "properties/kernels/generator.h"
#include "properties/kernels/oracle.h"
#include "properties/kernels/value_plan.h"
#include "support/interrupts.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

constexpr Int further_values = 12;
/// Those of real size come later.
constexpr Int further_cases = 100;
/// A few milliseconds for each judgement.
constexpr double most_sample_work = 1 << 21;
constexpr double least_declared_error = 1e-9;

/// A wrong result.
struct Sample {
  KernelCase test;
  std::vector<Tensor> inputs;
  Observation seen;
};

using Loosening = std::function<void(Numerics&)>;

struct Word {
  std::string spelling;
  Loosening apply;
};

/// Of each list, only the first that explains is named.
std::vector<std::vector<Word>> plain_words() {
  const auto types = [](const std::string& word, DType Numerics::* member) {
    std::vector<Word> words;
    for (const DType type : {DType::f32, DType::f16, DType::bf16})
      words.push_back(
          {word + "=" + name(type), [=](Numerics& numerics) { numerics.*member = type; }});
    return words;
  };
  return {{{"flushes_subnormals",
            [](Numerics& n) { n.subnormals = std::max(n.subnormals, Subnormals::may_flush); }}},
          {{"any_ties", [](Numerics& n) { n.to_float = n.to_integer = Rounding::nearest; }},
           {"truncates_floats", [](Numerics& n) { n.to_float = Rounding::toward_zero; }}},
          types("accumulates", &Numerics::accumulates),
          types("intermediates", &Numerics::intermediates)};
}

bool has_non_finite_input(const Sample& sample) {
  return std::ranges::any_of(sample.inputs, [](const Tensor& input) {
    return !std::ranges::all_of(input.values(), [](double x) { return std::isfinite(x); });
  });
}

void leave_out_non_finite(Numerics& numerics) { numerics.non_finite = false; }

std::vector<Tensor> halved(std::vector<Tensor> tensors) {
  for (Tensor& tensor : tensors) {
    for (Int i = 0; i < tensor.size(); ++i) tensor.set(i, tensor.at(i) / 2);
  }
  return tensors;
}

/// Upward, to two digits.
double rounded_up(double number) {
  const double unit = std::pow(10, std::floor(std::log10(number)) - 1);
  return std::ceil(number / unit) * unit;
}

class Explainer {
 public:
  Explainer(std::string implementation, Checker& checker)
      : implementation_(std::move(implementation)), checker_(checker) {}

  Int count() const { return std::ssize(samples_); }
  const Numerics& numerics() const { return samples_[0].seen.numerics; }

  /// Keeps what the kernel gives for `test`, if that is wrong.
  void add(KernelCase test) {
    if (interrupted() || (count() > 0 && test.work() > most_sample_work)) return;
    test.execution.implementation = implementation_;
    Outcome outcome = checker_.observe(test);
    const auto is_wrong = [&](const Failure& failure) {
      return failure.verdict == Verdict::wrong && failure.implementation == implementation_;
    };
    const auto seen =
        std::ranges::find(outcome.observations, implementation_, &Observation::implementation);
    if (std::ranges::any_of(outcome.failures, is_wrong) && seen != outcome.observations.end())
      samples_.push_back({test, test.inputs(), std::move(*seen)});
  }

  /// The words that explain all samples so far.
  std::vector<std::string> words() const {
    if (std::ranges::all_of(samples_, has_non_finite_input) && all_pass(leave_out_non_finite))
      return {"finite_only"};
    std::vector<std::string> found;
    for (const std::vector<Word>& list : plain_words()) {
      const auto word =
          std::ranges::find_if(list, [&](const Word& one) { return explains_all(one.apply); });
      if (word != list.end()) found.push_back(word->spelling);
    }
    for (const auto& [word, member] : {std::pair("relative_error", &Numerics::relative_error),
                                       std::pair("absolute_error", &Numerics::absolute_error)}) {
      if (const std::optional<double> error = least_error(member))
        found.push_back(fmt::format("{}={:.1e}", word, rounded_up(*error)));
    }
    return found;
  }

 private:
  static bool passes(const Sample& sample, const std::vector<Tensor>& outputs,
                     const Loosening& loosen) {
    Numerics numerics = sample.seen.numerics;
    loosen(numerics);
    return !Oracle(sample.test, sample.inputs, numerics).judge(outputs);
  }
  static bool passes(const Sample& sample, const Loosening& loosen) {
    return passes(sample, sample.seen.outputs, loosen);
  }

  bool all_pass(const Loosening& loosen) const {
    return std::ranges::all_of(samples_, [&](const Sample& one) { return passes(one, loosen); });
  }

  /// Bounds that mostly take half of each result as well would pass any kernel. A few shrunk cases
  /// cannot tell, as their results may be next to zero.
  bool explains_all(const Loosening& loosen) const {
    const auto is_telling = [&](const Sample& one) {
      return !passes(one, halved(one.seen.outputs), loosen);
    };
    return all_pass(loosen) &&
           (count() < further_values || 2 * std::ranges::count_if(samples_, is_telling) > count());
  }

  std::optional<double> least_error(double Numerics::* member) const {
    const auto of = [&](double error) {
      return [=](Numerics& numerics) { numerics.*member = error; };
    };
    if (!all_pass(of(most_declared_error))) return std::nullopt;
    double enough = least_declared_error;
    for (const Sample& sample : samples_) {
      if (passes(sample, of(enough))) continue;
      double too_little = std::exchange(enough, most_declared_error);
      while (enough > 1.02 * too_little) {
        const double middle = std::sqrt(too_little * enough);
        (passes(sample, of(middle)) ? enough : too_little) = middle;
      }
    }
    if (rounded_up(enough) > most_declared_error || !explains_all(of(enough))) return std::nullopt;
    return enough;
  }

  std::string implementation_;
  Checker& checker_;
  std::deque<Sample> samples_;
};

void add_other_values(const KernelCase& test, Explainer& explainer) {
  for (Int draw = 0; draw < further_values; ++draw) {
    for (const DType accumulator : {explainer.numerics().accumulates, DType::f16, DType::bf16}) {
      Numerics aimed_at = explainer.numerics();
      aimed_at.accumulates = accumulator;
      KernelCase other = test;
      other.execution.calls.clear();
      plan_values(other, draw % 2 == 0 ? ValueFamily::exact : ValueFamily::real,
                  mix(draw, static_cast<std::uint64_t>(accumulator)), aimed_at);
      explainer.add(std::move(other));
    }
  }
}

void add_other_cases(const KernelCase& test, Checker& checker, Explainer& explainer) {
  BackendInfo backend = checker.info();
  std::erase_if(backend.formulas, [&](const FormulaScope& scope) {
    return test.problem.formula() == nullptr || scope.formula != test.problem.formula()->formula;
  });
  if (test.problem.formula() != nullptr ? backend.formulas.empty() : !test.problem.is_primitive())
    return;
  if (test.problem.formula() != nullptr) backend.scopes.clear();
  const KernelGenerator generator(
      backend, {.ops = {test.problem.name()}, .values = {ValueFamily::real}}, {.threads = 1});
  for (Int index = 0; index < further_cases; ++index) {
    KernelCase other = generator.draw(0, index);
    const bool is_like =
        !test.problem.is_primitive() ||
        function_of(other.problem.primitive().op) == function_of(test.problem.primitive().op);
    if (is_like) explainer.add(std::move(other));
  }
}

}  // namespace

std::string explanation_of(const Witness& smallest, const Witness& first, Checker& checker) {
  // A library's contract is not its user's to write.
  const BackendInfo& backend = checker.info();
  const bool is_declared = smallest.test.problem.formula() != nullptr ||
                           std::ranges::any_of(backend.scopes, &Scope::is_listed);
  if (smallest.failure.verdict != Verdict::wrong || !smallest.steady() || !is_declared) return "";
  Explainer explainer(smallest.failure.implementation, checker);
  explainer.add(smallest.test);
  if (explainer.count() == 0 || explainer.words().empty()) return "";
  explainer.add(first.test);
  add_other_values(smallest.test, explainer);
  add_other_values(first.test, explainer);
  add_other_cases(smallest.test, checker, explainer);
  const std::vector<std::string> words = explainer.words();
  if (words.empty() || interrupted()) return "";
  return fmt::format(
      "{} in the contract would explain this, and all {} failures that were measured",
      join(words, " or "), explainer.count());
}

}  // namespace tensorcheck
