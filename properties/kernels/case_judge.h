#pragma once

#include <deque>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "properties/kernels/kernel_case.h"
#include "properties/kernels/oracle.h"

namespace tensorcheck {

/// What all runs of one case share, on whichever implementation or backend: its inputs, an oracle
/// for each contract, and the verdicts so far. One thread at a time may use it.
class CaseJudge {
 public:
  struct Ruling {
    std::shared_ptr<const std::vector<Tensor>> outputs;  ///< They follow `Problem::arguments()`.
    std::optional<Objection> objection;
  };

  /// `test` must outlive this.
  explicit CaseJudge(const KernelCase& test) : test_(test) {}
  CaseJudge(const CaseJudge&) = delete;
  CaseJudge& operator=(const CaseJudge&) = delete;

  const KernelCase& test() const { return test_; }
  /// The first call draws them.
  const std::vector<Tensor>& inputs();
  const Oracle& oracle(const Numerics& numerics);
  /// Outputs with the very bits of earlier ones get their ruling, if `numerics` are the same.
  Ruling judge(std::vector<Tensor> outputs, const Numerics& numerics);

 private:
  struct Precedent {
    const Oracle* oracle;
    Ruling ruling;
  };

  const KernelCase& test_;
  std::optional<DrawnInputs> drawn_;
  std::list<Oracle> oracles_;
  std::deque<Precedent> precedents_;
};

}  // namespace tensorcheck
