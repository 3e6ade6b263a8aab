#include "properties/engine/batched_run.h"
#include "properties/engine/checkpoint.h"
#include "properties/engine/journal.h"
#include "tests/campaign/campaigns.h"

namespace tensorcheck {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Resuming : public Campaigns {
 protected:
  /// Returns the outcome, and leaves no trace. Sets `calls`.
  std::string unbroken(const std::string& command) {
    const Ran ran = run(command + "--out out");
    EXPECT_EQ(ran.status, 1) << ran.output;
    std::string outcome = outcome_in("out");
    calls = std::ssize(read_bytes(directory / "calls"));
    run("rm -r out calls");
    return outcome;
  }

  /// Sends `signal` at calls all over the run, in the midst of shrinking too, and resumes each
  /// time.
  void expect_unbroken_despite(const std::string& signal, const std::string& command) {
    SCOPED_TRACE(signal);
    const std::string expected = unbroken(command);
    std::string chosen;
    for (const Int fifths : {1, 2, 3, 4, 5}) chosen += std::to_string(calls * fifths / 5) + " ";
    for (int attempt = 0; attempt < 6; ++attempt) {
      const Ran ran = run(disruption(signal, chosen) + command + "--out out --resume");
      if (attempt > 0) continue;
      if (signal == "KILL") {
        EXPECT_EQ(ran.status, 128 + SIGKILL) << ran.output;
      } else {
        EXPECT_THAT(result_in("out").notes, testing::Contains("the run was interrupted"));
      }
    }
    EXPECT_EQ(outcome_in("out"), expected);
    for (const Finding& finding : result_in("out").findings)
      EXPECT_TRUE(exists(directory / finding.case_file)) << finding.case_file;
    run("rm -r out calls");
  }

  void expect_extension(const std::string& command) {
    const std::string expected = unbroken(command);
    run(command + "--out out --cases 21");
    EXPECT_NE(outcome_in("out"), expected);
    run(command + "--out out --resume");
    EXPECT_EQ(outcome_in("out"), expected);
  }

  Int calls = 0;
};

TEST_F(Resuming, DrawnKernelCases) {
  for (const char* signal : {"KILL", "TERM", "INT"}) expect_unbroken_despite(signal, kernels);
  expect_extension(kernels);
}

TEST_F(Resuming, GivenKernelCases) {
  for (const char* signal : {"KILL", "TERM"}) expect_unbroken_despite(signal, given);
  expect_extension(given);
}

TEST_F(Resuming, DrawnPrograms) {
  if (!HAS_MLIR) GTEST_SKIP() << "built without MLIR";
  for (const char* signal : {"KILL", "TERM"}) expect_unbroken_despite(signal, programs);
  expect_extension(programs);
}

TEST_F(Resuming, DrawnRewrites) {
  if (!HAS_MLIR) GTEST_SKIP() << "built without MLIR";
  expect_unbroken_despite("KILL", rewrites);
  expect_extension(rewrites);
}

TEST_F(Resuming, AFinishedRunOnlyReports) {
  run(kernels + "--out out; rm calls out/result.json");
  EXPECT_EQ(run(kernels + "--out out --resume --jobs 2").status, 1);
  EXPECT_EQ(result_in("out").counts.total(), 120);
  EXPECT_FALSE(exists(directory / "calls"));
}

TEST_F(Resuming, TheTimeAlreadySpentCounts) {
  run(kernels + "--out out --cases 30");
  Checkpoint checkpoint = read_checkpoint(directory / "out/fuzz.checkpoint");
  checkpoint.result.seconds = 3600;
  write_checkpoint(directory / "out/fuzz.checkpoint", checkpoint);
  run(kernels + "--out out --resume --time 1h");
  EXPECT_EQ(result_in("out").counts.total(), 30);
  run(kernels + "--out out --resume --time 2h");
  EXPECT_EQ(result_in("out").counts.total(), 120);
  EXPECT_GE(result_in("out").seconds, 3600);
}

TEST_F(Resuming, CasesThatTheTimeDidNotAllowComeFirst) {
  const Schedule schedule{.cases = 12, .shard = {1, 2}};
  std::vector<Int> committed;
  for (const Int left_out : {5, -1}) {
    Journal journal("fuzz", {.directory = directory, .shard = schedule.shard}, true);
    Result result{.command = "fuzz"};
    const auto work = [&](const std::vector<Int>& numbers, Int) {
      Commits commits;
      for (const Int number : numbers) {
        Commit& commit = commits.of_cases.emplace_back();
        if (number != left_out) commit = [&, number](Int) { committed.push_back(number); };
      }
      return commits;
    };
    run_batched(schedule, result, &journal, [](Int position) { return position + 4; }, work);
  }
  EXPECT_THAT(committed, ElementsAre(1, 3, 7, 9, 11, 5));
}

TEST_F(Resuming, AnotherRunIsRefusedWithTheCause) {
  run(kernels + "--out out; " + given + "--out out; cp -r out moved");
  const std::string before = read_bytes(directory / "out/fuzz.checkpoint");
  run(R"(sed -i 's/"cpu": .*/"cpu": "Z80",/' moved/fuzz.checkpoint)");
  write("faults.json", R"({"format": 1, "faults": []})");
  const std::string resume = kernels + "--out out --resume ";
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {resume + "--seed 1", "seed is 1, not 0"},
      {resume + "--values real", "--values is real, not unset"},
      {resume + "--strict", "--strict is given"},
      {resume + "--known-faults faults.json", "--known-faults is "},
      {resume + "--shard 1/2", "number of shards is 2, not 1"},
      {resume + "--cases 119", "give --cases 120 or more"},
      {resume + "--out moved", ", not Z80"},
      {"export PATCH=.1; " + resume, "subject is disrupting 1.1, not disrupting 1"},
      {"cp " + shell_quote(DISRUPTING_PLUGIN) + " new.so; echo >>new.so; " + resume +
           "--backend ./new.so",
       "the plugin's digest is "},
      {"sed -i 1d problems; " + given + "--out out --resume", "problems is "},
      {"tensorcheck diff --base eigen --head reference --resume", "diff cannot be resumed"}};
  for (const auto& [command, cause] : mistakes) {
    const Ran ran = run(command);
    EXPECT_EQ(ran.status, 2) << command;
    EXPECT_THAT(ran.output, HasSubstr(cause));
  }
  EXPECT_EQ(read_bytes(directory / "out/fuzz.checkpoint"), before);
}

