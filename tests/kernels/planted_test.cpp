// Each planted fault must be found, given its verdict, grouped into one finding and shrunk.

#include <gmock/gmock.h>

#include "optimized/registry.h"
#include "properties/kernels/campaign.h"
#include "tests/kernels/primitives.h"
#include "tests/kernels/scratch.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;

class PlantedFault : public InScratch {
 protected:
  static Launch backend(const std::string& fault) {
    return {"planted", program_directory() / "planted-worker", {fault}};
  }

  Result fuzz(const std::string& fault, const std::string& op, Int cases) {
    options.ops = {op};
    options.schedule.cases = cases;
    return fuzz_kernels(backend(fault), options, {});
  }

  /// The one finding of a campaign, which its saved case must show again.
  Finding only_finding(const std::string& fault, const std::string& op, Int cases,
                       Verdict verdict) {
    const Result result = fuzz(fault, op, cases);
    EXPECT_EQ(result.exit_status(), ExitStatus::finding);
    EXPECT_EQ(result.findings.size(), 1) << render_terminal(result);
    Finding finding = result.findings.at(0);
    EXPECT_EQ(finding.verdict, verdict);
    EXPECT_EQ(finding.seen.count, result.counts.failed);
    shrunk = case_from_json(read_text(finding.shown.case_file), finding.shown.case_file);
    EXPECT_EQ(check_kernels({finding.shown.case_file}, backend(fault), options, {})
                  .findings.at(0)
                  .verdict,
              verdict);
    EXPECT_EQ(check_kernels({finding.shown.case_file}, find_backend("eigen"), {.ops = {op}}, {})
                  .counts.passed,
              1);
    return finding;
  }

  // With this much time, shrinking ends by itself on any machine.
  CampaignOptions options{.seed = 1, .shrink_time = Seconds(300), .destination = {directory}};
  KernelCase shrunk;
};

TEST_F(PlantedFault, OneWrongElementInAChannelTail) {
  const Finding finding = only_finding("tail", "conv", 200, Verdict::wrong);
  EXPECT_EQ(shrunk.problem.primitive().results[0].shape, (Shape{1, 7, 1}));
  EXPECT_EQ(finding.mismatch->index, (Index{0, 6, 0}));
  EXPECT_EQ(finding.mismatch->bound, "exact");
  EXPECT_FALSE(finding.flaky());
}

TEST_F(PlantedFault, EightLowMantissaBitsLost) {
  const Finding finding = fuzz("low_bits", "matmul", 40).findings.at(0);
  EXPECT_EQ(finding.verdict, Verdict::wrong);
  EXPECT_LE(finding.shown.output_elements, 4);
}

TEST_F(PlantedFault, PrecisionLostWithinTheWorstCaseBound) {
  KernelCase test{
      .problem = with_results(
          {.op = MatMul(), .operands = {{DType::f32, {16, 256}}, {DType::f32, {256, 16}}}}),
      .fills = {{"src", Fill::reals(1, -1, 1)}, {"weights", Fill::reals(2, -1, 1)}}};
  const std::string file = write("case.json", case_to_json(test));
  // Shrinking would go on to values on which one element is enough.
  options.shrink_time = Seconds(1e-9);
  const Result result = check_kernels({file}, backend("low_bits"), options, {});
  EXPECT_THAT(result.findings.at(0).detail, HasSubstr("more than rounding explains"));
  EXPECT_EQ(check_kernels({file}, find_backend("eigen"), options, {}).counts.passed, 1);
}

TEST_F(PlantedFault, PrecisionLostInAGivenLongSumBehindARelu) {
  options.shrink_time = Seconds(1e-9);
  for (options.seed = 0; options.seed < 4; ++options.seed) {
    const std::string line = write("line", "--matmul --attr-post-ops=sum+relu 24x256:256x24");
    options.values = {ValueFamily::real};
    EXPECT_EQ(check_kernels({line}, backend("low_bits"), options, {}).counts.failed, 1);
  }
}

TEST_F(PlantedFault, AWriteOneElementBeforeTheOutput) {
  const Finding finding = only_finding("write_before", "pool", 5, Verdict::memory);
  EXPECT_THAT(finding.detail, HasSubstr("before the start of out"));
  EXPECT_EQ(finding.shown.output_elements, 1);
}

TEST_F(PlantedFault, AWriteOneElementAfterTheOutput) {
  const Finding finding = only_finding("write_after", "matmul", 30, Verdict::memory);
  EXPECT_THAT(finding.detail, HasSubstr("past the end of out"));
  EXPECT_EQ(finding.shown.output_elements, 1);
}

TEST_F(PlantedFault, AWriteOntoTheGuardPage) {
  options.shrink_time = Seconds(1e-9);
  const Result result =
      check_kernels({write("line", "--matmul 4x1:1x4")}, backend("write_after"), options, {});
  EXPECT_EQ(result.findings.at(0).verdict, Verdict::memory);
  EXPECT_EQ(result.findings.at(0).detail, "read or wrote past the end of out");
}

TEST_F(PlantedFault, AWriteAfterTheScratchSpace) {
  EXPECT_THAT(only_finding("write_after_scratch", "sum", 3, Verdict::memory).detail,
              HasSubstr("scratch"));
}

TEST_F(PlantedFault, AChangedInput) {
  EXPECT_EQ(only_finding("change_input", "ip", 10, Verdict::memory).detail, "changed its input x");
}

