#include "properties/kernels/case_judge.h"

#include <algorithm>
#include <utility>

namespace tensorcheck {
namespace {

/// Beyond this, only the first outputs and the latest are remembered.
constexpr Int most_remembered_bytes = Int{1} << 26;

}  // namespace

const std::vector<Tensor>& CaseJudge::inputs() {
  if (!drawn_) drawn_.emplace(test_);
  return drawn_->tensors;
}

const Oracle& CaseJudge::oracle(const Numerics& numerics) {
  const auto known = std::ranges::find(oracles_, numerics, &Oracle::numerics);
  if (known != oracles_.end()) return *known;
  const std::vector<Tensor>& tensors = inputs();
  return oracles_.emplace_back(test_, tensors, numerics, drawn_->scanners);
}

CaseJudge::Ruling CaseJudge::judge(std::vector<Tensor> outputs, const Numerics& numerics) {
  const Oracle& own = oracle(numerics);
  for (const Precedent& precedent : precedents_) {
    if (precedent.oracle == &own && *precedent.ruling.outputs == outputs) return precedent.ruling;
  }
  if (precedents_.size() > 1 &&
      std::ssize(precedents_) * written_bytes(test_.problem) > most_remembered_bytes)
    precedents_.pop_back();
  std::optional<Objection> objection = own.judge(outputs);
  precedents_.push_back(
      {&own,
       {std::make_shared<const std::vector<Tensor>>(std::move(outputs)), std::move(objection)}});
  return precedents_.back().ruling;
}

}  // namespace tensorcheck
