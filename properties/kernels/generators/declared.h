#pragma once

#include "optimized/plugin/scope.h"
#include "properties/kernels/generators/real_size.h"
#include "properties/kernels/generators/stratum.h"

namespace tensorcheck {

/// A problem that `scope` takes: `draw_family` gives the sizes, and the declaration the rest.
Problem draw_within(const plugin::Scope& scope, Stratum stratum,
                    Problem (*draw_family)(const Stratum&), std::optional<Growth> growth = {});

}  // namespace tensorcheck
