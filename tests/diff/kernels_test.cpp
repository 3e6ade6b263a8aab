#include "properties/diff/kernels.h"

#include <gmock/gmock.h>

#include "properties/diff/common_ground.h"
#include "properties/kernels/campaign.h"
#include "tests/kernels/scratch.h"

namespace tensorcheck::diff {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class KernelDiff : public InScratch {
 protected:
  using Implementations = std::vector<std::string>;

  Launch version(Implementations arguments) const {
    arguments.insert(arguments.begin(), directory / "processes");
    return {"made-up", program_directory() / "version-worker", arguments};
  }

  /// On drawn matmuls, or on these benchdnn lines.
  Result compare(const Implementations& base, const Implementations& head,
                 const std::string& lines = "") {
    launches = {version(base), version(head)};
    std::vector<std::string> files;
    if (!lines.empty()) files.push_back(write("lines", lines));
    return diff_kernels(launches, files, options, {}, {.time = Seconds(0)});
  }

  static std::vector<Change> changes(const Result& result) {
    std::vector<Change> found;
    found.reserve(result.findings.size());
    for (const Finding& finding : result.findings) found.push_back(finding.change.value());
    return found;
  }

  static Int columns(const Finding& finding) {
    return case_from_json(read_text(finding.shown.case_file), "")
        .problem.primitive()
        .results[0]
        .shape.back();
  }

  Counts replay(const Finding& finding, Side side) const {
    return check_kernels({finding.shown.case_file}, launches[side], {.destination = {directory}},
                         {})
        .counts;
  }

  // With this much time, shrinking ends by itself on any machine.
  CampaignOptions options{.seed = 1,
                          .schedule = {.cases = 30},
                          .ops = {"matmul"},
                          .dtypes = {DType::f32},
                          .values = {ValueFamily::exact},
                          .shrink_time = Seconds(300),
                          .destination = {directory}};
  Pair<Launch> launches;
  const std::string wide = "--matmul 3x4:4x9\n";
  const std::string long_sums = "--matmul 2x4096:4096x8\n";
};

TEST_F(KernelDiff, ARegressionFailsOnTheHeadAndPassesOnTheBase) {
  const Result result = compare({"a=none"}, {"a=from3"});
  ASSERT_THAT(changes(result), ElementsAre(Change::regressed));
  EXPECT_EQ(result.exit_status(), ExitStatus::finding);
  EXPECT_EQ(result.findings[0].seen.count, result.comparison->head.counts.failed);
  EXPECT_EQ(columns(result.findings[0]), 3);
  EXPECT_EQ(replay(result.findings[0], Side::head).failed, 1);
  EXPECT_EQ(replay(result.findings[0], Side::base).passed, 1);
}

TEST_F(KernelDiff, FixesAndOldFailuresDoNotFailTheRun) {
  options.strict = true;
  const Result result = compare({"a=from3"}, {"a=from6"}, wide + "3x4:4x5\n");
  ASSERT_THAT(changes(result), ElementsAre(Change::fixed, Change::both));
  EXPECT_EQ(result.exit_status(), ExitStatus::clean);
  EXPECT_EQ(columns(result.findings[0]), 3);
  EXPECT_EQ(columns(result.findings[1]), 6);
}

TEST_F(KernelDiff, ShrinkingKeepsTheClass) {
  const Result result = compare({"a=below3"}, {"a=not4to5"}, wide);
  ASSERT_THAT(changes(result), ElementsAre(Change::regressed));
  EXPECT_EQ(replay(result.findings[0], Side::base).passed, 1);
}

TEST_F(KernelDiff, AnOldFailureHidesNoRegressionOfAnotherImplementation) {
  const Result result = compare({"old=from3", "new=none"}, {"old=from3", "new=from3"}, wide);
  ASSERT_THAT(changes(result), ElementsAre(Change::regressed, Change::both));
  EXPECT_EQ(result.findings[0].implementation, "new");
  EXPECT_EQ(replay(result.findings[0], Side::head).failed, 1);
  EXPECT_EQ(replay(result.findings[0], Side::base).passed, 1);
}

TEST_F(KernelDiff, PreferringAFaultyImplementationIsARegression) {
  const Result result = compare({"good=none", "bad=from3"}, {"bad=from3", "good=none"}, wide);
  ASSERT_THAT(changes(result), ElementsAre(Change::regressed));
  EXPECT_EQ(replay(result.findings[0], Side::base).passed, 1);
  const Shift& shift = result.comparison->implementation_changes.at(0);
  EXPECT_EQ(std::tie(shift.base, shift.head, shift.count), std::tuple("good", "bad", 1));
}

TEST_F(KernelDiff, ARenamedImplementationKeepsItsFailure) {
  EXPECT_THAT(changes(compare({"a=none", "old=from3"}, {"a=none", "new=from3"}, wide)),
              ElementsAre(Change::both));
}

TEST_F(KernelDiff, ANewImplementationThatFailsIsARegression) {
  EXPECT_THAT(changes(compare({"old=from3"}, {"old=from3", "new=from3"}, wide)),
              ElementsAre(Change::regressed, Change::both));
}

TEST_F(KernelDiff, GettingWrongWhatWasDeclinedIsARegression) {
  const Result result = compare({"a=narrow"}, {"a=from6"}, wide);
  ASSERT_THAT(changes(result), ElementsAre(Change::regressed));
  EXPECT_THAT(result.findings[0].detail, HasSubstr("the base declines"));
  EXPECT_EQ(result.comparison->support_gained.size(), 1);
}

TEST_F(KernelDiff, DecliningIsLostSupportAndNoFix) {
  const Result result = compare({"a=from6"}, {"a=narrow"}, wide + "3x4:4x8\n3x4:4x2\n");
  EXPECT_THAT(result.findings, IsEmpty());
  EXPECT_EQ(result.exit_status(), ExitStatus::clean);
  const Shift& lost = result.comparison->support_lost.at(0);
  EXPECT_EQ(std::tie(lost.base, lost.head, lost.count), std::tuple("a", "too wide", 2));
  EXPECT_EQ(replay({.shown = {.case_file = lost.case_file}}, Side::head).unsupported, 1);
}

TEST_F(KernelDiff, NothingIsComparedWhenTheBaseDeclinesEverything) {
  const Result result = compare({"a=declines"}, {"a=none"}, wide);
  EXPECT_EQ(result.comparison->head.counts.passed, 1);
  EXPECT_EQ(result.exit_status(), ExitStatus::nothing_judged);
}

TEST_F(KernelDiff, AKnownFaultDoesNotExcuseARegression) {
  write("case.json",
        read_text(compare({"a=none"}, {"a=from3"}, wide).findings.at(0).shown.case_file));
  options.known_faults = {write("faults.json", R"({"format": 1, "faults": [{"id": "wide",
      "subject": "made-up", "versions": "*", "verdict": "wrong", "implementation": "a",
      "ops": ["matmul"], "features": [], "case": "case.json", "reason": "planted"}]})")};
  const Result regressed = compare({"a=none"}, {"a=from3"}, wide);
  EXPECT_EQ(regressed.findings.at(0).excuse.known_fault, "wide");
  EXPECT_EQ(regressed.exit_status(), ExitStatus::finding);
  // The saved case stands in only where it fails on both sides.
  EXPECT_NE(compare({"a=from3"}, {"a=from3"}, wide).findings.at(0).excuse.excused_case_file, "");
  EXPECT_EQ(columns(compare({"a=from6"}, {"a=from3"}, wide).findings.at(0)), 6);
}

