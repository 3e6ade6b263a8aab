#pragma once

#include <optional>
#include <string>

#include "reference/graph/graph.h"

namespace tensorcheck {

/// Why `assertion` fails on these two tensors of one type. Nothing if it holds.
std::optional<std::string> violation(const Assertion& assertion, const Tensor& actual,
                                     const Tensor& expected);

}  // namespace tensorcheck
