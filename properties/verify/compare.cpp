#include "properties/verify/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "folding/optimize.h"
#include "properties/verify/examination.h"
#include "properties/verify/ieee_results.h"
#include "properties/verify/inputs.h"
#include "properties/verify/interface.h"
#include "properties/verify/quantization_loss.h"
#include "properties/verify/tensor_text.h"
#include "properties/verify/undefined.h"

namespace tensorcheck {
namespace {

constexpr Int most_instances = 8;
/// A larger function has constants that take long to import.
constexpr double most_shape_work = 0x1p24;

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
      : before_(&before), after_(&after), options_(&options) {}

  FunctionOutcome run() {
    const Signature signature = before_->signature();
    const Int cases = options_->cases.value_or(default_cases);
    std::vector<Graph> instances = draw_instances(
        *before_, signature, options_->seed,
        std::clamp<Int>(cases, 3, signature.sizes.empty() ? most_instances : 4 * most_instances));
    const Signature other = after_->signature();
    const auto fits = [&](const DeclaredType& before, const DeclaredType& after) {
      return before.narrow_bits == after.narrow_bits &&
             may_stand_for(before.dtype, after.dtype, options_->narrows_to);
    };
    if (!std::ranges::equal(signature.arguments, other.arguments, fits) ||
        !std::ranges::equal(signature.results, other.results, {}, &DeclaredType::narrow_bits,
                            &DeclaredType::narrow_bits)) {
      for (const DeclaredType& type : other.arguments) {
        if (std::ranges::count(signature.arguments, type.dtype, &DeclaredType::dtype) == 0)
          narrowings_ = {type.dtype};
      }
      return failure(*before_, Verdict::invalid,
                     fmt::format("its type changed from {} -> {} to {} -> {}",
                                 type_list(signature.arguments), type_list(signature.results),
                                 type_list(other.arguments), type_list(other.results)));
    }
    dynamic_ = !signature.is_static();
    const bool has_more =
        dynamic_ && instances.size() >= most_instances && instances.back().work() < most_shape_work;
    const std::size_t usual = instances.size();
    if (dynamic_) {
      std::ranges::move(edge_instances(*before_, *after_, instances, std::max<Int>(cases / 4, 2)),
                        std::back_inserter(instances));
    }
    for (std::size_t i = 0; i < instances.size(); ++i) {
      try {
        if (auto failed = run_instance(instances[i], std::ssize(instances))) {
          mark_extensions(*failed, instances[i]);
          return *failed;
        }
      } catch (const LimitError& error) {
        if (i < usual) throw;
        record_.doubt = std::string("for a size at an edge, ") + error.what();
      }
    }
    // A type that shape inference has narrowed may hold for most sizes, and to import is cheap.
    if (has_more) {
      for (Graph& source : draw_instances(*before_, signature, ~options_->seed, cases)) {
        if (auto failed = misfit(source)) {
          mark_extensions(*failed, source);
          return *failed;
        }
      }
    }
    return conclusion();
  }

  /// What the rewrite may have been meant to narrow to, widest first.
  const std::vector<DType>& narrowings() const { return narrowings_; }

 private:
  /// A failure that the shapes of the arguments decide.
  FunctionOutcome shape_failure(const Graph& source, Verdict verdict, std::string detail) const {
    FunctionOutcome outcome = failure(*before_, verdict, std::move(detail));
    for (std::size_t i = 0; dynamic_ && i < source.body.arguments.size(); ++i) {
      const auto size = source.sizes.find(static_cast<Int>(i));
      outcome.finding.shown.description +=
          size != source.sizes.end()
              ? fmt::format("%arg{} = {}\n", i, size->second)
              : fmt::format("%arg{} = any {}\n", i,
                            to_string(source.types[source.body.arguments[i]]));
    }
    return outcome;
  }

  /// The rewritten function does not fit the sizes of `source`. That is no fault where the source
  /// is undefined too.
  std::optional<FunctionOutcome> unfitting(const Graph& source, const ShapeError& error) const {
    if (!after_->is_upstream())
      return shape_failure(source, dynamic_ ? Verdict::wrong : Verdict::invalid, error.what());
    if (!is_ever_defined(source, options_->seed)) return std::nullopt;
    return shape_failure(source, Verdict::wrong, error.what());
  }

  /// Compares no more than the shapes of the results.
  std::optional<FunctionOutcome> misfit(const Graph& source) const {
    try {
      Graph rewritten = after_->import_like(source);
      adopt_types(rewritten, source, options_->narrows_to);
      std::string difference = type_difference(Changes(source, rewritten));
      if (difference.empty()) return std::nullopt;
      return unfitting(source, ShapeError(difference));
    } catch (const ShapeError& error) {
      return unfitting(source, error);
    }
  }

