#include "properties/programs/campaign.h"
#include "properties/programs/batches.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "properties/engine/known_faults.h"
#include "properties/programs/command.h"
#include "properties/verify/shell.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck::programs {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

const std::string swaps_extrema = "sed s/tosa.minimum/tosa.maximum/";

ShellRun shell(const std::string& command) { return run_shell(command, "", Seconds(60), 1 << 20); }

class FuzzOptimizer : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = fs::temp_directory_path() / "tensorcheck-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    directory = pattern;
    options = {.seed = 3, .schedule = {.cases = 100}, .destination = {directory / "out"}};
    options.shrink_time = Seconds(60);
  }
  void TearDown() override { fs::remove_all(directory); }

  /// An optimizer that changes nothing, but does `action` to a module that matches `pattern`.
  std::string script(const std::string& pattern, const std::string& action) const {
    const fs::path file = directory / "optimizer.sh";
    write_file(file, "text=$(cat)\nif printf '%s\\n' \"$text\" | grep -Eq " + shell_quote(pattern) +
                         "; then " + action + "; fi\nprintf '%s\\n' \"$text\"\n");
    return "sh " + shell_quote(file.string());
  }

  Result fuzz(const std::string& command) const {
    return fuzz_optimizer(drawn_dialect("tosa"), command, {}, options);
  }

  Finding only_finding(const std::string& command) const {
    const Result result = fuzz(command);
    EXPECT_EQ(result.findings.size(), 1) << render_terminal(result);
    EXPECT_EQ(result.exit_status(), ExitStatus::finding);
    EXPECT_EQ(result.counts.total(), options.schedule.cases);
    EXPECT_EQ(result.findings.at(0).seen.count, result.counts.failed);
    return result.findings.at(0);
  }

  std::string refusal(const std::string& command, std::optional<int> release = {}) const {
    try {
      fuzz_optimizer(drawn_dialect("tosa"), command, release, options);
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  }

  fs::path directory;
  CampaignOptions options;
};

TEST_F(FuzzOptimizer, AWrongRewriteIsShrunkAndItsFileReplays) {
  options.dtypes = {DType::f32};
  const Finding finding = only_finding(swaps_extrema);
  EXPECT_EQ(finding.verdict, Verdict::wrong);
  EXPECT_EQ(finding.ops, Words{"tosa.minimum"});
  EXPECT_EQ(finding.mismatch->elements, 1);
  EXPECT_GT(finding.seen.count, 1);

  std::string run = split(read_text(finding.shown.case_file), '\n')[0];
  const std::string start = "// RUN: tensorcheck verify %s";
  ASSERT_TRUE(run.starts_with(start)) << run;
  run.replace(0, start.size(),
              shell_quote(TENSORCHECK_PROGRAM) + " verify " + finding.shown.case_file);
  EXPECT_EQ(shell(run + " --out " + (directory / "replay").string()).status, 1);
}

TEST_F(FuzzOptimizer, ShrinkingKeepsTheAttributeThatAFaultNeeds) {
  options.ops = {"arithmetic_right_shift", "reverse", "tile"};
  const Finding finding = only_finding("sed 's/round = true/round = false/'");
  EXPECT_EQ(finding.ops, Words{"tosa.arithmetic_right_shift"});
  EXPECT_EQ(std::ranges::count(finding.features, "arithmetic_right_shift:round"), 1);
  EXPECT_EQ(finding.mismatch->elements, 1);
}

TEST_F(FuzzOptimizer, ACrashIsSplitOffItsBatch) {
  const Finding finding = only_finding(script("tosa.tanh .*xf32", "kill -SEGV $$"));
  EXPECT_EQ(finding.verdict, Verdict::crash);
  EXPECT_EQ(finding.ops, Words{"tosa.tanh"});
  EXPECT_NE(finding.shown.description.find("(%arg0: tensor<1xf32>)"), std::string::npos);
}

TEST_F(FuzzOptimizer, AHangIsSplitOffItsBatch) {
  options.timeout = Seconds(1);
  options.ops = {"clz", "transpose", "concat", "pad", "slice"};
  options.schedule.cases = 2;
  const Finding finding = only_finding(script("tosa.clz", "exec sleep 100"));
  EXPECT_EQ(finding.verdict, Verdict::hang);
  EXPECT_EQ(finding.ops, Words{"tosa.clz"});
}

TEST_F(FuzzOptimizer, RefusalsAndBrokenOutputAreInvalid) {
  options.ops = {"erf", "transpose", "concat"};
  options.schedule.cases = 40;
  for (const std::string& command :
       {script("tosa.erf", "exit 1"), script("tosa.erf", "exit 1") + " | cat",
        std::string("sed 's/tosa.erf /tosa.erf ,/'"), std::string("sed s/tosa.erf/tosa.error/")}) {
    const Finding finding = only_finding(command);
    EXPECT_EQ(finding.verdict, Verdict::invalid) << command;
    EXPECT_EQ(finding.ops, Words{"tosa.erf"}) << command;
  }
}

