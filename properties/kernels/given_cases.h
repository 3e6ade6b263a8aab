#pragma once

#include <string>
#include <vector>

#include "properties/kernels/generator.h"

namespace tensorcheck {

struct GivenCase {
  KernelCase test;
  /// A saved case has its values and its execution. A line of a batch file or a log has its
  /// problem, and of the execution only what the file says; the rest is empty.
  bool complete = false;
  std::string logged_implementations;  ///< A comma list of those that a log names.
};

/// The cases in `files` that pass the options' filters. What is malformed, valid but beyond
/// tensorcheck, or of no effect goes into `result`.
std::vector<GivenCase> read_given_cases(const std::vector<std::string>& files,
                                        const CampaignOptions& options, Result& result);

/// What the file says of a bare problem's execution, as far as the backend can follow it. Without
/// `on_all`, only the preferred implementation runs, and any that the file names.
Execution execution_of(const GivenCase& given, const BackendInfo& backend, bool on_all);

/// The ways in which a given case is run: a saved one as it is, and a bare problem on each value
/// family, at the logged or else the CPU's own instruction set and, if it is small, at AVX2.
std::vector<KernelCase> variants_of(const GivenCase& given, const BackendInfo& backend,
                                    const CampaignOptions& options, const Pins& pins);

}  // namespace tensorcheck
