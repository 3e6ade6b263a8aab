#pragma once

#include <string>
#include <vector>

#include "optimized/problem.h"
#include "reference/tensor/numerics.h"

namespace tensorcheck {

/// What a kernel needs of its buffers. Without that, they are aligned only to their elements, and
/// may begin or end at an inaccessible page.
struct BufferNeeds {
  Int alignment = 1;  ///< In bytes; a power of two.
  Int over_read = 0;  ///< So many bytes past an input may be read, but not used.
};

/// What a backend's own documents promise. Behaviour that they describe is never a finding.
struct Contract {
  Numerics numerics;
  /// Problems with a bf16 tensor may flush subnormals, whatever `numerics` says.
  bool bf16_flushes = false;
  /// A result of 8 or 4 bits may be either neighbouring float, whatever `numerics` says.
  bool faithful_small_floats = false;
  /// When set, only the implementations that fit this pattern sum all 8-bit products exactly. The
  /// others need each pair of products to fit 16 bits, and even weights where `may_halve_weights`.
  std::string exact_int8_implementations;
  BufferNeeds needs;

  /// This contract, for only those values of which `other` promises something too.
  Contract on_values_of(const Contract& other) const;
  Numerics numerics_for(const Problem& problem) const;
  /// Whether these values of the factors of a product need such an exact implementation.
  bool needs_exact_int8(const Problem& problem, const std::vector<Tensor>& inputs) const;
};

/// Whether the weights of an 8-bit product pass through the library's own reorder for a signed
/// source, which halves them unless the implementation is exact.
bool may_halve_weights(const KernelGraph& graph, const Node& product);

}  // namespace tensorcheck
