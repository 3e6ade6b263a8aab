#pragma once

#include <vector>

#include "properties/kernels/given_cases.h"

namespace tensorcheck {

/// Draws valid cases around the problems of a workload.
class NearGenerator {
 public:
  /// Reads `options.near`, and names in `result` what it cannot use. Throws InputError when that
  /// leaves no problem.
  NearGenerator(BackendInfo backend, const CampaignOptions& options, Pins pins, Result& result);

  /// Case `index` of the campaign. Its value family and its size follow from its number.
  KernelCase draw(std::uint64_t seed, Int index) const;

  /// Those of the problems.
  std::vector<Family> families() const;

 private:
  KernelCase draw_here(Int index) const;

  BackendInfo backend_;
  Pins pins_;
  std::vector<ValueFamily> values_;
  std::vector<GivenCase> centres_;
};

}  // namespace tensorcheck
