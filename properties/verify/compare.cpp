#include "properties/verify/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "properties/verify/inputs.h"
#include "properties/verify/judge.h"
#include "properties/verify/quantization_loss.h"
#include "properties/verify/shrink_inputs.h"
#include "properties/verify/tensor_text.h"

namespace tensorcheck {
namespace {

constexpr Int default_cases = 96;
constexpr Int most_instances = 8;
/// In units of `Graph::work`, about a second: for the default cases, and for shrinking.
constexpr double work_budget = 0x1p27;

FunctionOutcome not_judged(const Function& function, Status status, std::string reason) {
  return {.function = function.name(), .status = status, .reason = std::move(reason)};
}

std::string type_list(const std::vector<DeclaredType>& types) {
  std::vector<std::string> texts;
  texts.reserve(types.size());
  for (const DeclaredType& type : types) texts.push_back(to_string(type));
  return fmt::format("({})", fmt::join(texts, ", "));
}

/// The comparison of one function, over all its instances and inputs.
class FunctionComparison {
 public:
  FunctionComparison(const Function& before, const Function& after, const CompareOptions& options)
      : before_(&before),
        after_(&after),
        options_(&options),
        families_(options.values.empty() ? every<ValueFamily>() : options.values) {}

  FunctionOutcome run() {
    const Signature signature = before_->signature();
    std::vector<Graph> instances =
        draw_instances(*before_, signature, options_->seed,
                       std::clamp<Int>(options_->cases.value_or(default_cases), 3, most_instances));
    const Signature other = after_->signature();
    if (!std::ranges::equal(signature.arguments, other.arguments, {}, &DeclaredType::dtype,
                            &DeclaredType::dtype) ||
        signature.results.size() != other.results.size()) {
      return failure(*before_, Verdict::invalid,
                     fmt::format("its type changed from {} -> {} to {} -> {}",
                                 type_list(signature.arguments), type_list(signature.results),
                                 type_list(other.arguments), type_list(other.results)));
    }
    dynamic_ = !std::ranges::all_of(signature.arguments, &DeclaredType::is_static);
    for (Graph& source : instances) {
      if (auto failed = run_instance(source, cases_for(source, std::ssize(instances)))) {
        mark_extensions(*failed, source);
        return *failed;
      }
    }
    return conclusion();
  }

 private:
  Int cases_for(const Graph& source, Int instances) const {
    if (source.body.arguments.empty()) return 1;
    if (options_->cases) return (*options_->cases + instances - 1) / instances;
    const auto affordable = static_cast<Int>(
        std::min<double>(work_budget / std::max(source.work(), 1.0), default_cases));
    return std::max(affordable / instances, std::ssize(families_));
  }

  /// A failure that the shapes of the arguments decide.
  FunctionOutcome shape_failure(const Graph& source, Verdict verdict, std::string detail) const {
    FunctionOutcome outcome = failure(*before_, verdict, std::move(detail));
    for (std::size_t i = 0; dynamic_ && i < source.body.arguments.size(); ++i) {
      outcome.finding.description +=
          fmt::format("%arg{} = any {}\n", i, to_string(source.types[source.body.arguments[i]]));
    }
    return outcome;
  }

  std::optional<FunctionOutcome> run_instance(Graph& source, Int cases) {
    Graph rewritten;
    try {
      rewritten = after_->import(source.argument_shapes());
    } catch (const LimitError&) {
      throw;
    } catch (const ShapeError& error) {
      return shape_failure(source, dynamic_ ? Verdict::wrong : Verdict::invalid, error.what());
    } catch (const InputError& error) {
      return failure(*before_, Verdict::invalid, error.what());
    }
    allow_quantization_loss(source, rewritten);
    allow_quantization_loss(rewritten, source);
    Numerics numerics = source.numerics.value_or(tosa_numerics);
    numerics.non_finite = !options_->assume_finite;
    const Judge judge(source, rewritten, numerics);
    if (judge.changes_quantized_type()) {
      return failure(*before_, Verdict::invalid,
                     "the quantized type of an argument or a result changed");
    }
    if (doubt_.empty()) doubt_ = judge.lost_variable();
    if (std::string difference = judge.type_difference(); !difference.empty()) {
      return shape_failure(source, Verdict::wrong, std::move(difference));
    }
    outputs_ = judge.output_names();
    judged_.resize(outputs_.size());
    // Refuses a graph past the limits before its inputs take any memory.
    check_limits(source);
    check_limits(rewritten);
    const InputDrawer drawer(source, rewritten, options_->seed, options_->assume_finite);
    for (const Int end = next_case_ + cases; next_case_ < end; ++next_case_) {
      const ValueFamily family = families_[next_case_ % families_.size()];
      // Large values make long loops, and each costs the whole limit.
      if (endless_runs_ >= (family == ValueFamily::exact ? 4 : 2)) continue;
      std::vector<Tensor> inputs = drawer.draw(family, next_case_ / std::ssize(families_));
      if (std::optional<Difference> difference = try_inputs(judge, inputs)) {
        return counterexample(source, judge, std::move(inputs), std::move(*difference));
      }
    }
    return std::nullopt;
  }

  std::optional<Difference> try_inputs(const Judge& judge, const std::vector<Tensor>& inputs) {
    try {
      Judgement judgement = judge.judge(inputs);
      if (judgement.difference) return std::move(judgement.difference);
      ran_ = true;
      for (std::size_t i = 0; i < judged_.size(); ++i)
        judged_[i] = judged_[i] || judgement.judged[i];
      newly_unpredictable_ = newly_unpredictable_ || judgement.newly_unpredictable;
      if (doubt_.empty()) doubt_ = judgement.doubt;
    } catch (const TripLimitError& error) {
      ++endless_runs_;
      endless_loop_ = error.what();
    }
    return std::nullopt;
  }

