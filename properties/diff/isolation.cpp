#include "properties/diff/isolation.h"

#include <algorithm>

namespace tensorcheck::diff {
namespace {

bool passes_on(const Outcome& outcome, const std::string& implementation) {
  return std::ranges::count(outcome.passing, implementation) > 0;
}

bool same_stem(const Failure& a, const Failure& b) {
  return implementation_stem(a.implementation) == implementation_stem(b.implementation);
}

}  // namespace

bool fails_on(const Outcome& outcome, const std::string& implementation) {
  return std::ranges::count(outcome.failures, implementation, &Failure::implementation) > 0;
}

std::optional<Isolation> isolate(const Failure& failure, const Outcome& own, const Outcome& other,
                                 const std::string& selection) {
  if (other.failures.empty()) return Isolation{selection, other.status};
  const std::string& name = failure.implementation;
  // Two implementations may share a name, and then it may be the later one that has failed.
  const bool preferred = name == own.preferred && !passes_on(own, name);
  const bool other_preferred_fails = fails_on(other, other.preferred);
  // Users get the preferred implementation, so it counts even if it was as wrong in second place.
  if (preferred && !other_preferred_fails && selection == "all") {
    return Isolation{"first",
                     passes_on(other, other.preferred) ? Status::passed : Status::undetermined};
  }
  if (fails_on(other, name) || name == dispatch_stage) return std::nullopt;
  if (passes_on(other, name)) return Isolation{name, Status::passed};

  const auto may_be_renamed = [&](const Failure& theirs) {
    return same_stem(theirs, failure) ||
           (!fails_on(own, theirs.implementation) && !passes_on(own, theirs.implementation));
  };
  if ((preferred && other_preferred_fails) || std::ranges::any_of(other.failures, may_be_renamed))
    return std::nullopt;
  return Isolation{name, Status::unsupported};
}

const Failure& counterpart(const Failure& failure, const Outcome& other) {
  return *std::ranges::min_element(other.failures, {}, [&](const Failure& theirs) {
    return theirs.implementation == failure.implementation ? 0 : same_stem(theirs, failure) ? 1 : 2;
  });
}

}  // namespace tensorcheck::diff
