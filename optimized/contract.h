#pragma once

#include <string>
#include <vector>

#include "reference/graph/problem.h"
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
  /// When set, only the implementations that fit this pattern sum all 8-bit products exactly. The
  /// others need each pair of products to fit 16 bits, and even weights where `may_halve_weights`.
  std::string exact_int8_implementations;

  Numerics numerics_for(const Problem& problem) const;
  /// Whether these values of the first two operands need such an exact implementation.
  bool needs_exact_int8(const Problem& problem, const std::vector<Tensor>& inputs) const;
};

/// Whether the weights of an 8-bit product pass through the library's own reorder for a signed
/// source, which halves them unless the implementation is exact.
bool may_halve_weights(const Problem& problem);

/// An instruction set that a backend can be capped to.
struct Isa {
  std::string name;
  std::vector<DType> dtypes;  ///< What it can compute in, beyond converting.
  bool exact_int8 = false;    ///< Some of its implementations sum all 8-bit products exactly.
  bool validated = false;     ///< The contract has been checked on a CPU that has it.
};

/// One of a user's kernels, in the words of <tensorcheck/plugin.h>; `plugin::Scope` reads them.
struct DeclaredKernel {
  std::string op;
  std::string functions;
  std::string dtypes;
  std::string ranks;
  std::string layouts;
  std::string features;
  std::string contract;  ///< The plugin's words, and its own.
};

/// What a worker says of itself. Generators draw only what it can hope to run.
struct BackendInfo {
  std::string name;
  std::string version;
  Contract contract;
  /// Up to the one in force, which comes last. A backend without caps has one, with no name.
  std::vector<Isa> isas;
  bool threaded = false;
  /// It has operators that kernel libraries lack, and takes every layout and fused step.
  bool general = false;
  /// A part of the name of each implementation that is too slow for a product of real size, or "".
  std::string slow_implementations;
  /// When there are any, it takes nothing else.
  std::vector<DeclaredKernel> declared;
};

}  // namespace tensorcheck
