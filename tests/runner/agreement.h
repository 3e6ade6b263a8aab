#pragma once

// Runs drawn programs on mlir-runner, and checks every element against our interpreter's bounds.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "properties/programs/dialect.h"
#include "properties/verify/mlir_runner.h"
#include "reference/bounds/bound.h"

namespace tensorcheck::programs {

struct Disagreement {
  Int index = 0;  ///< Of the program.
  std::string program;
  std::string detail;  ///< With the inputs.
};

struct RunnerAgreement {
  Int agreed = 0;  ///< Programs that ran, with at least one element judged.
  std::vector<Disagreement> disagreements;
  std::map<std::string, Int> left_out;  ///< How many other programs there were, by the reason.
  Int elements = 0;                     ///< Those judged.
  Int signed_zeros = 0;                 ///< Of those, the zeros whose sign is fixed.
  Int poison = 0;                       ///< Elements that were skipped.
  Int replaced_inputs = 0;              ///< On which a program's behaviour is undefined.

  Int compared() const { return agreed + std::ssize(disagreements); }
};

/// Whether element `i` of `actual` is within `bound`, with the sign of a zero that it fixes.
bool allows(const Bound& bound, const Tensor& actual, Int i);

/// Adds the programs from `first` to before `end` of a seed to `agreement`. They share a module.
void compare_with_runner(const DrawnDialect& dialect, std::uint64_t seed, Int first, Int end,
                         RunnerAgreement& agreement);

}  // namespace tensorcheck::programs
