#include "properties/kernels/vocabulary.h"

#include "optimized/plain_names.h"
#include "optimized/registry.h"
#include "properties/kernels/provenance.h"
#include "properties/kernels/sizes/named_problem.h"
#include "support/text.h"

namespace tensorcheck {

Vocabulary Vocabulary::of(const Problem& problem, const BackendInfo& backend,
                          const std::string& implementation) {
  if (problem.is_primitive() && has_own_notation(backend.name)) return {};
  const sizes::NamedProblem named(problem, backend, implementation);
  Vocabulary words{.plain = true, .tensors = plain_tensor_names(problem, named.declared_inputs())};
  for (std::size_t i = 0; i < named.names().size(); ++i)
    words.sizes.emplace_back(named.names()[i], named.values()[i]);
  return words;
}

std::string Vocabulary::tensor(const std::string& stored) const {
  const auto own = tensors.find(stored);
  return own == tensors.end() ? stored : own->second;
}

Mismatch Vocabulary::translated(Mismatch mismatch) const {
  mismatch.tensor = tensor(mismatch.tensor);
  for (InputElement& element : mismatch.inputs.elements) element.tensor = tensor(element.tensor);
  return mismatch;
}

std::string Vocabulary::translated(const std::string& sentence) const {
  std::vector<std::string> words = split(sentence, ' ');
  for (std::string& word : words) {
    const std::string stem = word.substr(0, word.find('['));
    word.replace(0, stem.size(), tensor(stem));
  }
  return join(words, " ");
}

void Vocabulary::complete(Finding& finding, const Problem& problem,
                          const std::vector<Tensor>& inputs) const {
  if (plain && plain_name(problem) != problem.name()) finding.shown.title = plain_name(problem);
  finding.shown.sizes = {sizes.begin(), sizes.end()};
  if (!finding.mismatch) return;
  finding.mismatch->inputs = provenance_of(*finding.mismatch, problem.graph(), inputs);
  finding.mismatch = translated(*finding.mismatch);
}

}  // namespace tensorcheck
