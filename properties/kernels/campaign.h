#pragma once

#include <string>
#include <vector>

#include "optimized/worker/launch.h"
#include "properties/engine/ordered_run.h"
#include "properties/kernels/generator.h"

namespace tensorcheck {

class Journal;

/// Draws cases, checks them on a backend and shrinks the failures. Throws InputError.
Result fuzz_kernels(const Launch& launch, const CampaignOptions& options, const Pins& pins,
                    Journal* journal = nullptr);

/// Checks the cases in `files`: saved cases, or a subject's own lists and logs. "-" is standard
/// input. One that is malformed is named in the result, and the others go on.
Result check_kernels(const std::vector<std::string>& files, const Launch& launch,
                     const CampaignOptions& options, const Pins& pins, Journal* journal = nullptr);

/// As `run_in_order`, over a list of so many cases. Those that it does not reach are undetermined.
void run_given_cases(Int cases, Schedule schedule, Result& result,
                     const std::function<Commit(Int index, Int job)>& work,
                     Journal* journal = nullptr);

}  // namespace tensorcheck
