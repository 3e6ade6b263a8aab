#include "properties/programs/backend_check.h"

#include "optimized/worker/executor.h"
#include "properties/verify/agreement.h"
#include "properties/verify/bound_results.h"
#include "properties/verify/inputs.h"
#include "reference/fast/programs/executors.h"

namespace tensorcheck::programs {
namespace {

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

}  // namespace

Executor& BackendCheck::own_executor() {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<Executor>& executor = executors_[std::this_thread::get_id()];
  if (!executor) executor = std::make_unique<FallbackExecutor>(make_backend_executor(backend_));
  return *executor;
}

std::optional<FunctionOutcome> BackendCheck::failure_on(const Function& before,
                                                        const Function& after, std::uint64_t seed) {
  Executor& executor = own_executor();
  std::optional<FunctionOutcome> outcome;
  const Graph source = draw_instances(before, before.signature(), seed, 1)[0];
  const Graph rewritten = after.import_like(source);
  const std::vector<Tensor> inputs =
      InputDrawer(source, rewritten, seed, true)
          .draw(seed % 2 == 0 ? ValueFamily::exact : ValueFamily::real, 0);
  try {
    for (const Graph* graph : {&source, &rewritten}) {
      std::optional<Mismatch> mismatch = mismatch_on(executor, *graph, inputs);
      if (!mismatch) continue;
      outcome =
          failure(before, Verdict::wrong,
                  std::string("the rewrite is right on the reference, but the backend gets ") +
                      (graph == &source ? "the source" : "the rewritten program") + " wrong");
      outcome->finding.mismatch = std::move(mismatch);
      break;
    }
  } catch (const BackendFailure& error) {
    outcome = failure(before, Verdict::crash, error.what());
  }
  if (outcome) outcome->finding.implementation = executor.name();
  return outcome;
}

}  // namespace tensorcheck::programs
