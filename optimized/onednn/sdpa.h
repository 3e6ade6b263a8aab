#pragma once

// Attention as a graph of oneDNN's Graph API. The adapter and standalone programs share it.

#include <optional>
#include <string>
#include <vector>

#include "optimized/primitive.h"

namespace tensorcheck::onednn {

/// Its id is its position in `SdpaGraph::tensors`.
struct LogicalTensor {
  TensorType type;
  std::vector<Int> strides;
  /// An input or the output has one of these two.
  std::optional<Int> argument;
  std::vector<double> values;
};

struct GraphOperation {
  std::string kind;  ///< An enumerator of `dnnl::graph::op::kind`.
  std::vector<Int> inputs;
  Int output = 0;
  std::optional<Int> axis;
  bool transpose_b = false;
};

struct SdpaGraph {
  std::vector<LogicalTensor> tensors;
  std::vector<GraphOperation> operations;

  Int output() const { return operations.back().output; }
};

/// Throws Unsupported for what the documented patterns do not have.
SdpaGraph sdpa_graph(const Primitive& problem);

}  // namespace tensorcheck::onednn
