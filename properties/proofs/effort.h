#pragma once

// Z3 does not count all of its work against its limit. These keep from it what would take minutes
// or gigabytes in the parts that it does not count.

#include "properties/proofs/question.h"

namespace tensorcheck::proofs {

/// Z3 flattens nested sums and products, and counts each as one step. That takes quadratic room
/// for a long chain, and exponential room for repeated squares.
bool may_be_flattened(const Question& question);

/// Whether its circuit is small enough for a search of `limit` steps.
bool may_be_searched(const Question& question, Int limit);

}  // namespace tensorcheck::proofs