TEST_F(PlantedFault, ACrash) {
  EXPECT_THAT(only_finding("crash", "ip", 30, Verdict::crash).detail, HasSubstr("signal 11"));
  EXPECT_EQ(shrunk.problem.primitive().results[0].shape, (Shape{1, 5}));
}

TEST_F(PlantedFault, AnExit) {
  EXPECT_THAT(only_finding("exit", "ip", 30, Verdict::crash).detail, HasSubstr("status 0"));
}

TEST_F(PlantedFault, AnError) {
  EXPECT_EQ(only_finding("throw", "ip", 30, Verdict::error).detail, "planted");
}

TEST_F(PlantedFault, AHang) {
  options.timeout = Seconds(0.25);
  const Result result =
      check_kernels({write("line", "--ip --dir=FWD_I mb9ic3oc16")}, backend("hang"), options, {});
  EXPECT_EQ(result.findings.at(0).verdict, Verdict::hang);
  EXPECT_THAT(result.findings[0].shown.description, HasSubstr("out: f32[1, 5]"));
}

TEST_F(PlantedFault, OnlyWithManyThreads) {
  EXPECT_EQ(only_finding("threads", "prelu", 30, Verdict::wrong).shown.threads, 3);
}

TEST_F(PlantedFault, AFlakyOneGetsItsRate) {
  Launch launch = backend("every_other_process");
  launch.environment["PLANTED_MARK"] = directory / "mark";
  options.ops = {"prelu"};
  options.schedule.cases = 1;
  const Finding finding = fuzz_kernels(launch, options, {}).findings.at(0);
  EXPECT_TRUE(finding.flaky());
  EXPECT_THAT(finding.shown.reproduced,
              testing::AnyOf(finding.shown.reruns / 2, (finding.shown.reruns + 1) / 2));
  EXPECT_EQ(finding.shown.output_elements, 1);
}

TEST_F(PlantedFault, TheResultDoesNotDependOnJobsOrShards) {
  const Result alone = fuzz("tail", "conv", 150);
  options.schedule.jobs = 3;
  Result together = fuzz("tail", "conv", 150);
  together.seconds = alone.seconds;
  EXPECT_EQ(render_json(together), render_json(alone));

  Counts merged;
  for (const Int part : {0, 1}) {
    options.schedule.shard = {part, 2};
    const Counts counts = fuzz("tail", "conv", 150).counts;
    merged.passed += counts.passed;
    merged.failed += counts.failed;
  }
  EXPECT_EQ(merged.passed, alone.counts.passed);
  EXPECT_EQ(merged.failed, alone.counts.failed);
}

class KnownPlantedFault : public PlantedFault {
 protected:
  void declare(const std::string& versions, const std::string& features,
               const std::string& flags = "") {
    options.known_faults.clear();
    std::filesystem::copy_file(fuzz("tail", "conv", 200).findings.at(0).shown.case_file,
                               directory / "tail.json",
                               std::filesystem::copy_options::skip_existing);
    options.known_faults = {
        write("faults.json",
              R"({"format": 1, "faults": [{"id": "tail", "subject": "planted", "versions": ")" +
                  versions + R"(", "cpu_flags": [)" + flags +
                  R"(], "verdict": "wrong", "ops": ["conv"], "features": [)" + features +
                  R"(], "case": "tail.json", "reason": "planted"}]})")};
  }
};

TEST_F(KnownPlantedFault, FailsOnlyAStrictRun) {
  declare("3.*", "");
  const Result result = fuzz("tail", "conv", 200);
  EXPECT_EQ(result.exit_status(), ExitStatus::clean);
  EXPECT_EQ(result.findings.at(0).excuse.known_fault, "tail");
  options.strict = true;
  EXPECT_EQ(fuzz("tail", "conv", 200).exit_status(), ExitStatus::finding);
}

TEST_F(KnownPlantedFault, ExcusesNoOtherVersion) {
  declare("2.*", "");
  EXPECT_EQ(fuzz("tail", "conv", 200).exit_status(), ExitStatus::finding);
}

TEST_F(KnownPlantedFault, OfOneCpuNeitherExcusesNorGoesStaleOnAnother) {
  for (const char* flags : {R"("no_such_flag")", R"("!sse2|asimd")"}) {
    declare("*", "", flags);
    EXPECT_EQ(fuzz("tail", "conv", 200).exit_status(), ExitStatus::finding) << flags;
    EXPECT_THAT(fuzz("low_bits_of_long_sums", "conv", 1).stale_faults, testing::IsEmpty());
  }
  declare("*", "", R"("!no_such_flag", "sse2|asimd")");
  EXPECT_EQ(fuzz("tail", "conv", 200).exit_status(), ExitStatus::clean);
}

TEST_F(KnownPlantedFault, IsNotWhereAnotherFailureShrinksTo) {
  declare("*", R"("channels=7")");
  const Result result =
      check_kernels({write("line", "--conv ic4oc31ih5kh3")}, backend("tail"), options, {});
  EXPECT_EQ(result.exit_status(), ExitStatus::finding);
  EXPECT_THAT(render_terminal(result), HasSubstr("out: f32[1, 15, 1]"));
}

TEST_F(KnownPlantedFault, IsFlaggedOnceItStopsReproducing) {
  declare("*", "");
  EXPECT_THAT(fuzz("tail", "conv", 1).stale_faults, testing::IsEmpty());
  EXPECT_THAT(fuzz("low_bits_of_long_sums", "conv", 1).stale_faults, testing::ElementsAre("tail"));
}

}  // namespace
}  // namespace tensorcheck
