#include "properties/programs/causes.h"

#include <algorithm>

#include "properties/programs/features.h"

namespace tensorcheck::programs {

void Causes::add_known(KnownFault fault, bool stops) {
  // One folder's fault shows in every pass that folds, so its saved case decides, not its pass.
  fault.implementation.clear();
  const std::scoped_lock lock(mutex_);
  faults_.push_back(fault);
  if (stops) stopping_faults_.emplace_back(fault).verdict = "*";
}

void Causes::add_pattern(const Pattern& pattern) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(patterns_, pattern) == 0) patterns_.push_back(pattern);
}

std::vector<Causes::Pattern> Causes::patterns() const {
  const std::scoped_lock lock(mutex_);
  return patterns_;
}

std::vector<KnownFault> Causes::suspects(const Finding& failure, const Features& features) const {
  const Finding facts{.verdict = failure.verdict,
                      .ops = operators_in(features),
                      .detail = failure.detail,
                      .mismatch = failure.mismatch,
                      .features = features};
  std::vector<KnownFault> found;
  const std::scoped_lock lock(mutex_);
  std::ranges::copy_if(faults_, std::back_inserter(found),
                       [&](const KnownFault& fault) { return fault.resembles(facts); });
  return found;
}

bool Causes::may_stop_optimizer(const Program& program) const {
  std::unique_lock lock(mutex_);
  if (stopping_faults_.empty() && std::ranges::none_of(patterns_, &Pattern::stops)) return false;
  lock.unlock();
  Finding facts{.features = features_of(program)};
  facts.ops = operators_in(facts.features);
  const auto fits = [&](const Pattern& pattern) {
    return pattern.stops && std::ranges::includes(facts.features, pattern.features);
  };
  lock.lock();
  return std::ranges::any_of(patterns_, fits) ||
         std::ranges::any_of(stopping_faults_,
                             [&](const auto& fault) { return fault.covers(facts); });
}

}  // namespace tensorcheck::programs
