#pragma once

#include <vector>

#include "reference/graph/kernel_graph.h"
#include "reports/finding.h"

namespace tensorcheck {

/// Follows the element of `mismatch` back through `graph` to the `inputs`, which follow its
/// arguments. Of a long sum, it takes the few terms that stand out.
Provenance provenance_of(const Mismatch& mismatch, const KernelGraph& graph,
                         const std::vector<Tensor>& inputs);

}  // namespace tensorcheck
