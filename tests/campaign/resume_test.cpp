#include "properties/engine/campaign.h"
#include "properties/engine/checkpoint.h"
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

  Int calls = 0;
};

TEST_F(Resuming, AFinishedRunOnlyReports) {
  run(kernels + "--out out; rm calls out/result.json");
  EXPECT_EQ(run(kernels + "--out out --resume --jobs 2").status, 1);
  EXPECT_EQ(result_in("out").counts.total(), 120);
  EXPECT_FALSE(exists(directory / "calls"));
}

/// Takes four cases at a time, and has no time for one of them.
class Postponing : public Tester<Int> {
 public:
  Int batch_end(Int position) const override { return position + 4; }
  Commits test(std::vector<Int> numbers, Int) override {
    Commits commits;
    for (const Int number : numbers) {
      Commit& commit = commits.of_cases.emplace_back();
      if (number != left_out) commit = [this, number](Int) { committed.push_back(number); };
    }
    return commits;
  }

  Int left_out = 5;
  std::vector<Int> committed;
};

TEST_F(Resuming, CasesThatTheTimeDidNotAllowComeFirst) {
  const CampaignOptions options{.schedule = {.shard = {1, 2}},
                                .destination = {.directory = directory, .shard = {1, 2}},
                                .checkpoints = Checkpoints{.resume = true}};
  Postponing tester;
  for (const Int unreached : {1, 0}) {
    Ledger ledger(options, {.command = "check"}, cause_by_operators);
    const Result result = run_campaign<Int>({std::identity(), 12}, tester, ledger);
    EXPECT_EQ(result.counts.undetermined, unreached);
    tester.left_out = -1;
  }
  EXPECT_THAT(tester.committed, ElementsAre(1, 3, 7, 9, 11, 5));
}

TEST_F(Resuming, DiffKeepsItsSamplesOfAccuracyAndSpeed) {
  const std::string diff =
      "tensorcheck diff --base reference --head eigen --op softmax --dtype f32 --values real "
      "--min-effect 1000000% --jobs 1 --speed-time ";
  run(diff + "1h --cases 30 --out whole; " + diff + "0 --cases 29 --out out; " + diff +
      "1h --cases 30 --out out --resume");
  const Comparison whole = *result_in("whole").comparison;
  const Comparison resumed = *result_in("out").comparison;
  EXPECT_GT(whole.timed, 10);
  EXPECT_EQ(resumed.timed, whole.timed);
  EXPECT_EQ(whole.accuracy.at("softmax").trend, Trend::worse);
  EXPECT_EQ(resumed.accuracy.at("softmax").trend, Trend::worse);
  EXPECT_EQ(resumed.accuracy.at("softmax").head.bins, whole.accuracy.at("softmax").head.bins);
}

TEST_F(Resuming, VerifyRefusesOtherProgramsAndOtherInputs) {
  if (!HAS_MLIR) GTEST_SKIP() << "built without MLIR";
  const std::string verify = "tensorcheck verify - --optimizer cat --out out --resume ";
  run(verify + "--cases 3 <functions.mlir");
  EXPECT_THAT(run(verify + "--cases 6 <functions.mlir").output, HasSubstr("--cases is 6, not 3"));
  EXPECT_THAT(run("sed s/abs/clz/ functions.mlir | " + verify + "--cases 3").output,
              HasSubstr("programs is "));
}

TEST_F(Resuming, AnOptimizerThatWasRebuiltIsRefused) {
  if (!HAS_MLIR) GTEST_SKIP() << "built without MLIR";
  for (const std::string command :
       {"tensorcheck verify functions.mlir --optimizer 'sh mine.sh #\xe9' --out out --resume",
        "tensorcheck diff functions.mlir --base-optimizer cat --head-optimizer 'sh mine.sh' "
        "--out out --resume"}) {
    write("mine.sh", "cat");
    ASSERT_EQ(run(command).status, 0);
    EXPECT_EQ(run(command).status, 0);
    write("mine.sh", "sed s/minimum/maximum/");
    const Ran ran = run(command);
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.output, HasSubstr("the digest of the optimizer"));
  }
}

TEST_F(Resuming, ARepeatedRunIsNoted) {
  if (!HAS_MLIR) GTEST_SKIP() << "built without MLIR";
  const Ran ran =
      run("tensorcheck verify functions.mlir --jobs 1 --optimizer '[ -e ran ] || { : >ran; exit "
          "143; }; cat'");
  EXPECT_THAT(ran.output, HasSubstr("was suspended or terminated: 1"));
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
      {"sed -i 1d problems; " + given + "--out out --resume", "problems is "}};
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
  EXPECT_EQ(run(stored.findings[0].shown.replay + " --out out").status, 1);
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
  const std::string file = result_in("out").findings.at(1).shown.case_file;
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
