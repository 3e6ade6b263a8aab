// What the author of a faulty kernel gets to read.

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <regex>

#include "reports/render.h"
#include "reports/tables.h"
#include "tests/findings/plugin_runs.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;
using testing::Not;

class Wording : public PluginRuns {
 protected:
  Wording() : PluginRuns("sized_plugin") {}
};

TEST_F(Wording, EachFaultOfSizeGetsItsCondition) {
  for (const auto& [fault, condition] :
       std::vector<std::pair<std::string, std::string>>{{"no tail", "N % 16 != 0"},
                                                        {"late tail", "N > 16 and N % 16 != 0"},
                                                        {"short sums", "K > 256"},
                                                        {"corner", "M % 4 != 0 and N % 8 != 0"},
                                                        {"no tails", "M % 4 != 0 or N % 16 != 0"},
                                                        {"small buffer", "M * N > 1024"},
                                                        {"crashing tail", "N % 8 != 0"},
                                                        {"stray tail", "N % 4 != 0"},
                                                        {"whole steps", "C % 64 != 0"},
                                                        {"renamed", "V % 16 != 0"},
                                                        {"short context", "S > 256"},
                                                        {"alternating groups", "H != G and G > 1"},
                                                        {"heads", "H != G"}}) {
    const Ran ran = fuzz(fault);
    ASSERT_EQ(ran.status, 1) << fault << ran.output;
    EXPECT_THAT(ran.output, HasSubstr("only when " + condition + "\n")) << fault;
  }
}

TEST_F(Wording, AFaultOfValuesFailsAtEverySize) {
  for (const char* fault : {"bias", "sign trick"})
    EXPECT_THAT(fuzz(fault).output, HasSubstr("at every size tried")) << fault;
}

TEST_F(Wording, TheSameRunTriesTheSameSizes) {
  fuzz("late tail");
  const Json first = finding()["size_dependence"];
  fuzz("late tail");
  EXPECT_EQ(finding()["size_dependence"], first);
  EXPECT_EQ(finding()["sizes"].dump(), R"({"K":1,"M":1,"N":17})");
}

TEST_F(Wording, EveryRenderingHasTheAuthorsWordsAndNoLibrarys) {
  const Ran ran = fuzz("sign trick", "--cases 60 --html page --junit tests --markdown comment");
  const std::regex jargon(R"(\b(benchdnn|ab|dst|wei|weights|inference)\b|[^-]src|wrong: ip|ip-)");
  for (const std::string& text :
       {ran.output, read_text(directory / "page"), read_text(directory / "tests"),
        read_text(directory / "comment")}) {
    EXPECT_FALSE(std::regex_search(text, jargon)) << text;
    EXPECT_THAT(text, HasSubstr("inner_product with M = "));
    EXPECT_THAT(text, testing::ContainsRegex(R"(w\[[0-9, ]+\] = -128)"));
    EXPECT_THAT(text, HasSubstr("32768 ulps of s32, with 0 ulps allowed"));
    EXPECT_THAT(text, HasSubstr("at every size tried"));
  }
  EXPECT_FALSE(finding().contains("benchdnn"));
  EXPECT_EQ(finding()["ops"][0], "ip");
  EXPECT_EQ(finding()["mismatch"]["tensor"], "out");
  const std::string stored = read_text(directory / "result.json");
  EXPECT_EQ(render_json(result_from_json(stored, "result.json")), stored);
}

TEST_F(Wording, AFormulaKeepsItsOwnNames) {
  const Ran ran = fuzz("whole steps");
  EXPECT_THAT(ran.output, HasSubstr("T = 1, C = 32, V = 1"));
  EXPECT_THAT(ran.output, HasSubstr("rows: f32[1, 32]"));
  EXPECT_THAT(ran.output, HasSubstr("table[31, 0] = "));
}

TEST_F(Wording, TheErrorIsCountedInUlps) {
  EXPECT_THAT(fuzz("three steps").output, HasSubstr("3 ulps of f32, with 0 ulps allowed"));
  EXPECT_THAT(fuzz("no tail").output, HasSubstr("not finite, with 0 ulps of f32 allowed"));
  EXPECT_EQ(finding()["mismatch"]["ulps"]["error"], "inf");
}

TEST_F(Wording, AStrayAccessNamesTheAuthorsTensorAndCanBeAccepted) {
  fuzz("stray tail");
  EXPECT_THAT(finding()["detail"].get<std::string>(), testing::ContainsRegex("end of (b|out)$"));
  EXPECT_LE(result["findings"].size(), 3);
  ASSERT_EQ(run("tensorcheck accept result.json").status, 0);
  EXPECT_EQ(fuzz("stray tail", "--cases 60 --known-faults known-faults.json").status, 0);
}

TEST_F(Wording, AChosenKernelGivesItsOwnReasonForDeclining) {
  write("line", "--matmul 3x4:4x5\n");
  for (const auto& [kernel, reason] : {std::pair{"wide", "too narrow"},
                                       {"tall", "too low"},
                                       {"batched", "rank 2 is not declared"}}) {
    tensorcheck("choosy", "check line --backend " + library + " --impl " + kernel);
    EXPECT_EQ(result["not_judged"], Json({{std::string("matmul: ") + reason, 1}}));
  }
}

TEST(Comparisons, AnInfiniteErrorHasNoStandIn) {
  Comparison sides;
  AccuracyChange& accuracy = sides.accuracy["exp"];
  accuracy.base.add(3e15);
  accuracy.head.add(std::numeric_limits<double>::quiet_NaN());
  EXPECT_THAT(accuracy_table(sides).rows.at(0), testing::Contains("3e+15 -> inf").Times(3));
  const Result read = result_from_json(render_json({.comparison = sides}), "file");
  EXPECT_TRUE(std::isinf(read.comparison->accuracy.at("exp").head.worst));
  accuracy.head.worst = 0x1p40;
  EXPECT_THAT(render_terminal(Result{.comparison = sides}), Not(HasSubstr("1.1e+12")));
}

TEST(Comparisons, TheCasesThatTakeTheTimeComeFirst) {
  const Comparison sides{
      .speed_changes = {{.op = "tiny", .base_seconds = 1e-6, .head_seconds = 9e-6},
                        {.op = "large", .base_seconds = 0.1, .head_seconds = 0.12},
                        {.op = "mid", .base_seconds = 0.02, .head_seconds = 0.01}}};
  std::vector<std::string> ops;
  const TextTable table = change_tables(sides)[0];
  ops.reserve(table.rows.size());
  for (const std::vector<std::string>& row : table.rows) ops.push_back(row[0]);
  EXPECT_THAT(ops, testing::ElementsAre("large", "mid", "tiny"));
}

}  // namespace
}  // namespace tensorcheck
