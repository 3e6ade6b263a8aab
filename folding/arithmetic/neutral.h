#pragma once

// The folder's arithmetic for the neutral operators, which serves every dialect that is a table
// onto them. Like the rest of the folder, it shares no kernel with the reference.

#include "folding/arithmetic/call.h"
#include "reference/graph/graph.h"

namespace tensorcheck {

/// The results of a graph without arguments. Throws Declined.
std::vector<Tensor> evaluate_constant_graph(const Graph& graph, Budget& budget);

using Inputs = std::vector<const Tensor*>;

// Each fills in `y`, which has the shape that the operator's rule gives, or throws Declined.
void fold(const Conv& op, const Inputs& in, Tensor& y);
void fold(const Pool& op, const Inputs& in, Tensor& y);
void fold(const MatMul& op, const Inputs& in, Tensor& y);
void fold(const InnerProduct& op, const Inputs& in, Tensor& y);
void fold(const Reduce& op, const Inputs& in, Tensor& y);
void fold(const Normalization& op, const Inputs& in, Tensor& y);
void fold(const Softmax& op, const Inputs& in, Tensor& y);

}  // namespace tensorcheck
