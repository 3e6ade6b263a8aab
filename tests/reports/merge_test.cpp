#include "reports/merge.h"

#include <gmock/gmock.h>

#include "reports/tables.h"
#include "tests/kernels/scratch.h"
#include "tests/reports/samples.h"

namespace tensorcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

SavedResult shard(Int index, Int count, const std::string& cpu = "A", std::uint64_t seed = 0) {
  Result result = sample_diff("text", 0);
  result.seed = seed;
  Invocation& run = result.runs.emplace_back(result.as_run());
  run.shard = {index, count};
  run.cpu = cpu;
  return {std::to_string(index) + ".json", result};
}

Result merged(std::vector<SavedResult> parts) { return merge(std::move(parts), program_cause); }

TEST(Merge, MissingShardsAreNamedUntilTheyCome) {
  const Result some = merged({shard(0, 3), shard(2, 3)});
  EXPECT_THAT(some.input_errors, ElementsAre(HasSubstr("shard 1/3 is missing")));
  EXPECT_EQ(some.exit_status(), ExitStatus::bad_input);
  const Result all = merged({shard(1, 3), {"some.json", some}});
  EXPECT_EQ(all.exit_status(), ExitStatus::clean);
  EXPECT_EQ(all.counts.passed, 270);
}

TEST(Merge, DoubledAndForeignShardsAreNamedAndLeftOut) {
  for (const auto& [odd, cause] : {std::pair{shard(1, 2, "B"), "shard 1/2 is doubled"},
                                   {shard(1, 2, "A", 9), "foreign: seed is 9, not 0"},
                                   {shard(1, 3), "foreign: number of shards is 3, not 2"},
                                   {shard(0, 1), "foreign: number of shards is 1, not 2"}}) {
    const Result result = merged({odd, shard(0, 2), shard(1, 2)});
    EXPECT_THAT(result.input_errors, ElementsAre(HasSubstr(cause)));
    EXPECT_EQ(result.counts.passed, 180);
  }
}

TEST(Merge, WholeRunsAndComparisonsAddUp) {
  const Result result = merged({shard(0, 1), shard(0, 1, "A", 9)});
  EXPECT_EQ(result.exit_status(), ExitStatus::clean);
  EXPECT_EQ(result.comparison->base.counts.passed, 180);
  EXPECT_EQ(result.comparison->support_lost.at(0).count, 4);
  EXPECT_EQ(result.comparison->accuracy.at("text").head.count(), 2);
}

TEST(Merge, CausesAreJoinedAndProcessorsKeptApart) {
  std::vector parts{shard(0, 2, "A"), shard(1, 2, "B")};
  parts[0].result.findings = {tail_finding("conv")};
  parts[1].result.findings = {tail_finding("conv"), tail_finding("pool")};
  const Result result = merged(parts);
  ASSERT_EQ(result.findings.size(), 2);
  EXPECT_EQ(result.findings[0].seen.count, 2);
  EXPECT_EQ(result.findings[1].seen.cpus, (std::map<std::string, Int>{{"B", 1}}));
  EXPECT_THAT(cpu_table(result).rows.at(1),
              ElementsAre("B", "90", "10", "4", "1", "2", "shard 1/2"));
}

TEST(Merge, ProgramsAreJoinedByTheirFeaturesAndFunctionsByTheirPlaces) {
  const auto program = [](std::vector<std::string> features) {
    return Finding{.ops = {"some." + features[0]}, .features = std::move(features)};
  };
  const auto function = [](const std::string& place) {
    return Finding{.function = "f", .shown = {.description = place + "\ntext"}};
  };
  std::vector parts{shard(0, 2), shard(1, 2)};
  parts[0].result.findings = {program({"mul", "mul:float"}), program({"mul", "mul:float", "pad"}),
                              function("a:1")};
  parts[1].result.findings = {program({"add", "mul", "mul:float"}), program({"mul"}),
                              program({"mul", "mul:int"}), function("a:1"), function("a:9")};
  const Result result = merged(parts);
  std::vector<Int> counts;
  counts.reserve(result.findings.size());
  for (const Finding& finding : result.findings) counts.push_back(finding.seen.count);
  EXPECT_THAT(counts, ElementsAre(3, 1, 2, 1, 1));
}

TEST(Merge, AReproducerKeepsItsToolThroughTheStoredForm) {
  for (const std::string tool : {"benchdnn", "other-driver"}) {
    const std::string text = render_json({.findings = {{.reproducer = {tool, "--mul 3", false}}}});
    EXPECT_EQ(text.find("\"benchdnn_exact\": false") != std::string::npos, tool == "benchdnn");
    EXPECT_THAT(render_terminal(result_from_json(text, "").findings.at(0)),
                testing::AllOf(HasSubstr("--mul 3"), HasSubstr("nearest that " + tool)));
  }
}

using Shards = InScratch;

TEST_F(Shards, MergedTheyEqualTheWholeRun) {
  const std::string fuzz =
      "tensorcheck fuzz --op binary --cases 240 --seed 2 --no-known-faults --shrink-time 5m ";
  run(fuzz + "--out whole; for i in 0 1 2; do " + fuzz + "--shard $i/3 --out $i; done");
  run("tensorcheck report 2 0 1/result.json --out merged");
  const auto essence = [&](const char* name) {
    Result result = result_from_json(read_text(directory / name / "result.json"), name);
    EXPECT_FALSE(result.findings.empty());
    result.seconds = 0;
    result.runs.clear();
    for (Finding& finding : result.findings)
      finding = {finding.verdict, finding.ops, finding.implementation};
    return render_json(result);
  };
  EXPECT_EQ(essence("merged"), essence("whole"));

  run("tensorcheck fuzz --op eltwise --cases 3 --seed 2 --shard 2/3 --out other");
  EXPECT_THAT(
      run("tensorcheck report 0 1 other").output,
      testing::AllOf(HasSubstr("--op is eltwise, not binary"), HasSubstr("2/3 is missing")));
}

}  // namespace
}  // namespace tensorcheck
