#include "properties/programs/reducer.h"

#include <algorithm>
#include <utility>

#include "properties/engine/shrink.h"
#include "properties/programs/batches.h"
#include "properties/programs/controls.h"
#include "properties/programs/features.h"
#include "properties/programs/printer.h"
#include "properties/programs/shrinker.h"

namespace tensorcheck::programs {

Features failure_features(const Program& program, const Trial& trial) {
  Features features = folded_features_of(program);
  if (!trial.backend().empty()) features.push_back("on:" + trial.backend());
  std::ranges::sort(features);
  return features;
}

Reducer::Reducer(const TrialRunner& runner, const Causes& causes, Condition keeps)
    : runner_(&runner), causes_(&causes), keeps_(std::move(keeps)) {}

std::vector<KnownFault> Reducer::suspects(const Program& program, const Trial& trial) const {
  return causes_->suspects(trial.outcome.finding, failure_features(program, trial));
}

FailedProgram Reducer::attributed(FailedProgram witness) const {
  std::set<std::string> seen{program_text(witness.test.program)};
  for (auto faults = suspects(witness.test.program, witness.trial); !faults.empty();
       faults = suspects(witness.test.program, witness.trial)) {
    std::vector<ProgramCase> controls;
    for (Program& control :
         controls_for(witness.test.program, faults[0], runner_->options().dtypes)) {
      if (!spoils_batch(witness, control) && !seen.contains(program_text(control)))
        controls.push_back({std::move(control), witness.test.seed});
    }
    // Since none should fail, they all go in one call.
    std::optional<FailedProgram> failed;
    runner_->run(controls, shrinking_effort, [&](Int i, Trial trial) {
      if (is_alike(witness, controls[i], trial)) failed = {controls[i], std::move(trial)};
      return !failed;
    });
    if (!failed) {
      witness.fault = faults[0].id;
      break;
    }
    witness = *std::move(failed);
    seen.insert(program_text(witness.test.program));
  }
  return witness;
}

bool Reducer::spoils_batch(const FailedProgram& witness, const Program& variant) const {
  return !witness.trial.stopped && causes_->may_stop_optimizer(variant) &&
         !causes_->may_stop_optimizer(witness.test.program);
}

bool Reducer::is_alike(const FailedProgram& witness, const ProgramCase& variant,
                       const Trial& trial) const {
  return trial.failed() && trial.verdict() == witness.trial.verdict() &&
         trial.backend() == witness.trial.backend() && (trial.defined || !witness.trial.defined) &&
         (!keeps_ || keeps_(variant, shrinking_effort));
}

std::vector<ProgramCase> Reducer::variants_of(const FailedProgram& witness, Simpler simpler,
                                              const std::set<std::string>& seen) const {
  const auto known_id = [&](const Program& program) {
    const std::vector<KnownFault> faults = suspects(program, witness.trial);
    return faults.empty() ? "" : faults[0].id;
  };
  const Program& parent = witness.test.program;
  const std::string id = known_id(parent);
  std::vector<ProgramCase> variants;
  std::vector<ProgramCase> last_resorts;
  for (Program& variant : simpler(parent)) {
    if (spoils_batch(witness, variant) || seen.contains(program_text(variant))) continue;
    // Dropping operations may lay a known fault bare, if no smaller program fails without it. Other
    // steps could only slip into one.
    if (known_id(variant) == id) {
      variants.push_back({std::move(variant), witness.test.seed});
    } else if (operation_count(variant) < operation_count(parent)) {
      last_resorts.push_back({std::move(variant), witness.test.seed});
    }
  }
  std::ranges::move(last_resorts, std::back_inserter(variants));
  return variants;
}

std::optional<FailedProgram> Reducer::first_alike(const FailedProgram& witness,
                                                  std::span<const ProgramCase> variants,
                                                  Clock::time_point deadline,
                                                  std::set<std::string>& seen) const {
  const Trial& model = witness.trial;
  // One call judges all variants, unless some of them stop it. Then the first are tried first.
  const std::size_t growth = model.verdict() == Verdict::hang ? 1 : 6;
  std::size_t most = model.stopped ? 1 : variants.size();
  std::optional<FailedProgram> found;
  for (; !variants.empty() && !found && Clock::now() < deadline; most *= growth) {
    const auto sent = variants.first(std::min(most, variants.size()));
    runner_->run(sent, shrinking_effort, [&](Int i, Trial trial) {
      seen.insert(program_text(sent[i].program));
      if (is_alike(witness, sent[i], trial)) found = {sent[i], std::move(trial)};
      return !found && Clock::now() < deadline;
    });
    variants = variants.subspan(sent.size());
  }
  return found;
}

FailedProgram Reducer::shrunk(FailedProgram witness, Simpler simpler,
                              Clock::time_point deadline) const {
  // RapidCheck asks about one variant at a time, so the answers for all of them are found ahead.
  std::set<std::string> seen{program_text(witness.test.program)};
  const auto look_ahead = [&] {
    return first_alike(witness, variants_of(witness, simpler, seen), deadline, seen);
  };
  std::optional<FailedProgram> next = look_ahead();
  const std::function<bool(const Program&)> fails = [&](const Program& variant) {
    if (!next || variant != next->test.program) return false;
    witness = *std::move(next);
    next = look_ahead();
    return true;
  };
  if (next) shrink(witness.test.program, simpler, fails, Seconds::max());
  return witness;
}

}  // namespace tensorcheck::programs
