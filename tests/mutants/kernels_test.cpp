#include <gtest/gtest.h>

#include "properties/kernels/campaign.h"
#include "tests/kernels/scratch.h"
#include "tests/mutants/hunt_kernels.h"

namespace tensorcheck::mutants {
namespace {

using MutantKernels = InScratch;

TEST_F(MutantKernels, AllAreFoundAndMostEarly) {
  std::vector<std::optional<Detection>> detections;
  for (const Variant& variant : faulty_variants()) {
    const auto& found = detections.emplace_back(hunt(variant, Filter::own_operators, 1));
    // A crash would be a mistake in the mutant, not the one that it stands for.
    const bool leaves_modes = variant.label().find("-leaves-") != std::string::npos;
    EXPECT_TRUE(found && (leaves_modes ? found->verdict == Verdict::error
                                       : found->verdict == Verdict::wrong ||
                                             found->verdict == Verdict::memory))
        << variant.label();
  }
  EXPECT_LT(median_cases(detections).value(), 100);
}

TEST_F(MutantKernels, OneDirectionOfOneFunctionIsReachedUnfiltered) {
  const Variant variant{.fault = FaultName("relu-gradient-at-zero").row};
  for (const std::uint64_t seed : {11, 12, 13}) EXPECT_TRUE(hunt(variant, Filter::none, seed));
}

TEST_F(MutantKernels, TheCountIsThatOfTheCampaign) {
  const Variant variant{.fault = FaultName("conv-group-offset").row};
  CampaignOptions options{.seed = 1, .ops = {"conv"}, .destination = {directory}};
  options.schedule.cases = hunt(variant, Filter::own_operators, options.seed).value().cases;
  EXPECT_EQ(fuzz_kernels(launch_of(variant), options, {}).counts.failed, 1);
  --*options.schedule.cases;
  EXPECT_EQ(fuzz_kernels(launch_of(variant), options, {}).counts.failed, 0);
}

TEST_F(MutantKernels, CorrectOnesRaiseNoAlarm) {
  CampaignOptions options{.schedule = {.cases = 700}, .destination = {directory}};
  for (const Variant& variant : correct_variants()) {
    ++options.seed;
    const Result result = fuzz_kernels(launch_of(variant), options, {});
    EXPECT_EQ(result.counts.failed, 0) << render_terminal(result);
    EXPECT_GT(result.counts.passed, 680) << render_terminal(result);
  }
}

}  // namespace
}  // namespace tensorcheck::mutants
