#pragma once

// What is under test, as data: what it takes (its scopes) and what it promises (its contract). The
// generator draws from this, a worker declines by it, and `diff` joins that of two subjects.
// backend.h says how a subject runs, and registry.h how it is found.

#include <string>
#include <vector>

#include "optimized/formula_scope.h"
#include "optimized/scope.h"

namespace tensorcheck {

/// An instruction set that a backend can be capped to.
struct Isa {
  std::string name;
  std::vector<DType> dtypes;  ///< What it can compute in, beyond converting.
  bool exact_int8 = false;    ///< Some of its implementations sum all 8-bit products exactly.
  bool validated = false;     ///< The contract has been checked on a CPU that has it.
};

/// What a worker says of its subject.
struct BackendInfo {
  std::string name;
  std::string version;
  Contract contract;
  /// Up to the one in force, which comes last. A backend without caps has one, with no name.
  std::vector<Isa> isas;
  std::vector<Scope> scopes;  ///< It takes nothing but these and its `formulas`.
  /// A part of the name of each implementation that is too slow for a product of real size, or "".
  std::string slow_implementations;
  std::vector<FormulaScope> formulas;

  bool threaded() const;
  /// Why `problem` lies in none of the scopes, or "".
  std::string objection(const Problem& problem) const;
};

}  // namespace tensorcheck
