#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "properties/verify/compare.h"

namespace tensorcheck {

using Refusals = std::vector<std::optional<FunctionOutcome>>;

/// For each function of a module, its outcome if it is not to be expanded: its calls multiply it
/// past a limit, or it is a part of such a function and is private or multiplies too. Judging
/// those parts one by one would take the time that the limit is meant to save.
Refusals refuse_oversized(const std::vector<Function>& functions, std::uint64_t seed);

}  // namespace tensorcheck
