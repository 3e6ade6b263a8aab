#pragma once

#include <map>
#include <string>

#include "optimized/onednn/sdpa.h"
#include "optimized/onednn/standalone/call.h"

namespace tensorcheck::onednn {

/// C++ statements that define the compiled partition `compiled` and its `ports`, from `cpu`.
Words partition_statements(const SdpaGraph& graph);

/// Those that execute it. `variables` names the prelude's Tensor for each input and the output, by
/// id.
Words execution_statements(const SdpaGraph& graph, const std::map<Int, std::string>& variables);

}  // namespace tensorcheck::onednn
