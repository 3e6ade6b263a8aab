#pragma once

#include <string>
#include <vector>

#include "reports/result.h"
#include "tests/mutants/detection.h"

namespace tensorcheck::mutants {

/// A kernel of tests/mutants/formulas.
struct FormulaKernel {
  std::string name;
};

std::vector<FormulaKernel> faulty_formula_kernels();
std::vector<FormulaKernel> correct_formula_kernels();

/// Draws and checks the cases of `fuzz` on it alone, up to the first that fails.
std::optional<Detection> hunt(const FormulaKernel& faulty, std::uint64_t seed);
/// A campaign on it alone.
Result fuzz(const FormulaKernel& kernel, const CampaignOptions& options);

}  // namespace tensorcheck::mutants
