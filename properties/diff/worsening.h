#pragma once

#include <optional>
#include <string>

#include "properties/diff/sides.h"
#include "properties/kernels/checker.h"

namespace tensorcheck::diff {

/// How `failure`, which `side` has shown on `test`, is much worse than what the other side does
/// in its place, if it is. The outcomes must still have their observations.
std::optional<std::string> worsening(CaseJudge& judge, const Pair<Outcome>& outcomes, Side side,
                                     const Failure& failure, const Numerics& numerics);

}  // namespace tensorcheck::diff