TEST_F(KernelDiff, FlakyFailuresOfBothSidesAreNoChange) {
  for (const char* flaky : {"a=race", "a=bad_process"}) {
    options.shrink_time = Seconds(0);
    const std::vector<Change> found = changes(compare({flaky}, {flaky}));
    EXPECT_THAT(found, testing::Each(Change::both)) << flaky;
  }
}

TEST_F(KernelDiff, ANewRaceIsARegression) {
  const Result result = compare({"a=none"}, {"a=race"}, wide + wide + wide + wide + wide + wide);
  EXPECT_THAT(changes(result), testing::Contains(Change::regressed));
}

TEST_F(KernelDiff, MuchWorseIsARegressionThoughBothFail) {
  for (const auto& [base, head] : {std::pair{"a=off", "a=off_far"},
                                   {"a=off", "a=off_and_sixth"},
                                   {"a=from3", "a=from3_and_sixth"},
                                   {"a=off", "a=crash"},
                                   {"old=off", "new=off_far"}}) {
    const Result result = compare({base}, {head}, wide);
    ASSERT_THAT(changes(result), ElementsAre(Change::regressed)) << head;
    EXPECT_EQ(result.exit_status(), ExitStatus::finding);
    EXPECT_THAT(result.findings[0].detail, HasSubstr("the base fails too"));
    EXPECT_THAT(changes(compare({head}, {base}, wide)), ElementsAre(Change::both)) << head;
  }
}

TEST_F(KernelDiff, ShrinkingKeepsWhatIsWorse) {
  const Finding finding = compare({"a=off"}, {"a=off_and_sixth"}, wide).findings.at(0);
  EXPECT_EQ(columns(finding), 6);
  EXPECT_THAT(finding.detail, HasSubstr("out[0, 5]"));
}

