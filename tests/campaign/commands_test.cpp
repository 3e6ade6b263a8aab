// What the engine gives to every command alike, on kernels and on programs.

#include <algorithm>
#include <csignal>

#include "properties/engine/checkpoint.h"
#include "tests/campaign/campaigns.h"

namespace tensorcheck {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class EveryCommand : public Campaigns, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    Campaigns::SetUp();
    if (!HAS_MLIR && !on_kernels) GTEST_SKIP() << "built without MLIR";
    const Ran ran = run(command + "--out out");
    ASSERT_EQ(ran.status, 1) << ran.output;
    whole = result_in("out");
    unbroken = outcome_in("out");
    calls = std::ssize(read_bytes(directory / "calls"));
    run("mv out whole; rm calls");
  }

  /// A run from the start, which is disrupted in its middle.
  Ran disrupted(const std::string& how, const std::string& flags = "") const {
    return run("rm -rf out calls; " + disruption(how, std::to_string(calls / 2)) + command +
               "--out out " + flags);
  }

  const std::map<std::string, std::string> commands{
      {"fuzz_kernels", kernels},
      {"check_given_kernels", given},
      {"diff_kernels", two_backends + "--cases 60 "},
      {"diff_given_kernels", two_backends + "problems "},
      {"fuzz_programs", programs + "--cases 60 "},
      {"fuzz_rewrites", rewrites},
      {"verify_given_programs", functions},
      {"diff_programs", two_optimizers + "--cases 40 --op minimum,clz,abs --dtype i32 "},
      {"diff_given_programs", two_optimizers + "functions.mlir "}};
  const std::string command = commands.at(GetParam());
  const bool on_kernels = GetParam().ends_with("kernels");
  const bool is_given = GetParam().find("given") != std::string::npos;

  Result whole;
  std::string unbroken;
  Int calls = 0;  ///< Of the code under test, in an unbroken run.
};
INSTANTIATE_TEST_SUITE_P(Engine, EveryCommand,
                         testing::Values("fuzz_kernels", "check_given_kernels", "diff_kernels",
                                         "diff_given_kernels", "fuzz_programs", "fuzz_rewrites",
                                         "verify_given_programs", "diff_programs",
                                         "diff_given_programs"),
                         [](const auto& test) { return test.param; });

TEST_P(EveryCommand, ResumedItGivesTheResultOfAnUnbrokenRun) {
  // The signals come all over the run, in the midst of shrinking too.
  std::string chosen;
  for (const Int fifths : {1, 2, 3, 4, 5}) chosen += std::to_string(calls * fifths / 5) + " ";
  for (const std::string signal : {"KILL", "TERM"}) {
    run("rm -rf out calls");
    for (int attempt = 0; attempt < 6; ++attempt) {
      const Ran ran = run(disruption(signal, chosen) + command + "--out out --resume");
      if (attempt > 0) continue;
      EXPECT_EQ(ran.status == 128 + SIGKILL, signal == "KILL") << ran.output;
    }
    EXPECT_EQ(outcome_in("out"), unbroken) << signal;
    for (const Finding& finding : result_in("out").findings)
      EXPECT_TRUE(exists(directory / finding.shown.case_file)) << finding.shown.case_file;
  }
}

TEST_P(EveryCommand, MoreCasesExtendARun) {
  if (whole.command == "verify") GTEST_SKIP() << "its --cases are the inputs of each function";
  const Ran ran = run(command + "--out out --cases 21");
  if (is_given && !on_kernels) {
    EXPECT_EQ(ran.status, 2) << "it would pass for the inputs of each function, as in verify";
    return;
  }
  EXPECT_NE(outcome_in("out"), unbroken);
  run(command + "--out out --resume");
  EXPECT_EQ(outcome_in("out"), unbroken);
}

TEST_P(EveryCommand, ASignalEndsItAndIsNoFinding) {
  for (const char* signal : {"INT", "TERM"}) {
    const Ran ran = disrupted(signal);
    const Result result = result_in("out");
    EXPECT_THAT(result.notes, Contains("the run was interrupted")) << ran.output;
    EXPECT_EQ(result.input_errors, whole.input_errors);
    EXPECT_THAT(ran.output, Not(HasSubstr("signal 15")));
    EXPECT_LE(result.counts.failed, whole.counts.failed);
    if (!is_given) continue;
    EXPECT_EQ(result.counts.total(), whole.counts.total());
    EXPECT_GT(result.not_judged.at("the run ended before them"), 0);
  }
}

