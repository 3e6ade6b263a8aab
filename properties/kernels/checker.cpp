#include "properties/kernels/checker.h"

#include <algorithm>
#include <utility>

#include "properties/campaign/spare_cores.h"
#include "properties/kernels/oracle.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

/// A library's own scalar reference kernel manages at least this much within the time limit.
constexpr double work_per_timeout = 2e7;
/// Threads that spin at a barrier take turns on the cores, so many of them need long.
constexpr double threads_per_timeout = 4;

}  // namespace

bool Outcome::hangs() const {
  return std::ranges::count(failures, Verdict::hang, &Failure::verdict) > 0;
}

Checker::Checker(Launch launch, Seconds timeout, bool assume_finite)
    : launch_(std::move(launch)), timeout_(timeout), assume_finite_(assume_finite) {}

Worker& Checker::worker(const std::string& isa) {
  // A cap at the CPU's own instruction set changes nothing, and a second worker takes time to
  // start.
  const std::string cap = info_ && isa == info_->isas.back().name ? "" : isa;
  return workers_.try_emplace(cap, launch_, cap).first->second;
}

const BackendInfo& Checker::info() {
  if (!info_) info_ = worker("").info();
  return *info_;
}

Numerics Checker::numerics_for(const Problem& problem) {
  Numerics numerics = info().contract.numerics_for(problem);
  numerics.non_finite = numerics.non_finite && !assume_finite_;
  return numerics;
}

void Checker::restart(const KernelCase& test) { worker(test.execution.isa).stop(); }

Outcome Checker::check(const KernelCase& test) {
  Outcome outcome = attempt(test);
  return outcome.hangs() ? attempt(test, 2) : outcome;
}

Outcome Checker::observe(const KernelCase& test) {
  Outcome outcome = run(test, 1, true);
  return outcome.hangs() ? run(test, 2, true) : outcome;
}

Outcome Checker::attempt(const KernelCase& test, double patience) {
  return run(test, patience, false);
}

std::vector<Seconds> Checker::time(const KernelCase& test, Int calls) {
  return worker(test.execution.isa)
      .time(test.problem, test.execution, test.inputs(), calls, time_limit(test) * (calls + 1));
}

Seconds Checker::time_limit(const KernelCase& test) const {
  return timeout_ * std::max({1.0, test.work() / work_per_timeout,
                              static_cast<double>(test.execution.threads) / threads_per_timeout});
}

Outcome Checker::run(const KernelCase& test, double patience, bool observes) {
  const Contract& contract = info().contract;
  const MemoryTurn turn(test.bytes());
  const DrawnInputs drawn(test);
  const std::vector<Tensor>& inputs = drawn.tensors;
  const bool needs_exact_int8 = contract.needs_exact_int8(test.problem, inputs);
  std::optional<Oracle> oracle;  // Not worth computing for a case that is declined.
  Outcome outcome;
  const auto judge = [&](const Run& run) {
    if (outcome.preferred.empty()) outcome.preferred = run.implementation;
    if (run.verdict) {
      outcome.failures.push_back({*run.verdict, run.implementation, run.detail});
      return;
    }
    if (needs_exact_int8 && !matches(contract.exact_int8_implementations, run.implementation)) {
      outcome.reason = "8-bit products may saturate, as documented";
      return;
    }
    if (!oracle) oracle.emplace(test, inputs, numerics_for(test.problem), drawn.surveys);
    if (observes)
      outcome.observations.push_back(
          {run.implementation, run.outputs, oracle->errors(run.outputs)});
    if (const auto objection = oracle->judge(run.outputs)) {
      outcome.failures.push_back(
          {Verdict::wrong, run.implementation, objection->detail, objection->mismatch});
    } else if (oracle->informative()) {
      outcome.passing.push_back(run.implementation);
    } else {
      outcome.reason = "the bounds would accept anything";
    }
  };
  try {
    const Seconds limit = time_limit(test) * patience;
    worker(test.execution.isa).run(test.problem, test.execution, inputs, limit, judge, test.fills);
  } catch (const Unsupported& reason) {
    if (outcome.failures.empty()) return {Status::unsupported, reason.what()};
  }
  if (!outcome.failures.empty()) {
    outcome.status = Status::failed;
  } else if (outcome.passing.empty()) {
    outcome.status = Status::undetermined;
  }
  return outcome;
}

}  // namespace tensorcheck
