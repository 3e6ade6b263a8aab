#include "tests/mutants/hunt_formulas.h"

#include "optimized/registry.h"
#include "properties/kernels/campaign.h"
#include "properties/kernels/checker.h"
#include "tests/mutants/hunt_kernels.h"

namespace tensorcheck::mutants {
namespace {

std::vector<FormulaKernel> kernels_named(const std::string& prefix) {
  Checker checker(find_backend(FORMULA_MUTANTS), CampaignOptions().timeout);
  std::vector<FormulaKernel> kernels;
  for (const FormulaScope& scope : checker.info().formulas) {
    if (scope.implementation.starts_with(prefix)) kernels.push_back({scope.implementation});
  }
  return kernels;
}

}  // namespace

std::vector<FormulaKernel> faulty_formula_kernels() { return kernels_named("wrong/"); }
std::vector<FormulaKernel> correct_formula_kernels() { return kernels_named("right/"); }

std::optional<Detection> hunt(const FormulaKernel& faulty, std::uint64_t seed) {
  return hunt(find_backend(FORMULA_MUTANTS), {.seed = seed}, {.implementation = faulty.name});
}

Result fuzz(const FormulaKernel& kernel, const CampaignOptions& options) {
  return fuzz_kernels(find_backend(FORMULA_MUTANTS), options, {.implementation = kernel.name});
}

}  // namespace tensorcheck::mutants
