#include "properties/programs/causes.h"

#include <algorithm>
#include <array>

#include "properties/programs/features.h"
#include "support/text.h"

namespace tensorcheck::programs {
namespace {

std::vector<std::string> operators_in(const Features& features) {
  std::vector<std::string> ops;
  for (const std::string& feature : features) {
    if (feature.find(':') == std::string::npos) ops.push_back("tosa." + feature);
  }
  return ops;
}

}  // namespace

void Causes::add_known(const KnownFault& fault) {
  const std::scoped_lock lock(mutex_);
  faults_.push_back(fault);
  some_stop_ = some_stop_ || fault.verdict != name(Verdict::wrong);
}

void Causes::add_pattern(Verdict verdict, Features features, Int finding) {
  const std::scoped_lock lock(mutex_);
  patterns_.push_back({verdict, std::move(features), finding});
  some_stop_ = some_stop_ || verdict != Verdict::wrong;
}

std::optional<KnownFault> Causes::known(Verdict verdict, const Features& features,
                                        const std::string& pass) const {
  Finding facts{.verdict = verdict, .ops = operators_in(features), .features = features};
  const std::scoped_lock lock(mutex_);
  for (const KnownFault& fault : faults_) {
    facts.implementation = pass.empty() ? split(fault.implementation, '|')[0] : pass;
    if (fault.covers(facts)) return fault;
  }
  return std::nullopt;
}

std::optional<Int> Causes::finding(Verdict verdict, const Features& features) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(patterns_, [&](const Pattern& pattern) {
    return pattern.verdict == verdict && std::ranges::includes(features, pattern.features);
  });
  return found == patterns_.end() ? std::nullopt : std::optional(found->finding);
}

std::optional<Int> Causes::kindred_finding(Verdict verdict, const Features& features) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(patterns_, [&](const Pattern& pattern) {
    return pattern.verdict == verdict && operators_in(features) == operators_in(pattern.features) &&
           (std::ranges::includes(features, pattern.features) ||
            std::ranges::includes(pattern.features, features));
  });
  return found == patterns_.end() ? std::nullopt : std::optional(found->finding);
}

bool Causes::may_stop_optimizer(const Program& program) const {
  if (const std::scoped_lock lock(mutex_); !some_stop_) return false;
  const Features features = features_of(program);
  return std::ranges::any_of(
      std::array{Verdict::crash, Verdict::hang, Verdict::invalid},
      [&](Verdict verdict) { return finding(verdict, features) || known(verdict, features); });
}

}  // namespace tensorcheck::programs
