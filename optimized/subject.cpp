#include "optimized/subject.h"

#include <algorithm>

namespace tensorcheck {

bool BackendInfo::threaded() const {
  return std::ranges::any_of(scopes,
                             [](const Scope& scope) { return scope.has(Feature::threads); });
}

std::string BackendInfo::objection(const Problem& problem) const {
  if (!problem.is_primitive()) {
    const auto full = std::ranges::find(scopes, Breadth::full, &Scope::breadth);
    return full == scopes.end() ? "the backend takes no graph of several operators"
                                : full->objection_to_types(problem.arguments());
  }
  const Family family = family_of(problem.primitive());
  std::string reason = "the operator is not declared";
  for (const Scope& scope : scopes) {
    if (scope.family == family && !reason.empty()) reason = scope.objection(problem.primitive());
  }
  return reason;
}

}  // namespace tensorcheck