TEST_F(Resuming, ADamagedCheckpointIsNamed) {
  run(kernels + "--out good");
  for (const auto& [damage, cause] : {std::pair{"20q", "out/fuzz.checkpoint:"},
                                      {R"(2s/1/2/)", "format 2 is unknown"},
                                      {R"(s/"reached": .*/"reached": -1,/)", "/reached"},
                                      {R"(s/"postponed": .*/"postponed": [500],/)", "/postponed"},
                                      {R"(/"release"/d)", "it lacks \"release\""}}) {
    const Ran ran =
        run("mkdir -p out; sed " + shell_quote(damage) +
            " good/fuzz.checkpoint >out/fuzz.checkpoint; " + kernels + "--out out --resume");
    EXPECT_EQ(ran.status, 2) << damage;
    EXPECT_THAT(ran.output, HasSubstr(cause));
  }
}

TEST_F(Resuming, ACheckpointOfTheFirstFormatStillOpens) {
  const std::string check = "tensorcheck check lines --backend reference --out out --resume";
  write("lines", "--matmul 2x3:3x4\n--eltwise 7\n--eltwise 8x9\n");
  run(check);
  // It was written on another machine, by another release, after two cases.
  const Invocation here = result_in("out").runs.at(0);
  Json stored = Json::parse(read_text(TEST_DIR "/check-0.1.0.checkpoint"));
  stored["result"]["runs"][0]["cpu"] = here.cpu;
  stored["result"]["runs"][0]["subject"] = here.subject;
  write("out/check.checkpoint", stored.dump());
  const Ran ran = run(check);
  EXPECT_THAT(ran.output, HasSubstr("3 passed"));
  EXPECT_THAT(ran.output, HasSubstr("tensorcheck 0.1.0 began this run"));
  EXPECT_GE(result_in("out").seconds, stored["result"]["seconds"].get<double>());
}

TEST_F(Resuming, ACheckpointNeverPassesForAResult) {
  const std::string clean = "tensorcheck fuzz --backend eigen --cases 4 --out out";
  run(clean + "; " + disruption("KILL", "1") + kernels + "--out out");
  EXPECT_FALSE(exists(directory / "out/result.json"));
  for (const std::string source : {"out", "out/fuzz.checkpoint", "copy"}) {
    const Ran ran = run("tensorcheck report " + source + " --out copy");
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.output, HasSubstr("only a checkpoint of fuzz with seed 0"));
  }
}

TEST_F(Resuming, AFindingIsStoredAtOnceAndSurvivesItsReplay) {
  unbroken(given);
  run(disruption("KILL", std::to_string(calls)) + given + "--out out");
  const Result stored = partial_result(directory / "out/check.checkpoint");
  ASSERT_EQ(stored.findings.size(), 3);
  EXPECT_EQ(run(stored.findings[0].replay + " --out out").status, 1);
  EXPECT_EQ(partial_result(directory / "out/check.checkpoint").findings.size(), 3);
}

TEST_F(Resuming, AFullDiskCostsNoFinding) {
  const std::string expected = unbroken(kernels);
  // In blocks of 512 bytes: room for a checkpoint without findings, but not for one with them all.
  const Ran ran = run("(ulimit -f 5; " + kernels + "--out out; echo status $?) 2>&1 | cat");
  EXPECT_THAT(ran.output, AllOf(HasSubstr("out/fuzz.checkpoint: cannot write: File too large"),
                                HasSubstr("replay"), HasSubstr("status 1")));
  EXPECT_LT(read_checkpoint(directory / "out/fuzz.checkpoint").reached, 120);
  EXPECT_THAT(run("ls -a out").output, Not(HasSubstr(".tmp")));
  run(kernels + "--out out --resume");
  EXPECT_EQ(outcome_in("out"), expected);
}

TEST_F(Resuming, AFindingWhoseFileCannotBeWrittenIsShownAndMadeAgain) {
  run(kernels + "--out out");
  const std::string expected = outcome_in("out");
  const std::string file = result_in("out").findings.at(1).case_file;
  const Ran ran = run("rm out/*; ln -s /dev/full " + file + "; " + kernels + "--out out");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, AllOf(HasSubstr(file + ": cannot write: No space left on device"),
                                HasSubstr("findings: 2 new")));
  run("rm " + file + "; " + kernels + "--out out --resume");
  EXPECT_EQ(outcome_in("out"), expected);
  EXPECT_TRUE(exists(directory / file));
}

TEST_F(Resuming, AFullDiskWithoutAFindingExits2) {
  EXPECT_THAT(
      run("(ulimit -f 0; tensorcheck fuzz --backend eigen; echo status $?) 2>&1 | cat").output,
      AllOf(HasSubstr("cannot write"), HasSubstr("status 2")));
}

}  // namespace
}  // namespace tensorcheck