TEST(Reasons, DoNotTellWhereInItsBatchAProgramStood) {
  EXPECT_EQ(without_place("@f629_state0 is unpredictable"), "@f_state0 is unpredictable");
  EXPECT_EQ(without_place("before.mlir:7:3: it calls @f12"), "it calls @f");
}

TEST_F(FuzzOptimizer, ACrashThatNeedsTwoFunctionsIsReported) {
  options.schedule.cases = 4;
  const Result result = fuzz(script("@f1", "kill -ABRT $$"));
  ASSERT_EQ(result.findings.size(), 1);
  EXPECT_EQ(result.findings[0].verdict, Verdict::crash);
  EXPECT_NE(read_text(result.findings[0].shown.case_file).find("@f1"), std::string::npos);
}

TEST_F(FuzzOptimizer, TheFirstPassThatBreaksAProgramIsNamed) {
  const fs::path tool = directory / "my-opt";
  write_file(tool, "#!/bin/sh\ncase \"$*\" in *bad*) " + swaps_extrema + ";; *) cat;; esac\n");
  fs::permissions(tool, fs::perms::owner_all);
  options.ops = {"minimum"};
  options.dtypes = {DType::f32};
  options.schedule.cases = 10;
  for (const std::string& flags :
       Words{" --good --bad --fine", " --pass-pipeline='builtin.module(good{a=1,b=2},f(bad),fine)'",
             " --good | cat | " + tool.string() + " -bad | cat"}) {
    EXPECT_EQ(only_finding(tool.string() + flags).implementation, "bad") << flags;
  }
}

TEST(Stages, APipelineIsCutAfterEachPass) {
  const std::vector<Stage> stages =
      stages_of("mlir-opt -p 'builtin.module(func.func(a,b{x=1}),c)' --mlir-print-op-generic");
  ASSERT_EQ(stages.size(), 3);
  EXPECT_EQ(stages[1].pass, "b");
  EXPECT_EQ(stages[1].command,
            "mlir-opt -p 'builtin.module(func.func(a,b{x=1}))' --mlir-print-op-generic");
  EXPECT_TRUE(stages_of("cd build && mlir-opt --a --b").empty());
  EXPECT_TRUE(stages_of("sed -e s/a/b/ -e s/c/d/").empty());
}

TEST_F(FuzzOptimizer, JobsAndShardsChangeNothing) {
  const Result whole = fuzz(swaps_extrema);
  options.schedule.jobs = 3;
  const Result parallel = fuzz(swaps_extrema);
  EXPECT_EQ(parallel.findings.at(0).shown.description, whole.findings.at(0).shown.description);
  EXPECT_EQ(parallel.counts.failed, whole.counts.failed);
  Counts sum;
  for (Int index = 0; index < 3; ++index) {
    options.schedule.shard = {index, 3};
    const Counts part = fuzz(swaps_extrema).counts;
    sum.passed += part.passed;
    sum.failed += part.failed;
  }
  EXPECT_EQ(sum.passed, whole.counts.passed);
  EXPECT_EQ(sum.failed, whole.counts.failed);
}

TEST_F(FuzzOptimizer, TheShareOfChangedProgramsIsCountedByOperator) {
  options.ops = {"identity", "erf"};
  const Result same = fuzz("cat");
  EXPECT_EQ(same.exit_status(), ExitStatus::clean);
  EXPECT_EQ(same.coverage.at("tosa.identity").changed, 0);
  const Result folded = fuzz("builtin --canonicalize");
  const Coverage& identity = folded.coverage.at("tosa.identity");
  const Coverage& erf = folded.coverage.at("tosa.erf");
  EXPECT_GT(identity.changed, identity.counts.total() * 9 / 10);
  EXPECT_LT(erf.changed, erf.counts.total() * 9 / 10);
}

TEST_F(FuzzOptimizer, AKnownFaultExcusesOnlyWhatItCovers) {
  options.ops = {"minimum"};
  options.dtypes = {DType::f32};
  options.schedule.cases = 40;
  write_file(directory / "known.json",
             R"({"format": 1, "faults": [{"id": "swap", "subject": "sed", "versions": "*",
                 "verdict": "wrong", "ops": ["tosa.minimum"], "features": ["minimum:float"],
                 "reason": "planted", "case": ")" +
                 only_finding(swaps_extrema).shown.case_file + R"("}]})");
  options.known_faults = {directory / "known.json"};
  const Result excused = fuzz(swaps_extrema);
  EXPECT_EQ(excused.exit_status(), ExitStatus::clean);
  EXPECT_EQ(excused.findings.at(0).excuse.known_fault, "swap");
  EXPECT_EQ(fuzz("sed s/nothing//").stale_faults, Words{"swap"});

  options.dtypes = {DType::s32};
  EXPECT_EQ(only_finding(swaps_extrema).excuse.known_fault, "");
  options.dtypes = {DType::f32};
  options.strict = true;
  EXPECT_EQ(only_finding(swaps_extrema).excuse.known_fault, "swap");
}