  FunctionOutcome counterexample(const Graph& source, const Judge& judge,
                                 std::vector<Tensor> inputs, Difference difference) const {
    if (options_->shrink_inputs && difference.mismatch) {
      constexpr double most_tries = 2000;
      // A failing try runs both graphs three times.
      auto budget = static_cast<Int>(std::min(work_budget / (2 * source.work() + 1), most_tries));
      Int endless = 0;
      shrink_inputs(inputs, budget, [&](const std::vector<Tensor>& simpler) {
        try {
          std::optional<Difference> found =
              endless < 2 ? judge.judge(simpler).difference : std::nullopt;
          if (!found || !found->mismatch) return false;
          difference = std::move(*found);
          return true;
        } catch (const LimitError&) {
          ++endless;
          return false;
        }
      });
    }
    FunctionOutcome outcome = failure(*before_, Verdict::wrong, std::move(difference.detail));
    outcome.finding.mismatch = std::move(difference.mismatch);
    if (!difference.ops.empty()) outcome.finding.ops = std::move(difference.ops);
    if (difference.non_finite) outcome.finding.features.emplace_back("non-finite");
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      outcome.finding.description += fmt::format("%arg{} = {}\n", i, brief_text(inputs[i]));
    }
    outcome.inputs = std::move(inputs);
    return outcome;
  }

  FunctionOutcome conclusion() const {
    if (!ran_) {
      FunctionOutcome endless = not_judged(*before_, Status::undetermined, endless_loop_);
      endless.malformed = true;
      return endless;
    }
    if (!doubt_.empty()) return not_judged(*before_, Status::undetermined, doubt_);
    if (outputs_.empty()) return not_judged(*before_, Status::undetermined, "it has no result");
    for (std::size_t i = 0; i < judged_.size(); ++i) {
      if (judged_[i]) continue;
      return not_judged(*before_, Status::undetermined,
                        outputs_[i] + " is unpredictable, or its bounds accept anything");
    }
    FunctionOutcome outcome{.function = before_->name()};
    if (newly_unpredictable_) {
      outcome.reason = "on some inputs, only the rewritten program is unpredictable";
    } else if (endless_runs_ > 0) {
      outcome.reason = "some inputs were left out: " + endless_loop_;
    }
    return outcome;
  }

  const Function* before_;
  const Function* after_;
  const CompareOptions* options_;
  std::vector<ValueFamily> families_;
  bool dynamic_ = false;

  Int next_case_ = 0;
  bool ran_ = false;
  std::vector<std::string> outputs_;
  std::vector<bool> judged_;
  bool newly_unpredictable_ = false;
  std::string doubt_;
  Int endless_runs_ = 0;
  std::string endless_loop_;
};

}  // namespace

FunctionOutcome failure(const Function& function, Verdict verdict, std::string detail) {
  return {.function = function.name(),
          .status = Status::failed,
          .finding = {.verdict = verdict,
                      .ops = function.operators(),
                      .detail = std::move(detail),
                      .function = function.name()}};
}

void mark_extensions(FunctionOutcome& failed, const Graph& source) {
  if (source.extensions.empty()) return;
  Finding& finding = failed.finding;
  finding.beyond_specification = true;
  if (!finding.detail.empty()) finding.detail += '\n';
  finding.detail += fmt::format("beyond TOSA 1.0: {}", fmt::join(source.extensions, "; "));
}

FunctionOutcome compare_functions(const Function& before, const Function* after,
                                  const CompareOptions& options) {
  if (after == nullptr) {
    if (before.is_private())
      return not_judged(before, Status::unsupported, "it is private, and was removed");
    return failure(before, Verdict::invalid, "the rewritten program lacks this function");
  }
  try {
    return FunctionComparison(before, *after, options).run();
  } catch (const Unsupported& error) {
    return not_judged(before, Status::unsupported, error.what());
  } catch (const InputError& error) {
    FunctionOutcome outcome = not_judged(before, Status::unsupported, error.what());
    outcome.malformed = true;
    return outcome;
  }
}

std::vector<const Function*> counterparts(const std::vector<Function>& before,
                                          const std::vector<Function>& after) {
  // Nested modules may each have a function of one name.
  std::map<std::string, std::deque<const Function*>> by_name;
  for (const Function& function : after) by_name[function.name()].push_back(&function);
  std::vector<const Function*> found;
  found.reserve(before.size());
  for (const Function& function : before) {
    std::deque<const Function*>& left = by_name[function.name()];
    found.push_back(left.empty() ? nullptr : left.front());
    if (!left.empty()) left.pop_front();
  }
  return found;
}

std::vector<FunctionOutcome> compare_modules(const Module& before, const Module& after,
                                             const CompareOptions& options) {
  const std::vector<Function> sources = functions_of(before);
  const std::vector<Function> rewritten = functions_of(after);
  const std::vector<const Function*> others = counterparts(sources, rewritten);
  std::vector<FunctionOutcome> outcomes;
  outcomes.reserve(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    outcomes.push_back(compare_functions(sources[i], others[i], options));
  }
  return outcomes;
}

std::vector<FunctionOutcome> compare_programs(const Source& before, const Source& after,
                                              const CompareOptions& options) {
  const Module source(before);
  std::optional<Module> rewritten;
  try {
    rewritten.emplace(after);
  } catch (const InputError& error) {
    std::vector<FunctionOutcome> outcomes;
    for (const Function& function : functions_of(source)) {
      outcomes.push_back(failure(function, Verdict::invalid, error.what()));
    }
    return outcomes;
  }
  return compare_modules(source, *rewritten, options);
}

}  // namespace tensorcheck