TEST_P(EveryCommand, ASignalDuringStartUpLeavesAnEmptyResult) {
  const Ran ran =
      run("sed -i '$d' problems; " + disruption(on_kernels ? "TERM-loading" : "TERM", "1") +
          command + "--out out");
  EXPECT_EQ(ran.status, 3) << ran.output;
  EXPECT_THAT(result_in("out").notes, Contains("the run was interrupted"));
  EXPECT_EQ(result_in("out").counts.total(), is_given ? whole.counts.total() : 0);
}

TEST_P(EveryCommand, ASignalThatReachesOnlyTheSubjectChangesNothing) {
  disrupted("TERM-subject");
  EXPECT_EQ(outcome_in("out"), unbroken);
}

TEST_P(EveryCommand, ASuspendedProcessIsNoHang) {
  for (const char* suspension : {"STOP", "STOP-subject"}) {
    disrupted(suspension, "--timeout 1s");
    EXPECT_EQ(outcome_in("out"), unbroken) << suspension;
  }
}

TEST_P(EveryCommand, TheTimeAlreadySpentCounts) {
  disrupted("KILL", "--resume");
  const std::filesystem::path file = directory / "out" / (whole.command + checkpoint_extension);
  Checkpoint checkpoint = read_checkpoint(file);
  checkpoint.result.seconds = 3600;
  write_checkpoint(file, checkpoint);
  run(command + "--out out --resume --time 1h");
  EXPECT_EQ(result_in("out").counts.passed, checkpoint.result.counts.passed);
  EXPECT_EQ(result_in("out").counts.total() == whole.counts.total(), is_given);
  run(command + "--out out --resume --time 2h");
  EXPECT_EQ(outcome_in("out"), unbroken);
  EXPECT_GE(result_in("out").seconds, 3600);
}

TEST_P(EveryCommand, JobsChangeNothing) {
  run(command + "--out out -j 3");
  EXPECT_EQ(outcome_in("out"), unbroken);
}

// With one job, since several could count past the call that is to be slow.
TEST_P(EveryCommand, ATerminalShowsTheProgress) {
  write("command.sh", disruption("slow", std::to_string(calls / 2)) + command + "--out out");
  EXPECT_THAT(run("script -qec 'sh command.sh' /dev/null").output, HasSubstr(" a second), "));
}

TEST_P(EveryCommand, ItsShardsAddUpToTheWhole) {
  run("for i in 0 1 2; do " + command + "--shard $i/3 --out $i; done");
  EXPECT_EQ(run("tensorcheck report 2 0 1 --out merged").status, 1);
  const auto essence = [&](Result result) {
    result.seconds = 0;
    result.runs.clear();
    result.notes.clear();
    for (Finding& finding : result.findings) {
      finding.seen.cpus.clear();
      finding.shown.replay.clear();
      finding.shown.case_file.erase(0, finding.shown.case_file.find('/'));
    }
    if (std::optional<Comparison>& sides = result.comparison) {
      // Each shard has examples of its own.
      for (auto* shifts : {&sides->support_lost, &sides->implementation_changes}) {
        for (Shift& shift : *shifts) shift.example = shift.case_file = "";
      }
    }
    return render_json(result);
  };
  EXPECT_GT(whole.counts.failed, 1);
  EXPECT_EQ(essence(result_in("merged")), essence(whole));
}

TEST_P(EveryCommand, AcceptedFindingsAreKnownFaults) {
  // A regression is never excused, so the head's faults are accepted where it runs alone.
  const bool is_diff = whole.command == "diff";
  const std::string alone = on_kernels ? given
                            : is_given ? functions
                                       : programs + "--cases 20 --op minimum,clz,abs --dtype i32 ";
  run((is_diff ? alone + "--out whole; " : "") + "tensorcheck accept whole");
  // An excused failure may lay another fault bare, which the second round takes.
  const std::string knowing = command + "--out out --known-faults known-faults.json";
  run(is_diff ? knowing : knowing + " || { tensorcheck accept out; " + knowing + "; }");
  const Result result = result_in("out");
  EXPECT_TRUE(std::ranges::any_of(result.findings, &Finding::known));
  EXPECT_EQ(result.exit_status() == ExitStatus::finding, is_diff) << render_terminal(result);
}

}  // namespace
}  // namespace tensorcheck
