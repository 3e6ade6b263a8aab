#include "properties/diff/worsening.h"

#include <algorithm>

#include "properties/diff/isolation.h"
#include "properties/diff/severity.h"
#include "properties/kernels/case_judge.h"

namespace tensorcheck::diff {
namespace {

const std::vector<Tensor>* outputs_of(const Outcome& outcome, const std::string& implementation) {
  const auto found =
      std::ranges::find(outcome.observations, implementation, &Observation::implementation);
  return found == outcome.observations.end() ? nullptr : found->outputs.get();
}

/// The other side's implementation that is most like the failing one. Users get the preferred
/// ones, so those are compared too.
std::vector<std::string> rivals_of(const Failure& failure, const Outcome& own,
                                   const Outcome& other) {
  if (other.passing.empty() && other.failures.empty()) return {};
  if (std::ranges::count(other.passing, failure.implementation) > 0 &&
      !fails_on(other, failure.implementation))
    return {failure.implementation};
  std::vector<std::string> rivals{
      other.failures.empty() ? other.passing[0] : counterpart(failure, other).implementation};
  if (failure.implementation == own.preferred && other.preferred != rivals[0])
    rivals.push_back(other.preferred);
  return rivals;
}

std::optional<std::string> larger_errors(CaseJudge& judge, Side side,
                                         const Pair<const std::vector<Tensor>&>& outputs,
                                         const Numerics& numerics) {
  if (outputs.base == outputs.head) return std::nullopt;
  const std::vector<BoundTensor> expected = judge.oracle(numerics).expected();
  const std::vector<Argument>& arguments = judge.test().problem.arguments();
  ErrorScale scale;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].written)
      scale.add(arguments[i].name, expected[i], {outputs.base[i], outputs.head[i]});
  }
  return scale.much_worse(side);
}

}  // namespace

std::optional<std::string> worsening(CaseJudge& judge, const Pair<Outcome>& outcomes, Side side,
                                     const Failure& failure, const Numerics& numerics) {
  const Outcome& theirs = outcomes[other(side)];
  for (const std::string& rival : rivals_of(failure, outcomes[side], theirs)) {
    const auto lesser = std::ranges::find(theirs.failures, rival, &Failure::implementation);
    const Verdict verdict = lesser == theirs.failures.end() ? Verdict::wrong : lesser->verdict;
    if (auto how = graver_verdict(failure.verdict, verdict)) return how;
    if (failure.verdict != Verdict::wrong) continue;
    Pair<const std::vector<Tensor>*> outputs{};
    outputs[side] = outputs_of(outcomes[side], failure.implementation);
    outputs[other(side)] = outputs_of(theirs, rival);
    if (outputs.base == nullptr || outputs.head == nullptr) continue;
    if (auto how = larger_errors(judge, side, {*outputs.base, *outputs.head}, numerics)) return how;
  }
  return std::nullopt;
}

}  // namespace tensorcheck::diff
