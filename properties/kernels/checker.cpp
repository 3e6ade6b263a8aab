#include "properties/kernels/checker.h"

#include <algorithm>
#include <new>
#include <utility>

#include "properties/kernels/oracle.h"
#include "support/interrupts.h"
#include "support/spare_cores.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

/// A library's own scalar reference kernel manages at least this much within the time limit.
constexpr double work_per_timeout = 2e7;
/// Threads that spin at a barrier take turns on the cores, so many of them need long.
constexpr double threads_per_timeout = 4;
/// A process is replaced after so many cases, so that all that a failure may rest on can be kept.
constexpr Int longest_history = 2048;

}  // namespace

bool Outcome::hangs() const {
  return std::ranges::count(failures, Verdict::hang, &Failure::verdict) > 0;
}

Checker::Checker(Launch launch, Seconds timeout, bool assume_finite)
    : launch_(std::move(launch)), timeout_(timeout), assume_finite_(assume_finite) {}

std::shared_ptr<const History> Checker::Lane::record(const KernelCase& test) {
  if (worker.is_fresh()) history.reset();
  KernelCase alone = test;
  alone.earlier.clear();
  history = std::make_shared<History>(std::move(alone), history, history ? history->length + 1 : 1);
  return history->before;
}

Checker::Lane& Checker::lane(const std::string& isa) {
  // A cap at the CPU's own instruction set changes nothing, and a second worker takes time to
  // start.
  const std::string cap = info_ && isa == info_->isas.back().name ? "" : isa;
  return lanes_.try_emplace(cap, launch_, cap).first->second;
}

const BackendInfo& Checker::info() {
  if (!info_) info_ = lane("").worker.info();
  return *info_;
}

Numerics Checker::numerics_for(const Problem& problem) {
  return allowing(info().contract.numerics_for(problem));
}

Numerics Checker::allowing(Numerics numerics) const {
  numerics.non_finite = numerics.non_finite && !assume_finite_;
  return numerics;
}

void Checker::restart(const KernelCase& test) { lane(test.execution.isa).worker.stop(); }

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
  return lane(test.execution.isa)
      .worker.time(test.problem, test.execution, test.inputs(), calls,
                   time_limit(test) * (calls + 1));
}

Seconds Checker::time_limit(const KernelCase& test) const {
  return timeout_ * std::max({1.0, test.work() / work_per_timeout,
                              static_cast<double>(test.execution.threads) / threads_per_timeout});
}

void Checker::run_earlier_cases(const KernelCase& test) {
  Lane& own = lane(test.execution.isa);
  if (!test.earlier.empty() || (own.history && own.history->length >= longest_history))
    own.worker.stop();
  for (const KernelCase& earlier : test.earlier) {
    if (interrupted()) return;
    own.record(earlier);
    try {
      own.worker.run(
          earlier.problem, earlier.execution, earlier.inputs(), time_limit(earlier),
          [](const Run&) {}, earlier.fills);
    } catch (const Unsupported&) {
      continue;  // Being asked may be all that the kernel needs.
    }
  }
}

Outcome Checker::run(const KernelCase& test, double patience, bool observes) {
  info();
  try {
    run_earlier_cases(test);
    return run_and_judge(test, patience, observes);
  } catch (const std::bad_alloc&) {
    restart(test);
    return {Status::undetermined, "tensorcheck itself ran out of memory"};
  }
}

Outcome Checker::run_and_judge(const KernelCase& test, double patience, bool observes) {
  const Contract& contract = info().contract;
  const MemoryTurn turn(test.bytes());
  const DrawnInputs drawn(test);
  const std::vector<Tensor>& inputs = drawn.tensors;
  const bool needs_exact_int8 = contract.needs_exact_int8(test.problem, inputs);
  Lane& own = lane(test.execution.isa);
  const std::shared_ptr<const History> history = own.record(test);
  std::optional<Oracle> oracle;  // Not worth computing for a case that is declined.
  Outcome outcome;
  const auto judge = [&](const Run& run) {
    if (outcome.preferred.empty()) outcome.preferred = run.implementation;
    // The calls before a fatal one are still judged: one fault must not hide another.
    if (run.verdict)
      outcome.failures.push_back({*run.verdict, run.implementation, run.detail, {}, history});
    if (run.outputs.empty()) return;
    if (needs_exact_int8 && !matches(contract.exact_int8_implementations, run.implementation)) {
      outcome.reason = "8-bit products may saturate, as documented";
      return;
    }
    const Numerics numerics = run.numerics ? allowing(*run.numerics) : numerics_for(test.problem);
    if (!oracle || oracle->numerics() != numerics)
      oracle.emplace(test, inputs, numerics, drawn.scanners);
    std::optional<Objection> objection;
    const auto refused = std::ranges::find_if(run.outputs, [&](const std::vector<Tensor>& outputs) {
      objection = oracle->judge(outputs);
      return objection.has_value();
    });
    if (observes) {
      const std::vector<Tensor>& telling = objection ? *refused : run.outputs[0];
      outcome.observations.push_back(
          {run.implementation, telling, oracle->errors(telling), numerics});
    }
    if (objection) {
      outcome.failures.push_back(
          {Verdict::wrong, run.implementation, objection->detail, objection->mismatch, history});
      return;
    }
    if (!oracle->informative()) {
      outcome.reason = "the bounds would accept anything";
    } else if (!run.verdict) {
      outcome.passing.push_back(run.implementation);
    }
  };
  try {
    const Seconds limit = time_limit(test) * patience;
    own.worker.run(test.problem, test.execution, inputs, limit, judge, test.fills);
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
