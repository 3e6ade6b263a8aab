#include "properties/proofs/question.h"

#include <unordered_map>

namespace tensorcheck::proofs {

Question::Question(Term truth) {
  std::unordered_map<TermId, TermId> positions;
  // Depth first, without recursion: a long sum is as deep as it is long.
  for (std::vector<TermId> waiting{truth.id}; !waiting.empty();) {
    const TermId id = waiting.back();
    Step step = (*truth.terms)[id];
    for (int k = 0; k < arity(step.connective) && waiting.back() == id; ++k) {
      const auto known = positions.find(step.operands[k]);
      if (known == positions.end()) {
        waiting.push_back(step.operands[k]);
      } else {
        step.operands[k] = known->second;
      }
    }
    if (waiting.back() != id) continue;
    waiting.pop_back();
    if (step.connective == Connective::variable) {
      step.value = variables.size();
      variables.push_back(id);
    }
    positions[id] = static_cast<TermId>(steps.size());
    steps.push_back(step);
  }
  truth.terms->spend(static_cast<double>(steps.size()));
}

}  // namespace tensorcheck::proofs
