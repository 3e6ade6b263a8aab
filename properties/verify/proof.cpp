#include "properties/verify/proof.h"

#include <algorithm>

#include "properties/proofs/prover.h"
#include "properties/verify/proof_limits.h"

namespace tensorcheck {
namespace {

/// The solver may come up with any integer, which the exact family alone does not ask for.
bool takes_any_integer(const std::vector<ValueFamily>& families) {
  return families.empty() || std::ranges::any_of(families, [](ValueFamily family) {
           return family != ValueFamily::exact;
         });
}

proofs::Claim claim_of(const Changes& changes, const CompareOptions& options) {
  proofs::Claim claim{changes.source.graph, changes.rewritten.graph};
  for (const Output& output : changes.outputs)
    claim.outputs.emplace_back(output.source, output.rewritten);
  // In a quantized program it is the type of the stored integers.
  if (options.narrows_to && !is_float(*options.narrows_to) && claim.source->quantizations.empty() &&
      claim.rewritten->quantizations.empty())
    claim.narrows_to = options.narrows_to;
  return claim;
}

}  // namespace

void seek_proof(const Changes& changes, const CompareOptions& options, Int instances,
                Hearing& hearing, Record& record) {
  const Int limit = options.proof_limit.value_or(given_proof_limit) / instances;
  const bool gives_integers = std::ranges::any_of(changes.outputs, [&](const Output& output) {
    return !is_float(changes.source.graph->types[output.source].dtype);
  });
  if (limit == 0 || !gives_integers || !takes_any_integer(options.values)) return;

  const auto refutes = [&](const std::vector<Tensor>& inputs) {
    const std::optional<Judgement> judgement = hearing.attempt(Model::real, inputs);
    if (judgement) hearing.weigh(Model::real, *judgement, Weight::special);
    return hearing.refuted();
  };
  proofs::Prover prover(claim_of(changes, options), limit);
  // Whether the source ever promises anything is for the interpreter to show, or a proof is empty.
  for (std::size_t k = 0; k < changes.outputs.size(); ++k) {
    if (record.compared[k] || hearing.has_compared(k)) continue;
    const std::optional<std::vector<Tensor>> inputs = prover.defining_input(k);
    if (inputs && refutes(*inputs)) return;
  }
  record.proved = prover.prove(refutes);
}

}  // namespace tensorcheck
