#pragma once

// What the nodes of one graph do, and what they rest on.

#include <limits>
#include <vector>

#include "reference/graph/graph.h"

namespace tensorcheck {

/// For each value, whether it rests on an argument, a variable or control flow.
std::vector<bool> varying_values(const Graph& graph);

/// For each value, whether `result` rests on it or is it.
std::vector<bool> values_behind(const Graph& graph, ValueId result);

/// Whether the operator of `node` is a convolution or a matrix product.
bool is_product_sum(const Node* node);

/// How many terms go into each floating-point sum of `node`; 0 if it has none.
Int summed_terms(const Graph& graph, const Node& node);

/// Whether `node` is an operator other than a cast whose floating-point result may be inexact.
bool rounds(const Graph& graph, const Node& node);

/// Whether `node` is a cast to a float type that may lose digits of another float.
bool narrows_float(const Graph& graph, const Node& node);

bool is_inexact_rescale(const Node& node);

inline constexpr int exact_bits = std::numeric_limits<int>::max();
/// The significant bits that `node` keeps. An integer that may round either way counts as none.
int kept_bits(const Graph& graph, const Node& node);

/// `b` if it is a float type with fewer digits than the float type `a`; else `a`.
DType coarser(DType a, DType b);

/// The float type with the fewest digits among the values of the two graphs; f64 if there is none.
DType coarsest_float(const Graph& source, const Graph& rewritten);

}  // namespace tensorcheck
