#include "properties/kernels/checker.h"

#include <algorithm>
#include <atomic>
#include <new>
#include <optional>
#include <utility>

#include "properties/kernels/case_judge.h"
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
constexpr const char* no_memory = "tensorcheck itself ran out of memory";

/// A variant without an outcome ran out of memory. Then the others cannot pass the case.
std::vector<Outcome> completed(std::vector<std::optional<Outcome>> outcomes) {
  const bool is_whole =
      std::ranges::all_of(outcomes, [](const auto& outcome) { return outcome.has_value(); });
  std::vector<Outcome> all;
  all.reserve(outcomes.size());
  for (std::optional<Outcome>& outcome : outcomes) {
    const bool stands = is_whole || (outcome && outcome->status == Status::failed);
    all.push_back(stands ? *std::move(outcome) : Outcome{Status::undetermined, no_memory});
  }
  return all;
}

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

/// One case on its way through a checker. Only `run` and `run_patiently` use the worker.
class Checker::Attempt {
 public:
  Attempt(Checker& checker, CaseJudge& judge, bool observes)
      : checker_(checker), judge_(judge), test_(judge.test()), observes_(observes) {
    while_memory_lasts([&] {
      needs_exact_int8_ = checker.info().contract.needs_exact_int8(test_.problem, judge.inputs());
    });
  }

  bool hangs() const { return outcome_.hangs(); }
  bool lacks_memory() const { return out_of_memory_; }

  void run(double patience) {
    outcome_ = {};
    unjudged_.reset();
    declined_.reset();
    while_memory_lasts([&] {
      checker_.run_earlier_cases(test_);
      Lane& lane = checker_.lane(test_.execution.isa);
      history_ = lane.record(test_);
      unless_declined([&] {
        lane.worker.run(
            test_.problem, test_.execution, judge_.inputs(), checker_.time_limit(test_) * patience,
            [&](Run run) { take(std::move(run)); }, test_.fills);
      });
    });
    if (out_of_memory_) checker_.restart(test_);
  }

  void run_patiently() {
    run(1);
    if (hangs()) run(2);
  }

  Outcome conclude() {
    while_memory_lasts([&] { unless_declined([&] { judge_last_run(); }); });
    if (out_of_memory_) return {Status::undetermined, no_memory};
    if (!outcome_.failures.empty()) {
      outcome_.status = Status::failed;
    } else if (declined_) {
      return {Status::unsupported, *declined_};
    } else if (outcome_.passing.empty()) {
      outcome_.status = Status::undetermined;
    }
    return std::move(outcome_);
  }

 private:
  void while_memory_lasts(const auto& step) {
    try {
      if (!out_of_memory_) step();
    } catch (const std::bad_alloc&) {
      out_of_memory_ = true;
    }
  }

  void unless_declined(const auto& step) {
    try {
      step();
    } catch (const Unsupported& reason) {
      declined_ = reason.what();
    }
  }

  void take(Run run) {
    judge_last_run();
    if (outcome_.preferred.empty()) outcome_.preferred = run.implementation;
    // The calls before a fatal one are still judged: one fault must not hide another.
    if (run.verdict)
      outcome_.failures.push_back({*run.verdict, run.implementation, run.detail, {}, history_});
    if (run.outputs.empty()) return;
    unjudged_ = std::move(run);
    // An only run waits until the worker has let go of its buffers, and is free for another case.
    if (test_.execution.implementation != "first") judge_last_run();
  }

  void judge_last_run() {
    std::optional<Run> run = std::exchange(unjudged_, std::nullopt);
    if (!run) return;
    const std::string& name = run->implementation;
    if (needs_exact_int8_ && !matches(checker_.info().contract.exact_int8_implementations, name)) {
      outcome_.reason = "8-bit products may saturate, as documented";
      return;
    }
    const Numerics numerics =
        run->numerics ? checker_.allowing(*run->numerics) : checker_.numerics_for(test_.problem);
    CaseJudge::Ruling telling;
    for (std::vector<Tensor>& outputs : run->outputs) {
      CaseJudge::Ruling ruling = judge_.judge(std::move(outputs), numerics);
      if (!telling.outputs || ruling.objection) telling = std::move(ruling);
      if (telling.objection) break;
    }
    if (observes_) outcome_.observations.push_back({name, telling.outputs, numerics});
    if (const std::optional<Objection>& objection = telling.objection) {
      outcome_.failures.push_back(
          {Verdict::wrong, name, objection->detail, objection->mismatch, history_});
    } else if (!judge_.oracle(numerics).informative()) {
      outcome_.reason = "the bounds would accept anything";
    } else if (!run->verdict) {
      outcome_.passing.push_back(name);
    }
  }

  Checker& checker_;
  CaseJudge& judge_;
  const KernelCase& test_;
  bool observes_;
  bool needs_exact_int8_ = false;
  bool out_of_memory_ = false;
  std::optional<std::string> declined_;
  std::shared_ptr<const History> history_;
  std::optional<Run> unjudged_;
  Outcome outcome_;
};

Outcome Checker::check(const KernelCase& test) { return std::move(check({&test, 1})[0]); }

std::vector<Outcome> Checker::check(std::span<const KernelCase> variants) {
  if (variants.empty()) return {};
  info();
  const MemoryTurn turn(variants[0].bytes());
  std::vector<std::optional<CaseJudge>> judges(variants.size());
  std::vector<std::optional<Attempt>> attempts(variants.size());
  std::vector<std::optional<Outcome>> outcomes(variants.size());
  std::atomic<Int> wanted = std::ssize(variants);
  const auto draw = [&](Int i) {
    if (i < wanted) attempts[i].emplace(*this, judges[i].emplace(variants[i]), false);
  };
  const auto run = [&](Int i) {
    if (i >= wanted || !attempts[i]) return;
    attempts[i]->run_patiently();
    if (attempts[i]->hangs()) wanted = i + 1;
  };
  const auto judge = [&](Int i) {
    if (i < wanted && attempts[i]) {
      Outcome outcome = attempts[i]->conclude();
      if (!attempts[i]->lacks_memory()) outcomes[i] = std::move(outcome);
    }
    attempts[i].reset();
    judges[i].reset();
  };
  const auto while_it_fits = [&](const auto& stage) {
    return [&](Int i) {
      try {
        stage(i);
      } catch (const LimitError&) {
        attempts[i].reset();
        judges[i].reset();
      }
    };
  };
  if (turn.has_room_for_another())
    stagger(std::ssize(variants), {while_it_fits(draw), while_it_fits(run), while_it_fits(judge)});
  // What did not fit beside another gets the memory to itself.
  for (Int i = 0; i < wanted; ++i) {
    if (outcomes[i]) continue;
    draw(i);
    run(i);
    judge(i);
  }
  outcomes.resize(wanted);
  return completed(std::move(outcomes));
}

Outcome Checker::observe(const KernelCase& test) {
  const MemoryTurn turn(test.bytes());
  CaseJudge judge(test);
  return observe(judge);
}

Outcome Checker::observe(CaseJudge& judge) {
  Attempt attempt(*this, judge, true);
  attempt.run_patiently();
  return attempt.conclude();
}

Outcome Checker::attempt(const KernelCase& test, double patience) {
  const MemoryTurn turn(test.bytes());
  CaseJudge judge(test);
  Attempt attempt(*this, judge, false);
  attempt.run(patience);
  return attempt.conclude();
}

}  // namespace tensorcheck