TEST_F(FuzzOptimizer, AFaultHidesNoneInAnotherSiteOfItsProgram) {
  options.ops = {"minimum", "floor"};
  options.dtypes = {DType::f32};
  options.schedule.cases = 1;
  for (const std::string& first : {swaps_extrema, script("tosa.minimum", "kill -SEGV $$")}) {
    const Result result =
        fuzz("set -e; text=$(" + first + "); echo \"$text\" | sed s/tosa.floor/tosa.ceil/");
    std::set<Words> blamed;
    for (const Finding& finding : result.findings) {
      blamed.insert(finding.ops);
      EXPECT_EQ(finding.seen.count, 1);
    }
    EXPECT_EQ(blamed, (std::set<Words>{{"tosa.floor"}, {"tosa.minimum"}})) << first;
    EXPECT_EQ(result.counts.total(), 1);
  }
}

TEST_F(FuzzOptimizer, AFaultThatNeedsSeveralSitesIsReported) {
  options.ops = {"tanh"};
  options.schedule.cases = 1;
  const Finding finding = only_finding(script("return ([^,:]*,){4}", "kill -SEGV $$"));
  EXPECT_EQ(finding.verdict, Verdict::crash);
  const std::string results =
      finding.shown.description.substr(finding.shown.description.find("return"));
  EXPECT_EQ(std::ranges::count(results, '%'), 5) << finding.shown.description;
}

TEST_F(FuzzOptimizer, ASiteThatFailsAloneHidesNoFaultThatNeedsSeveral) {
  options.ops = {"minimum", "floor", "ceil", "tanh", "abs"};
  options.dtypes = {DType::f32};
  options.schedule.cases = 1;
  const Result result =
      fuzz(swaps_extrema + " | " + script("return ([^,:]*,){4}", "kill -SEGV $$"));
  std::set<Verdict> verdicts;
  for (const Finding& finding : result.findings) verdicts.insert(finding.verdict);
  EXPECT_EQ(verdicts, (std::set{Verdict::wrong, Verdict::crash})) << render_terminal(result);
}

TEST_F(FuzzOptimizer, AVerdictDoesNotDependOnEarlierFindings) {
  // An exact operator, since a program that is undetermined is split too.
  options.ops = {"ceil"};
  options.schedule.cases = 16;
  // This spares programs of several sites, though it stops on most of their sites alone.
  const Result result =
      fuzz(script("tosa.ceil", "echo \"$text\" | grep -Eq 'return [^,]*$' && kill -SEGV $$"));
  const Int programs_of_one_site = 6;
  EXPECT_GT(result.counts.failed, 0);
  EXPECT_LE(result.counts.failed, programs_of_one_site);
}

TEST_F(FuzzOptimizer, AnOperatorIsNotCountedForWhatHappensInOtherSites) {
  const Result result = fuzz(swaps_extrema);
  const Coverage& other = result.coverage.at("tosa.transpose");
  EXPECT_GT(result.counts.failed, 10);
  EXPECT_LE(other.counts.failed, 2);
  EXPECT_LE(other.changed, 2);
}

TEST_F(FuzzOptimizer, ACommandThatCannotBeFuzzedIsBadInput) {
  const auto npos = std::string::npos;
  EXPECT_NE(refusal((directory / "missing").string()).find("cannot run"), npos);
  EXPECT_NE(refusal("true").find("wrote no function"), npos);
  EXPECT_NE(refusal("builtin --unheard-of").find("unheard-of"), npos);
  EXPECT_NE(refusal(script("tosa", "echo no dialect >&2; exit 1")).find("no known syntax"), npos);
  EXPECT_NE(refusal(script("values =", "exit 1"), 22).find("another syntax"), npos);
}

class RealOptimizer : public FuzzOptimizer, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    FuzzOptimizer::SetUp();
    if (shell(tool + " --version").status != 0) GTEST_SKIP() << tool << " is not installed";
    options.known_faults = {shipped_known_faults()};
  }

  std::string tool = "mlir-opt-" + std::to_string(GetParam());
};
INSTANTIATE_TEST_SUITE_P(MlirOpt, RealOptimizer, testing::Values(19, 22),
                         testing::PrintToStringParamName());

TEST_P(RealOptimizer, ReadsEveryProgramInTheSyntaxFoundForIt) {
  EXPECT_EQ(probe(drawn_dialect("tosa"), Optimizer(tool, options.timeout), {}).release, GetParam());
  options.schedule.cases = 248;
  const Result result = fuzz(tool);
  EXPECT_EQ(result.counts.failed + result.counts.unsupported, 0) << render_terminal(result);
  for (const auto& [op, coverage] : result.coverage) EXPECT_EQ(coverage.changed, 0) << op;
}

TEST_P(RealOptimizer, CanonicalizeHasOnlyKnownFaults) {
  options.schedule.cases = 248;
  const Result result = fuzz(tool + " --canonicalize");
  EXPECT_EQ(result.exit_status(), ExitStatus::clean) << render_terminal(result);
  EXPECT_GE(result.findings.size(), 4);
}

}  // namespace
}  // namespace tensorcheck::programs
