// Against each oneDNN that the build has found.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "optimized/onednn/benchdnn/benchdnn.h"
#include "optimized/onednn/standalone/program.h"
#include "optimized/registry.h"
#include "properties/engine/accept.h"
#include "properties/engine/known_faults.h"
#include "properties/kernels/campaign.h"
#include "properties/kernels/failing_call.h"
#include "properties/kernels/features.h"
#include "properties/kernels/value_plan.h"
#include "reference/interpreter/kernel_bounds.h"
#include "tests/kernels/primitives.h"
#include "tests/kernels/scratch.h"

namespace tensorcheck {
namespace {

/// From oneDNN's example of batch normalization in training.
KernelCase published_batch_norm() {
  KernelCase test{
      .problem = with_results(
          {.op = Normalization{NormKind::batch, Statistics::returned, false, false, 0.001},
           .pass = Pass::training,
           .operands = {{DType::f32, {4, 4, 27, 27}}}})};
  std::vector<double> values(element_count(test.problem.primitive().operands[0].shape));
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = 1 + 2 * std::sin(0.2F * static_cast<float>(i));
  test.fills["src"] = Fill::literal(values);
  return test;
}

TEST(PublishedBatchNorm, IsMetByTheReferenceAndEigen) {
  const KernelCase test = published_batch_norm();
  const std::vector<BoundTensor> expected = evaluate(test.problem.graph(), test.inputs(), {});
  const std::vector<double> means{0.994635, 1.000734, 1.005777, 1.002504};
  const std::vector<double> variances{1.997512, 2.003489, 1.996543, 2.002276};
  for (Int c = 0; c < 4; ++c) {
    EXPECT_NEAR(expected[2][c].value, means[c], 1e-6);
    EXPECT_NEAR(expected[3][c].value, variances[c], 1e-6);
  }
  EXPECT_EQ(Checker(find_backend("eigen"), Seconds(60)).check(test).status, Status::passed);
}

std::vector<std::string> installs() {
  std::vector<std::string> prefixes = split(ONEDNN_INSTALLS, ':');
  std::erase(prefixes, "");
  return prefixes;
}

class OneDnn : public InScratch, public testing::WithParamInterface<std::string> {
 protected:
  bool has(const std::string& isa) {
    return std::ranges::count(checker.info().isas, isa, &Isa::name) > 0;
  }

  Ran build_and_run(const std::string& source) const {
    return run(
        fmt::format("{0} -std=c++17 {1} {2} -L{3} -ldnnl -ldl -Wl,--allow-shlib-undefined -o "
                    "program && LD_LIBRARY_PATH={3} ./program",
                    shell_quote(COMPILER), shell_quote(source),
                    GetParam() == "/usr" ? "" : "-I" + shell_quote(GetParam() + "/include"),
                    shell_quote(GetParam() + "/lib")));
  }

