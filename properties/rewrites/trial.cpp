#include "properties/rewrites/trial.h"

#include <algorithm>

#include "optimized/worker/executor.h"
#include "properties/verify/agreement.h"
#include "properties/verify/bound_results.h"
#include "properties/verify/inputs.h"
#include "properties/verify/respelling.h"
#include "reference/fast/programs/executors.h"

namespace tensorcheck::rewrites {
namespace {

constexpr Int inputs_for_each = 6;

/// What every backend promises.
constexpr Numerics backend_numerics{.subnormals = Subnormals::unspecified, .non_finite = false};

/// The first result of `graph` on the backend that lies outside the reference's bound.
std::optional<Mismatch> mismatch_on(Executor& executor, const Graph& graph,
                                    const std::vector<Tensor>& inputs) {
  const auto bounds = bound_results(graph, backend_numerics, inputs);
  const std::vector<Tensor> results = execute(graph, executor, inputs);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const BoundTensor& expected = *bounds[i];
    const BoundTensor actual(results[i]);
    if (const Agreement found = agreement(expected, actual, false); found.wrong > 0) {
      return mismatch_of("result " + std::to_string(i), expected, actual, found);
    }
  }
  return std::nullopt;
}

FunctionOutcome failed_run(const Optimizer& optimizer, const Source& source,
                           const Function& function, const OptimizerRun& run) {
  const std::optional<std::string> reason = run.failure == Verdict::invalid
                                                ? optimizer.reason_to_decline(source, run.detail)
                                                : std::nullopt;
  if (reason) return {.status = Status::unsupported, .reason = *reason};
  return failure(function, *run.failure, run.detail);
}

}  // namespace

FunctionWriter RewriteCase::written() const {
  FunctionWriter replay(choices);
  pattern->draw(replay);
  return replay;
}

RewriteRunner::RewriteRunner(const Optimizer& optimizer, const std::string& backend,
                             const CampaignOptions& options)
    : optimizer_(&optimizer), options_(&options) {
  if (backend != "reference") {
    executor_ = std::make_unique<FallbackExecutor>(make_backend_executor(backend));
  }
}

CompareOptions RewriteRunner::compare_options(const RewriteCase& one) const {
  return {.seed = one.seed,
          .cases = inputs_for_each,
          .values = options_->values,
          .assume_finite = options_->assume_finite || one.pattern->assumes_finite,
          .shrink_inputs = false,
          .narrows_to = narrowing_of(optimizer_->command(), options_->narrows_to),
          .proof_limit = options_->proof_limit};
}

/// The two programs' bounds meet, and the backend's results of each lie within its own.
FunctionOutcome RewriteRunner::judge(const RewriteCase& one, const Function& before,
                                     const Function* after) {
  FunctionOutcome outcome = compare_functions(before, after, compare_options(one));
  if (outcome.status != Status::passed || !executor_) return outcome;
  const Graph source = draw_instances(before, before.signature(), one.seed, 1)[0];
  const Graph rewritten = after->import_like(source);
  const std::vector<Tensor> inputs =
      InputDrawer(source, rewritten, one.seed, true)
          .draw(one.seed % 2 == 0 ? ValueFamily::exact : ValueFamily::real, 0);
  try {
    for (const Graph* graph : {&source, &rewritten}) {
      std::optional<Mismatch> mismatch = mismatch_on(*executor_, *graph, inputs);
      if (!mismatch) continue;
      outcome =
          failure(before, Verdict::wrong,
                  std::string("the rewrite is right on the reference, but the backend gets ") +
                      (graph == &source ? "the source" : "the rewritten program") + " wrong");
      outcome.finding.mismatch = std::move(mismatch);
      break;
    }
  } catch (const BackendFailure& error) {
    outcome = failure(before, Verdict::crash, error.what());
  }
  outcome.finding.implementation = executor_->name();
  return outcome;
}

std::vector<RewriteTrial> RewriteRunner::run(std::span<const RewriteCase> cases,
                                             RuleCounts& fired) {
  Source source{.file = "before.mlir"};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    source.text += cases[i].written().function(i == 0 ? "main" : "f" + std::to_string(i));
  }
  OptimizerRun run = optimizer_->run(source);
  const std::optional<Module> after = parse_output(run);
  std::vector<RewriteTrial> trials;
  if (run.failure && cases.size() > 1) {
    // Each hang takes the whole time limit, so the programs after the first one are not tried.
    bool hung = false;
    for (const RewriteCase& one : cases) {
      const FunctionOutcome skipped{.status = Status::unsupported,
                                    .reason = "not tried, after a hang in the same batch"};
      trials.push_back(hung ? RewriteTrial{skipped} : this->run({&one, 1}, fired)[0]);
      hung = hung || trials.back().outcome.finding.verdict == Verdict::hang;
    }
    return trials;
  }
  for (const auto& [rule, count] : run.fired) fired[rule] += count;
  const Module before(source);
  const std::vector<Function> sources = functions_of(before);
  const std::vector<Function> rewritten = after ? functions_of(*after) : std::vector<Function>();
  const std::vector<const Function*> others = counterparts(sources, rewritten);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    trials.push_back({run.failure ? failed_run(*optimizer_, source, sources[i], run)
                                  : judge(cases[i], sources[i], others[i]),
                      sources[i].operators(),
                      others[i] != nullptr && is_changed(sources[i], *others[i]),
                      cases.size() == 1 ? run.text : ""});
  }
  return trials;
}

}  // namespace tensorcheck::rewrites
