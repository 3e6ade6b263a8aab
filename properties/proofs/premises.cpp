#include "properties/proofs/premises.h"

#include <algorithm>

namespace tensorcheck::proofs {
namespace {

std::vector<TermId> sorted_variables(Term term) {
  std::vector<TermId> variables = Question(term).variables;
  std::ranges::sort(variables);
  return variables;
}

}  // namespace

Premises::Premises(Term excluded) : excluded_(excluded), cases_(alternatives(excluded)) {}

bool Premises::exclude(TermId truth) const { return std::ranges::binary_search(cases_, truth); }

Premises::Excerpt Premises::around(Term goal) {
  if (excluded_.constant()) return {goal & all(), true};
  for (std::size_t k = by_first_variable_.size(); k < cases_.size(); ++k) {
    std::vector<TermId> variables = sorted_variables({goal.terms, cases_[k]});
    const TermId first = variables.at(0);
    by_first_variable_.emplace(first, Case{cases_[k], std::move(variables)});
  }
  const std::vector<TermId> own = sorted_variables(goal);
  std::size_t taken = 0;
  for (const TermId variable : own) {
    const auto [begin, end] = by_first_variable_.equal_range(variable);
    for (auto entry = begin; entry != end; ++entry) {
      goal.terms->spend(1);
      if (!std::ranges::includes(own, entry->second.variables)) continue;
      goal = goal & ~Term{goal.terms, entry->second.truth};
      ++taken;
    }
  }
  return {goal, taken == cases_.size()};
}

}  // namespace tensorcheck::proofs
