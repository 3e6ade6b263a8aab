#pragma once

#include <string>
#include <vector>

#include "properties/kernels/generator.h"

namespace tensorcheck {

struct GivenCase {
  KernelCase test;
  /// A saved case has its values and its execution; a benchdnn line has only its problem.
  bool complete = false;
};

/// The cases in `files` that pass the options' filters. What is malformed, or valid but beyond
/// tensorcheck, goes into `result`.
std::vector<GivenCase> read_given_cases(const std::vector<std::string>& files,
                                        const CampaignOptions& options, Result& result);

/// The ways in which a given case is run: a saved one as it is, and a bare problem on each value
/// family, at the CPU's own instruction set and, if it is small, at AVX2.
std::vector<KernelCase> variants_of(const GivenCase& given, const BackendInfo& backend,
                                    const CampaignOptions& options, const Pins& pins);

}  // namespace tensorcheck