TEST_F(KernelDiff, EquallyWrongIsNoRegression) {
  options.values = {ValueFamily::exact, ValueFamily::real};
  options.shrink_time = Seconds(0);
  for (const auto& [base, head] : {std::pair{"a=off", "a=off_twice"},
                                   {"a=from3", "a=second"},
                                   {"a=garbage", "a=garbage"},
                                   {"a=off_or_spoiled", "a=off_or_spoiled"},
                                   {"a=crash", "a=crash"}}) {
    EXPECT_THAT(changes(compare({base}, {head}, wide + "5x7:7x8\n")),
                testing::AllOf(testing::Not(IsEmpty()), testing::Each(Change::both)))
        << head;
  }
}

TEST_F(KernelDiff, LostAccuracyShowsWithinTheBounds) {
  options.values = {ValueFamily::real};
  const Result result = compare({"a=none"}, {"a=coarse"}, long_sums);
  EXPECT_THAT(result.findings, IsEmpty());
  const AccuracyChange& accuracy = result.comparison->accuracy.at("matmul");
  EXPECT_EQ(accuracy.trend, Trend::worse);
  EXPECT_GT(accuracy.head.quantile(0.5), accuracy.base.quantile(0.5));
  EXPECT_EQ(accuracy.outputs, 16);
  EXPECT_GT(accuracy.changed, 8);
  EXPECT_EQ(compare({"a=coarse"}, {"a=none"}, long_sums).comparison->accuracy.at("matmul").trend,
            Trend::better);
}

TEST_F(KernelDiff, ANondeterministicKernelHasNoTrendAgainstItself) {
  options.values = {ValueFamily::real};
  std::string lines;
  for (int i = 0; i < 10; ++i) lines += long_sums;
  const AccuracyChange accuracy =
      compare({"a=jitter"}, {"a=jitter"}, lines).comparison->accuracy.at("matmul");
  EXPECT_GT(accuracy.changed, 0);
  EXPECT_EQ(accuracy.trend, Trend::same);
}

TEST_F(KernelDiff, TheCommandNamesWhatIsWrongWithItsArguments) {
  for (const auto& [arguments, cause] :
       {std::pair{"--base eigen", "--base and --head"},
        {"--base eigen --head nonesuch", "--head: "},
        {"--base eigen --head-optimizer cat", "excludes"},
        {"--base eigen --head eigen --min-effect 10", "--min-effect: "},
        {"--base eigen --head eigen --speed-time soon", "--speed-time: "},
        {"--base eigen --head eigen absent.json", "absent.json"}}) {
    const Ran ran = run(std::string("tensorcheck diff ") + arguments);
    EXPECT_EQ(ran.status, 2) << arguments;
    EXPECT_THAT(ran.output, HasSubstr(cause));
  }
  EXPECT_EQ(run("tensorcheck diff --base reference --head eigen --cases 10 --speed-time 0").status,
            0);
}

TEST(CommonGround, HasTheValuesAndCapsOfBothAndTheTypesOfEither) {
  using enum DType;
  BackendInfo base{.isas = {{"sse41", {f32}}, {"avx2", {f32, f16}}}};
  base.contract.numerics.non_finite = false;
  const BackendInfo head{.isas = {{"avx2", {f32}}, {"avx512_core", {f32, bf16}}},
                         .scopes = {{.breadth = Breadth::full, .features = {Feature::threads}}}};
  const BackendInfo common = common_ground({base, head});
  ASSERT_EQ(common.isas.size(), 1);
  EXPECT_EQ(common.isas[0].name, "avx2");
  EXPECT_THAT(common.isas[0].dtypes, ElementsAre(f32, f16));
  EXPECT_FALSE(common.contract.numerics.non_finite);
  EXPECT_TRUE(common.threaded());
  EXPECT_EQ(common_ground({base, {.isas = {{"", {f64}}}}}).isas.size(), 2);
}

TEST(CommonGround, KeepsToTheFormsOfBothAndTheKernelsOfEither) {
  const auto subject = [](std::vector<Scope> scopes) {
    return BackendInfo{.isas = {{}}, .scopes = std::move(scopes)};
  };
  const Scope threaded{Family::conv, Breadth::library, {}, {Feature::threads}};
  const BackendInfo libraries =
      common_ground({subject({threaded}), subject({{Family::conv, Breadth::full}})});
  ASSERT_EQ(libraries.scopes.size(), 1);
  EXPECT_EQ(libraries.scopes[0].breadth, Breadth::library);
  EXPECT_TRUE(libraries.threaded());

  const Scope vectors{.family = Family::sum, .ranks = {1}};
  const Scope matrices{.family = Family::sum, .ranks = {2}};
  EXPECT_EQ(common_ground({subject({vectors, matrices}), subject({vectors})}).scopes.size(), 2);
}

}  // namespace
}  // namespace tensorcheck::diff
