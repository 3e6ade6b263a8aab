#pragma once

#include <memory>

#include "properties/proofs/question.h"

namespace tensorcheck::proofs {

enum class Answer { never, sometimes, unknown };

struct Solution {
  Answer answer = Answer::unknown;
  Assignment witness;  ///< For `sometimes`.
  Int cost = 0;        ///< In the units of the limit.
};

/// Z3. Its answers rest on the questions that this object was asked, and on nothing else: not on
/// the clock, nor on other solvers.
class Solver {
 public:
  Solver();
  ~Solver();

  /// `limit` is Z3's `rlimit`, which counts its steps.
  Solution solve(const Question& question, Int limit);

 private:
  class Context;
  std::unique_ptr<Context> context_;  ///< Made for the first question, since that takes a while.
};

}  // namespace tensorcheck::proofs
