// The outside samples: real faults of mlir-opt, rewrites of it that are right, and written pairs.

#include <gtest/gtest.h>

#include <filesystem>

#include "properties/verify/compare.h"
#include "properties/verify/optimizer.h"
#include "properties/verify/shell.h"
#include "properties/verify/verify.h"

namespace tensorcheck {
namespace {

namespace fs = std::filesystem;

const fs::path shared = TENSORCHECK_SHARED_DIR;

class OutsideSamples : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(shared / "faults/verdicts")) GTEST_SKIP() << shared << " is absent";
  }

  static std::vector<fs::path> directories(const std::string& prefix) {
    std::vector<fs::path> found;
    for (const char* group : {"faults/tosa", "faults/verdicts", "faults/core"}) {
      for (const auto& entry : fs::directory_iterator(shared / group)) {
        if (entry.path().filename().string().starts_with(prefix)) found.push_back(entry.path());
      }
    }
    EXPECT_FALSE(found.empty());
    return found;
  }

  static void expect_on_every_seed(const std::string& prefix, Status status) {
    for (const fs::path& directory : directories(prefix)) {
      const Module before(read_source(directory / "before.mlir"));
      const Module after(read_source(directory / "after.mlir"));
      for (std::uint64_t seed = 0; seed < 20; ++seed) {
        const FunctionOutcome outcome = compare_modules(before, after, {.seed = seed}).at(0);
        EXPECT_EQ(outcome.status, status) << directory << " seed " << seed << " " << outcome.reason;
        EXPECT_EQ(outcome.finding.verdict, Verdict::wrong) << directory;
      }
    }
  }
};

TEST_F(OutsideSamples, WrongPairsAreFindings) { expect_on_every_seed("wrong-", Status::failed); }

TEST_F(OutsideSamples, SoundPairsPass) { expect_on_every_seed("sound-", Status::passed); }

TEST_F(OutsideSamples, CrashesAndInvalidProgramsAreFindings) {
  if (run_shell("command -v mlir-opt-22", "", Seconds(60), 4096).status != 0) GTEST_SKIP();
  const Optimizer optimizer("mlir-opt-22 --canonicalize", Seconds(60));
  for (const fs::path& directory : directories("crash-")) {
    EXPECT_EQ(optimizer.run(read_source(directory / "before.mlir")).failure, Verdict::crash)
        << directory;
  }
  for (const fs::path& directory : directories("invalid-")) {
    EXPECT_EQ(optimizer.run(read_source(directory / "before.mlir")).failure, Verdict::invalid)
        << directory;
  }
}

TEST_F(OutsideSamples, TheFolderKeepsTheMeaningOfTheConstantFoldTests) {
  const Result result = verify({.before = shared / "conformance/tosa/constant-fold.mlir",
                                .optimizer = "builtin",
                                .campaign = {.destination = {.directory = testing::TempDir()}}});
  EXPECT_EQ(result.exit_status(), ExitStatus::clean);
  EXPECT_EQ(result.counts.passed, 93);
  EXPECT_EQ(result.counts.unsupported, 1);   // A permutation that is an argument.
  EXPECT_EQ(result.counts.undetermined, 1);  // A shifted product of i8.
}

}  // namespace
}  // namespace tensorcheck
