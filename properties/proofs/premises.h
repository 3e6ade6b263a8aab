#pragma once

#include <map>
#include <vector>

#include "properties/proofs/question.h"

namespace tensorcheck::proofs {

/// That none of some truth values holds. Its methods throw TooLarge.
class Premises {
 public:
  struct Excerpt {
    Term truth;
    bool is_whole;  ///< It has left no premise out.
  };

  /// `excluded` is their disjunction.
  explicit Premises(Term excluded);

  Term all() const { return ~excluded_; }
  /// Whether `truth` is plainly one of them.
  bool exclude(TermId truth) const;
  /// `goal`, and those of the premises that have no variable but its own. So the question about one
  /// element of a tensor leaves the others out.
  Excerpt around(Term goal);

 private:
  struct Case {
    TermId truth;
    std::vector<TermId> variables;  ///< Sorted.
  };

  Term excluded_;
  std::vector<TermId> cases_;
  std::multimap<TermId, Case> by_first_variable_;  ///< Filled for the first goal.
};

}  // namespace tensorcheck::proofs
