// What a kernel may not take for granted about how it is called.

#include <gmock/gmock.h>

#include "support/json.h"
#include "tests/kernels/scratch.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;

class Calls : public InScratch {
 protected:
  int tensorcheck(const std::string& assumption, const std::string& command,
                  const std::string& contract = "", const std::string& limits = "") {
    environment_ = "export OMP_NUM_THREADS=1 ASSUMING=" + shell_quote(assumption) +
                   " CONTRACT=" + shell_quote(contract) + "; " + limits;
    const Ran ran = run(environment_ + "tensorcheck " + command + " --jobs 1 --json result" +
                        " --backend " + shell_quote(PLUGIN_DIRECTORY "/libcareless_plugin.so"));
    result = Json::parse(read_text(directory / "result"));
    return ran.status;
  }

  int fuzz(const std::string& assumption, const std::string& contract = "") {
    return tensorcheck(assumption, "fuzz --seed 1 --cases 60", contract);
  }

  /// The saved case of the one finding, which must be steady, be the first kernel's and replay.
  Json only_case(const std::string& assumption, const std::string& verdict,
                 const std::string& contract = "") {
    EXPECT_EQ(fuzz(assumption, contract), 1);
    EXPECT_EQ(result["findings"].size(), 1) << result["findings"].dump(1);
    const Json& finding = result["findings"].at(0);
    EXPECT_EQ(finding["verdict"], verdict);
    EXPECT_EQ(finding["implementation"], "careless");
    EXPECT_EQ(finding["flaky"], false);
    EXPECT_EQ(run(environment_ + finding["replay"].get<std::string>()).status, 1);
    return Json::parse(read_text(directory / finding["case"].get<std::string>()));
  }

  std::string detail() const { return result["findings"][0]["detail"]; }

  Json result;

 private:
  std::string environment_;
};

TEST_F(Calls, AKernelThatAssumesNothingPasses) {
  EXPECT_EQ(fuzz(""), 0);
  EXPECT_EQ(result["counts"]["passed"], 60);
}

TEST_F(Calls, AlignmentMustBeDeclared) {
  EXPECT_EQ(only_case("alignment", "wrong")["execution"]["calls"].size(), 1);
  EXPECT_EQ(fuzz("alignment", "alignment=8"), 1);
  EXPECT_EQ(fuzz("alignment", "alignment=16"), 0);
  EXPECT_EQ(fuzz("alignment", "alignment=4096"), 0);
}

TEST_F(Calls, AReadPastTheEndMustBeDeclaredAndUnused) {
  only_case("slack after", "memory");
  EXPECT_THAT(detail(), HasSubstr("past the end of x"));
  EXPECT_EQ(fuzz("slack after", "over_read=12"), 1);
  EXPECT_EQ(fuzz("slack after", "over_read=16"), 0);
  only_case("used slack", "wrong", "over_read=16");
}

TEST_F(Calls, AnInputEndsNearItsPageWhileTheResultDoesNot) {
  only_case("slack after peeling", "memory");
}

TEST_F(Calls, NothingAllowsAReadBeforeTheStart) {
  const Json saved = only_case("slack before", "memory", "alignment=64 over_read=64");
  EXPECT_EQ(saved["execution"]["calls"].dump(), R"([{"flush":"start"}])");
}

TEST_F(Calls, ASecondCallWithTheSameValuesIsJudged) {
  EXPECT_EQ(only_case("new values", "wrong")["execution"]["calls"].size(), 2);
}

TEST_F(Calls, OtherValuesComeAtTheSameAddresses) {
  const Json calls = only_case("constant inputs", "wrong")["execution"]["calls"];
  ASSERT_EQ(calls.size(), 2);
  EXPECT_TRUE(calls[0].contains("other_values"));
}

TEST_F(Calls, AnEarlierCaseThatAFailureNeedsIsSavedWithIt) {
  const Json saved = only_case("one size", "wrong");
  EXPECT_EQ(saved["format"], 2);
  ASSERT_EQ(saved["earlier"].size(), 1);
  EXPECT_EQ(saved["earlier"][0]["problem"]["operands"][0]["shape"], Json::array({1}));
  EXPECT_EQ(saved["problem"]["operands"][0]["shape"], Json::array({2}));
}

