#pragma once

#include <optional>
#include <string>

#include "properties/diff/sides.h"
#include "properties/verify/compare.h"

namespace tensorcheck::diff {

/// How one optimizer has failed on a function.
struct FailedRewrite {
  Verdict verdict = Verdict::wrong;
  std::string text;  ///< For a wrong one: a module with the function as it was rewritten.
};

/// How the head has done much worse than the base on `function` of the module `source`, if it has.
/// Wrong rewrites are run on the same inputs, since each was found on one of its own.
std::optional<std::string> worsening(const std::string& source, const std::string& function,
                                     const Pair<FailedRewrite>& rewrites,
                                     const CompareOptions& options);

}  // namespace tensorcheck::diff
