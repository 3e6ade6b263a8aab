#pragma once

#include <optional>
#include <string>

#include "properties/kernels/checker.h"

namespace tensorcheck::diff {

/// A way to run a case under which one side fails and the other does not.
struct Isolation {
  std::string selection;  ///< For `Execution::implementation`.
  Status other;           ///< What the other side makes of it.

  bool operator==(const Isolation&) const = default;
};

/// How to show `failure`, one of `own`, apart from all failures of `other`. Both outcomes are of
/// one case, run with `selection`. Nothing if the other side has that failure too, under the same
/// name or another.
std::optional<Isolation> isolate(const Failure& failure, const Outcome& own, const Outcome& other,
                                 const std::string& selection);

/// The failure of `other`, which must have one, that is most like `failure`.
const Failure& counterpart(const Failure& failure, const Outcome& other);

bool fails_on(const Outcome& outcome, const std::string& implementation);

}  // namespace tensorcheck::diff