  std::optional<FunctionOutcome> run_instance(Graph& source, Int instances) {
    Graph rewritten;
    try {
      rewritten = after_->import_like(source);
    } catch (const LimitError&) {
      throw;
    } catch (const ShapeError& error) {
      return unfitting(source, error);
    } catch (const InputError& error) {
      return failure(*before_, Verdict::invalid, error.what());
    }
    // A function that only hands its arguments on is in any dialect.
    if (source.origins.size() == 1) source.numerics = rewritten.numerics;
    if (changes_quantized_type(source, rewritten)) {
      return failure(*before_, Verdict::invalid,
                     "the quantized type of an argument or a result changed");
    }
    narrowings_ = likely_narrowings(source, rewritten);
    adopt_types(rewritten, source, options_->narrows_to);
    adopt_reassociation(rewritten, source);
    let_affine_maps_wrap(rewritten);
    allow_quantization_loss(source, rewritten);
    if (!quantizes_unasked(source, rewritten, options_->narrows_to))
      allow_quantization_loss(rewritten, source);
    const Changes changes(source, rewritten);
    if (record_.doubt.empty()) record_.doubt = lost_variable(source, rewritten);
    std::string difference = type_difference(changes);
    if (difference.empty() && !(options_->narrows_to && bit_width(*options_->narrows_to) < 32))
      difference = dropped_precision_request(changes);
    if (!difference.empty()) return shape_failure(source, Verdict::wrong, std::move(difference));
    outputs_ = changes.outputs;
    // Refuses a graph past the limits before its inputs take any memory.
    check_limits(source);
    check_limits(rewritten);
    std::optional<Counterexample> found = examine(changes, *options_, instances, record_);
    // Where a result has elements for some sizes, it is not enough to have compared it for others.
    has_elements_.resize(outputs_.size());
    compared_elements_.resize(outputs_.size());
    for (std::size_t k = 0; k < outputs_.size(); ++k) {
      if (element_count(source.types[outputs_[k].source].shape) > 0) {
        has_elements_[k] = true;
        compared_elements_[k] = compared_elements_[k] || record_.compared[k];
      }
      record_.compared[k] = compared_elements_[k];
    }
    return found ? std::optional(refuted(std::move(*found))) : std::nullopt;
  }

  FunctionOutcome refuted(Counterexample found) const {
    auto& [inputs, difference] = found;
    FunctionOutcome outcome = failure(*before_, Verdict::wrong, std::move(difference.detail));
    outcome.finding.mismatch = std::move(difference.mismatch);
    if (!difference.ops.empty()) outcome.finding.ops = std::move(difference.ops);
    if (difference.non_finite) outcome.finding.features.emplace_back("non-finite");
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      outcome.finding.shown.description += fmt::format("%arg{} = {}\n", i, brief_text(inputs[i]));
    }
    outcome.inputs = std::move(inputs);
    return outcome;
  }

  FunctionOutcome conclusion() const {
    if (!record_.ran && record_.endless_runs == 0)
      return not_judged(*before_, Status::undetermined, "it is undefined on every input");
    if (!record_.ran) {
      FunctionOutcome endless = not_judged(*before_, Status::undetermined, record_.endless_loop);
      endless.malformed = true;
      return endless;
    }
    if (!record_.doubt.empty()) return not_judged(*before_, Status::undetermined, record_.doubt);
    if (outputs_.empty()) return not_judged(*before_, Status::undetermined, "it has no result");
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      if (record_.compared[i] || !has_elements_[i]) continue;
      return not_judged(*before_, Status::undetermined,
                        outputs_[i].name + " is unpredictable, or its bounds accept anything");
    }
    FunctionOutcome outcome{.function = before_->name(), .reason = record_.caveat};
    outcome.proved = record_.proved && !dynamic_;
    if (outcome.reason.empty() && record_.endless_runs > 0) {
      outcome.reason = "some inputs were left out: " + record_.endless_loop;
    }
    return outcome;
  }

  const Function* before_;
  const Function* after_;
  const CompareOptions* options_;
  bool dynamic_ = false;
  std::vector<Output> outputs_;
  Record record_;
  std::vector<bool> has_elements_;
  std::vector<bool> compared_elements_;
  std::vector<DType> narrowings_;
};

/// The widest type with which, as `narrows_to`, the two functions agree.
std::optional<DType> explaining_type(const Function& before, const Function& after,
                                     CompareOptions options, const std::vector<DType>& candidates) {
  options.shrink_inputs = false;
  for (const DType type : candidates) {
    options.narrows_to = type;
    try {
      if (FunctionComparison(before, after, options).run().status == Status::passed) return type;
    } catch (const InputError&) {
      break;  // The finding stands, though the function cannot be judged to its end.
    } catch (const Unsupported&) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<DType> narrowing_of(std::string_view command, std::optional<DType> given) {
  const bool quantizes =
      command.find("-" + name(PassKind::stablehlo_prepare_quantize)) != std::string_view::npos;
  return given || !quantizes ? given : DType::s8;
}

std::string narrowing_flag(std::optional<DType> narrows_to) {
  if (!narrows_to) return "";
  const std::string word = name(*narrows_to);
  return " --narrows-to " + (is_signed_integer(*narrows_to) ? "i" + word.substr(1) : word);
}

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
  finding.shown.beyond_specification = true;
  if (!finding.detail.empty()) finding.detail += '\n';
  finding.detail += extensions_text(source);
}

FunctionOutcome compare_functions(const Function& before, const Function* after,
                                  const CompareOptions& options) {
  if (after == nullptr) {
    if (before.is_private())
      return not_judged(before, Status::unsupported, "it is private, and was removed");
    return failure(before, Verdict::invalid, "the rewritten program lacks this function");
  }
  try {
    FunctionComparison comparison(before, *after, options);
    FunctionOutcome outcome = comparison.run();
    if (outcome.status != Status::failed || !options.shrink_inputs) return outcome;
    if (const auto type = explaining_type(before, *after, options, comparison.narrowings())) {
      std::string& detail = outcome.finding.detail;
      detail += fmt::format("{}if the rewrite is meant to narrow,{} allows it",
                            detail.empty() ? "" : "\n", narrowing_flag(type));
    }
    return outcome;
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
