// Each pass of each dialect as a property, and the proof that the property can fail.

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "properties/programs/campaign.h"
#include "properties/programs/generator.h"
#include "properties/programs/printer.h"
#include "properties/programs/shrinker.h"
#include "properties/verify/compare.h"
#include "support/files.h"
#include "support/text.h"
#include "tests/mutants/folds/folds.h"

namespace tensorcheck::programs {
namespace {

class Rewrites : public testing::TestWithParam<std::string_view> {
 protected:
  void TearDown() override { std::filesystem::remove_all(directory_); }

  Result fuzz(const std::string& command, Int cases, const std::string& backend = "reference",
              Int jobs = 1) const {
    CampaignOptions options{.seed = 1, .schedule = {.cases = cases, .jobs = jobs}};
    options.destination.directory = directory_;
    return fuzz_optimizer(drawn_dialect(GetParam()), command, {}, options, backend);
  }

 private:
  std::filesystem::path directory_ =
      std::filesystem::temp_directory_path() / ("tensorcheck-rewrites-" + std::to_string(getpid()));
};

TEST_P(Rewrites, HoldOnTheReferenceAndFireEveryRule) {
  const Result result = fuzz("builtin", 600);
  for (const Finding& finding : result.findings) ADD_FAILURE() << finding.shown.description;
  EXPECT_GT(result.counts.passed, 540);
  for (const std::string& note : result.notes) EXPECT_FALSE(note.ends_with("never fired")) << note;
}

TEST_P(Rewrites, HoldOnOneDnn) {
  const Result result = fuzz("builtin", 48, "onednn");
  for (const Finding& finding : result.findings) ADD_FAILURE() << finding.shown.description;
  EXPECT_GT(result.counts.passed, 40);
}

TEST_P(Rewrites, CatchEachPreconditionThatAPassOverlooks) {
  std::set<PassKind> untested;
  for (const Pattern& pattern : drawn_dialect(GetParam()).patterns) untested.insert(pattern.pass);
  for (const mutants::Oversight& oversight : mutants::all_oversights()) {
    if (oversight.dialect != GetParam()) continue;
    untested.erase(oversight.pass);
    const std::string command = shell_quote((program_directory() / "mutant-folder").string()) +
                                " " + std::string(oversight.precondition) + " --" +
                                name(oversight.pass);
    const Result result = fuzz(command, 320);
    // Weights reach the end of a narrow range by themselves, so no program has to miss it.
    const auto names_it = [&](const Finding& finding) {
      return oversight.precondition == "narrow-range" ||
             std::ranges::count(finding.features, "misses-" + std::string(oversight.precondition)) >
                 0;
    };
    EXPECT_TRUE(std::ranges::any_of(result.findings, names_it)) << command;
  }
  untested.erase(PassKind::fold_constants);
  EXPECT_TRUE(untested.empty());
}

TEST_P(Rewrites, ShrinkToValidPrograms) {
  const ProgramGenerator generator(drawn_dialect(GetParam()), {}, newest_release);
  Int variants = 0;
  for (Int i = 0; i < 24; ++i) {
    for (const Program& variant : simpler_programs(generator.draw(5, i))) {
      const Source source{program_text(variant)};
      const FunctionOutcome outcome = compare_programs(source, source, {.cases = 1})[0];
      EXPECT_FALSE(outcome.malformed) << source.text << outcome.reason;
      ++variants;
    }
  }
  EXPECT_GT(variants, 200);
}

TEST_P(Rewrites, DoNotDependOnTheJobs) {
  EXPECT_EQ(fuzz("builtin", 70).notes, fuzz("builtin", 70, "reference", 2).notes);
}

INSTANTIATE_TEST_SUITE_P(Dialects, Rewrites, testing::Values("tf", "tfl", "stablehlo", "pd"),
                         [](const auto& each) { return std::string(each.param); });

TEST(TensorFlowManual, HasTheTablesOfListRules) {
  const std::string manual = read_text(TENSORCHECK_SOURCE_DIR "/docs/tensorflow.md");
  for (const char* dialect : {"tf", "tfl"}) {
    EXPECT_NE(manual.find(rule_table(dialect)), std::string::npos) << rule_table(dialect);
  }
}

}  // namespace
}  // namespace tensorcheck::programs
