#include <gtest/gtest.h>

#include "properties/programs/campaign.h"
#include "tests/kernels/scratch.h"
#include "tests/mutants/hunt_folds.h"

namespace tensorcheck::mutants {
namespace {

using MutantFolds = InScratch;

TEST_F(MutantFolds, AllAreFoundAndMostEarly) {
  std::vector<std::optional<Detection>> detections;
  for (const Fold& fold : all_folds()) {
    const auto& found = detections.emplace_back(hunt(fold, Filter::none, 1));
    EXPECT_TRUE(found && (found->verdict == Verdict::wrong || found->verdict == Verdict::invalid))
        << fold.name;
  }
  EXPECT_LT(median_cases(detections).value(), 100);
}

TEST_F(MutantFolds, TheCountIsThatOfTheCampaign) {
  const Fold fold = all_folds().at(0);
  CampaignOptions options{.seed = 1, .destination = {directory}};
  const auto failures = [&](Int cases) {
    options.schedule.cases = cases;
    return programs::fuzz_optimizer(programs::drawn_dialect("tosa"), folder_command(fold.name), {},
                                    options)
        .counts.failed;
  };
  const Int cases = hunt(fold, Filter::none, options.seed).value().cases;
  EXPECT_EQ(failures(cases), 1);
  EXPECT_EQ(failures(cases - 1), 0);
}

TEST_F(MutantFolds, TheirSoundFormsRaiseNoAlarm) {
  const CampaignOptions options{.seed = 1, .schedule = {.cases = 500}, .destination = {directory}};
  const Result result = programs::fuzz_optimizer(programs::drawn_dialect("tosa"),
                                                 folder_command("sound"), {}, options);
  EXPECT_EQ(result.counts.failed + result.counts.unsupported, 0) << render_terminal(result);
  EXPECT_GT(result.coverage.at("tosa.mul").changed, 0);
}

}  // namespace
}  // namespace tensorcheck::mutants