  Launch launch = find_backend("onednn:" + GetParam());
  Checker checker{launch, Seconds(60)};
};

TEST_P(OneDnn, MeetsThePublishedBatchNorm) {
  EXPECT_EQ(checker.check(published_batch_norm()).status, Status::passed);
}

TEST_P(OneDnn, RunsMoreThanItsFirstImplementation) {
  for (const char* line :
       {"--conv ic16oc16ih5kh3", "--conv --dir=BWD_W ic16oc16ih5kh3", "--eltwise --dir=BWD_D 33"}) {
    KernelCase test{.problem = *benchdnn::read(line, "", std::nullopt).at(0).problem};
    plan_values(test, ValueFamily::exact, 0);
    const Outcome outcome = checker.check(test);
    EXPECT_EQ(outcome.status, Status::passed) << line;
    EXPECT_GE(outcome.passing.size(), 2) << line;
    test.execution.implementation = "first";
    EXPECT_THAT(checker.check(test).passing, testing::ElementsAre(outcome.preferred));
  }
}

TEST_P(OneDnn, KeepsAKernelOnlyForTheSameProblem) {
  for (const auto& [slope, threads] : {std::pair{0.5, 1}, {0.25, 1}, {0.25, 3}, {0.5, 3}}) {
    const std::string line = fmt::format("--conv --attr-post-ops=relu:{} ic16oc16ih5kh3", slope);
    KernelCase test{.problem = *benchdnn::read(line, "", std::nullopt).at(0).problem};
    test.execution.threads = threads;
    for (const ValueFamily family : {ValueFamily::exact, ValueFamily::real}) {
      plan_values(test, family, threads);
      EXPECT_EQ(checker.check(test).status, Status::passed) << line;
    }
  }
}

TEST_P(OneDnn, StillHasItsKnownFaultsUpToAvx2) {
  if (!has("avx2")) GTEST_SKIP() << "the CPU lacks AVX2";
  const Result result =
      fuzz_kernels(launch, {.schedule = {.cases = 0}, .known_faults = {shipped_known_faults()}},
                   {.isa = "avx2"});
  EXPECT_THAT(result.stale_faults, testing::IsEmpty());
}

TEST_P(OneDnn, AShippedFaultOnlyLabelsAGivenProblem) {
  if (!has("avx2")) GTEST_SKIP() << "the CPU lacks AVX2";
  const std::string given = shipped_known_faults() / "onednn/eltwise-s32-saturation.json";
  CampaignOptions options{.known_faults = {shipped_known_faults()}, .destination = {directory}};
  const Result labelled = check_kernels({given}, launch, options, {});
  if (labelled.counts.failed == 0) GTEST_SKIP() << "this version does not have the fault";
  if (!matches("2.6.3|3.13.4", labelled.version)) GTEST_SKIP() << "it is not on file";
  EXPECT_EQ(labelled.findings.at(0).excuse.known_fault, "eltwise-s32-saturation");
  EXPECT_EQ(labelled.exit_status(), ExitStatus::finding);
  EXPECT_EQ(result_from_json(render_json(labelled), "").exit_status(), ExitStatus::finding);

  accept_findings(labelled, directory, {.file = directory / "mine.json"});
  options.known_faults.insert(options.known_faults.begin(), directory / "mine.json");
  EXPECT_EQ(check_kernels({given}, launch, options, {}).exit_status(), ExitStatus::clean);
}

TEST_P(OneDnn, AStandaloneProgramTakesBlocksThatHaveNoEnumerator) {
  if (checker.info().version.starts_with('2')) GTEST_SKIP() << "oneDNN 2 has only its enumerators";
  KernelCase test{.problem =
                      *benchdnn::read("--reorder --dtag=bA3a 7x2", "", std::nullopt).at(0).problem};
  plan_values(test, ValueFamily::exact, 0);
  const Ran ran = build_and_run(write(
      "program.cpp",
      onednn::standalone_program(failing_call(test, checker.check(test).preferred, checker))));
  EXPECT_EQ(ran.status, 0) << ran.output;
}

TEST_P(OneDnn, AStandaloneProgramHasSmallTypesGroupsAndHostScalars) {
  for (const char* line :
       {"--matmul --dt=f32:s4:f32 --wtag=ab --attr-fpmath=strict:true "
        "--attr-scales=wei:per_ocic:f16:32x1+dst:host_scalar:2 "
        "--attr-zero-points=wei:per_ocic:s4:32x1 3x64:64x6",
        "--reorder --sdt=f8_e4m3 --ddt=f8_e4m3 --attr-scales=src:common:3 20x20"}) {
    KernelCase test{.problem = *benchdnn::read(line, "", std::nullopt).at(0).problem};
    plan_values(test, ValueFamily::special, 0, checker.numerics_for(test.problem));
    const Outcome outcome = checker.check(test);
    if (outcome.status == Status::unsupported) GTEST_SKIP() << "this version lacks " << line;
    const Ran ran = build_and_run(write(
        "program.cpp", onednn::standalone_program(failing_call(test, outcome.preferred, checker))));
    EXPECT_EQ(ran.status, 0) << ran.output;
  }
}

TEST_P(OneDnn, AStandaloneProgramRunsABackwardPass) {
  for (const char* line : {
           "--bnorm --dir=BWD_DW --flags=CHR mb2ic3iw5",
           "--softmax --dir=BWD_D --inplace=true 3x5",
           "--shuffle --dir=BWD_D --group=2 2x6",
       }) {
    KernelCase test{.problem = *benchdnn::read(line, "", std::nullopt).at(0).problem};
    plan_values(test, ValueFamily::real, 0);
    const Ran ran = build_and_run(write(
        "program.cpp",
        onednn::standalone_program(failing_call(test, checker.check(test).preferred, checker))));
    EXPECT_EQ(ran.status, 0) << line << "\n" << ran.output;
  }
}

TEST_P(OneDnn, AStandaloneProgramPassesOnlyOnRightValues) {
  const char* const line =
      "--conv --dir=FWD_I --dt=u8:s8:s8 --stag=axb --dtag=axb --attr-scales=wei:per_oc "
      "--attr-post-ops=sum+relu+add:f32:2 g2mb1ic8oc8ih5kh3ph1";
  KernelCase test{.problem = *benchdnn::read(line, "", std::nullopt).at(0).problem};
  plan_values(test, ValueFamily::exact, 0);
  const Outcome outcome = checker.check(test);
  ASSERT_EQ(outcome.status, Status::passed);
  std::vector<BoundTensor> expected =
      evaluate(test.problem.graph(), test.inputs(), checker.numerics_for(test.problem));
  expected[2][7] = Bound::exactly(1000);
  FailingCall call = failing_call(test, outcome.preferred, checker);
  call.expected = [&] { return expected; };
  const Ran ran = build_and_run(write("program.cpp", onednn::standalone_program(call)));
  EXPECT_EQ(ran.status, 1) << ran.output;
  EXPECT_THAT(ran.output,
              testing::ContainsRegex(
                  "\n[^\n]*\ndst element 7 is [-0-9]+, expected 1000 to 1000\nFAILED\n$"));
  EXPECT_EQ(std::ranges::count(ran.output, '\n'), 4) << ran.output;
}

TEST_P(OneDnn, AStandaloneProgramDoesNotPassWithoutItsImplementation) {
  KernelCase test{.problem = *benchdnn::read("--eltwise 7", "", std::nullopt).at(0).problem};
  plan_values(test, ValueFamily::exact, 0);
  const Ran ran = build_and_run(write(
      "program.cpp", onednn::standalone_program(failing_call(test, "jit:elsewhere", checker))));
  EXPECT_EQ(ran.status, 3) << ran.output;
  EXPECT_THAT(ran.output, testing::EndsWith("lacks the implementation jit:elsewhere\n"));
}

TEST_P(OneDnn, HasTheSampledFaultsOfItsVersion) {
  const std::filesystem::path table = std::filesystem::path(SHARED_DIR) / "faults/onednn.tsv";
  if (!std::filesystem::exists(table) || !has("avx2"))
    GTEST_SKIP() << "this needs the outside files and AVX2";
  Int judged = 0;
  for (const std::string& row : split(read_text(table), '\n')) {
    const std::vector<std::string> cells = split(row, '\t');
    if (cells.size() != 4 ||
        (cells[0] != checker.info().version && cells[1] != checker.info().version))
      continue;
    const Result result =
        check_kernels({write("line", cells[3])}, launch,
                      {.strict = true, .shrink_time = Seconds(0.01), .destination = {directory}},
                      {.threads = parse_integer(cells[2]), .isa = "avx2"});
    EXPECT_EQ(result.exit_status(),
              cells[0] == checker.info().version ? ExitStatus::finding : ExitStatus::clean)
        << row;
    ++judged;
  }
  if (judged == 0) GTEST_SKIP() << "the table has no row for this version";
}

INSTANTIATE_TEST_SUITE_P(Installed, OneDnn, testing::ValuesIn(installs()));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(OneDnn);

TEST(ShippedKnownFaults, AreDocumentedAndCoverTheirOwnCases) {
  const std::string manual = read_text(SOURCE_DIR "/docs/findings.md");
  std::vector faults = read_known_faults(shipped_known_faults() / "onednn.json");
  std::ranges::copy(read_known_faults(shipped_known_faults() / "blas.json"),
                    std::back_inserter(faults));
  for (const KnownFault& fault : faults) {
    EXPECT_NE(manual.find("`" + fault.id + "`"), std::string::npos) << fault.id;
    const KernelCase test = case_from_json(read_text(fault.case_file), fault.case_file);
    KnownFault any_outcome = fault;
    any_outcome.verdict = any_outcome.implementation = "*";
    EXPECT_TRUE(any_outcome.covers(facts_of(test, {}))) << fault.id;
  }
}

}  // namespace
}  // namespace tensorcheck
