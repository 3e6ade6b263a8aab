#include "optimized/subject.h"

#include <algorithm>

namespace tensorcheck {

bool BackendInfo::threaded() const {
  return std::ranges::any_of(scopes,
                             [](const Scope& scope) { return scope.has(Feature::threads); });
}

std::string BackendInfo::objection(const Problem& problem) const {
  const Family family = family_of(problem);
  std::string reason = "the operator is not declared";
  for (const Scope& scope : scopes) {
    if (scope.family == family && !reason.empty()) reason = scope.objection(problem);
  }
  return reason;
}

}  // namespace tensorcheck
