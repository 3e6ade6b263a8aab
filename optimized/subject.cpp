#include "optimized/subject.h"

#include <algorithm>

namespace tensorcheck {

bool BackendInfo::threaded() const {
  const auto has_threads = [](const auto& scope) { return scope.has(Feature::threads); };
  return std::ranges::any_of(scopes, has_threads) || std::ranges::any_of(formulas, has_threads);
}

std::string BackendInfo::objection(const Problem& problem) const {
  if (!problem.is_primitive()) {
    const auto full = std::ranges::find(scopes, Breadth::full, &Scope::breadth);
    if (full != scopes.end()) return full->objection_to_types(problem.arguments());
    const FormulaCall* const call = problem.formula();
    if (call == nullptr) return "the backend takes no graph of several operators";
    std::string reason = "the formula is not declared";
    for (const FormulaScope& scope : formulas) {
      if (scope.formula == call->formula && !reason.empty()) reason = scope.objection(*call);
    }
    return reason;
  }
  const Family family = family_of(problem.primitive());
  std::string reason = "the operator is not declared";
  for (const Scope& scope : scopes) {
    if (scope.family == family && !reason.empty()) reason = scope.objection(problem.primitive());
  }
  return reason;
}

}  // namespace tensorcheck