TEST_F(Calls, AChangedEnvironmentIsBlamedOnThatKernelAlone) {
  EXPECT_EQ(only_case("its own modes", "error")["format"], 1);
  EXPECT_THAT(detail(), HasSubstr("changed: the rounding mode"));
  only_case("its own threads", "error");
  EXPECT_THAT(detail(), HasSubstr("OpenMP thread"));
}

TEST_F(Calls, AGivenProblemMeetsThemAll) {
  write("line", "--reorder --sdt=f32 --ddt=f32 --stag=a --dtag=a 65536\n");
  EXPECT_EQ(tensorcheck("", "check line"), 0);
  for (const char* assumption :
       {"alignment", "slack after", "slack before", "new values", "constant inputs"})
    EXPECT_EQ(tensorcheck(assumption, "check line --shrink-time 1ms"), 1) << assumption;
}

TEST_F(Calls, AKernelsOwnContractRelaxesItsArithmetic) {
  EXPECT_EQ(fuzz("numbers"), 1);
  EXPECT_EQ(fuzz("numbers", "finite_only"), 0);
}

TEST_F(Calls, AKernelForFiniteInputsGetsNoOthersBesideOneThatTakesAll) {
  EXPECT_EQ(fuzz("finite inputs"), 1);
  EXPECT_EQ(fuzz("finite inputs", "finite_only"), 0);
  write("line", "--reorder --sdt=f32 --ddt=f32 --stag=a --dtag=a 999\n");
  EXPECT_EQ(tensorcheck("finite inputs", "check line", "finite_only"), 0);
}

TEST_F(Calls, ModesThatChangeWhileAKernelIsChosenAreNotBlamedOnAnother) {
  EXPECT_EQ(fuzz("a free hand"), 1);
  ASSERT_EQ(result["findings"].size(), 1);
  EXPECT_EQ(result["findings"][0]["implementation"], "dispatch");
}

TEST_F(Calls, AFaultThatNeedsEarlierCasesIsARegression) {
  write("lines", "--reorder --stag=a --dtag=a 2 9\n");
  EXPECT_EQ(run("ASSUMING='one size' tensorcheck diff lines --jobs 1 --speed-time 0 --base eigen "
                "--head " +
                shell_quote(PLUGIN_DIRECTORY "/libcareless_plugin.so"))
                .status,
            1);
}

TEST_F(Calls, AnAcceptedFaultKeepsTheCallsThatItNeedsAsItsTrigger) {
  const std::string again = "fuzz --seed 2 --cases 60 --known-faults known-faults.json";
  fuzz("one size");
  ASSERT_EQ(run("tensorcheck accept result").status, 0);
  EXPECT_THAT(read_text(directory / "known-faults.json"), HasSubstr("after_other_cases"));
  EXPECT_EQ(tensorcheck("one size", "fuzz --seed 1 --cases 60 --known-faults known-faults.json"),
            0);
  EXPECT_EQ(tensorcheck("one element", again), 1);

  fuzz("slack after");
  EXPECT_THAT(result["findings"][0]["draft"]["trigger"].dump(), HasSubstr("placed"));
}

TEST_F(Calls, AWorkerThatIsStillDyingShowsItsOwnSignal) {
  EXPECT_EQ(tensorcheck("the worker's memory", "fuzz --cases 1 --shrink-time 1ms"), 1);
  EXPECT_THAT(detail(), HasSubstr("signal 11"));
}

TEST_F(Calls, TheUsersMemoryLimitIsNoFindingAndHidesNone) {
  const std::string limit = "ulimit -v 2000000; ";
  EXPECT_EQ(tensorcheck("memory", "fuzz --cases 3", "", limit), 3);
  EXPECT_THAT(result["not_judged"].dump(), HasSubstr("ulimit -v"));
  EXPECT_EQ(tensorcheck("memory", "fuzz --cases 3", "", "ulimit -v 3500000; "), 1);
  EXPECT_EQ(tensorcheck("address zero", "fuzz --cases 3", "", limit), 1);
}

}  // namespace
}  // namespace tensorcheck
