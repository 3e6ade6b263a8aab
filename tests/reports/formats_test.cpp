#include <gmock/gmock.h>

#include "reports/wording.h"
#include "support/json.h"
#include "tests/kernels/scratch.h"
#include "tests/reports/samples.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;
using testing::Not;

class Reports : public InScratch {
 protected:
  std::string in_junit(const Result& result, const std::string& xpath) const {
    write("junit.xml", render_junit(result));
    const Ran ran = run("xmllint --xpath " + shell_quote(xpath) + " junit.xml");
    EXPECT_EQ(ran.status, 0) << ran.output;
    return ran.output.substr(0, ran.output.find_last_not_of('\n') + 1);
  }
};

TEST_F(Reports, AResultOfTheFirstReleaseSurvivesWhole) {
  const std::string old = read_text(TEST_DIR "/result-0.1.0.json");
  write("old.json", old);
  EXPECT_EQ(run("tensorcheck report old.json --json new.json").status, 2);
  Json written = Json::parse(read_text(directory / "new.json"));
  written.erase("runs");
  EXPECT_EQ(written["counts"]["proved"], 0);
  written["counts"].erase("proved");
  for (Json& coverage : written["coverage"]) coverage["counts"].erase("proved");
  EXPECT_EQ(written, Json::parse(old));
  EXPECT_FALSE(exists(directory / "tensorcheck-out"));
}

TEST_F(Reports, AComparisonIsReadAsItWasWritten) {
  const Result result = sample_diff("text", 3);
  Json json = Json::parse(render_json(result));
  EXPECT_EQ(json["findings"][1]["change"], "fixed");
  json["later"] = json["findings"][0]["later"] = 1;
  const Result read = result_from_json(json.dump(), "file");
  EXPECT_EQ(render_html(read), render_html(result));
  EXPECT_THAT(render_terminal(read), HasSubstr("2.00x slower"));
  EXPECT_THAT(render_terminal(read), HasSubstr("1 regressed, 1 fixed, 1 failing in both"));
}

TEST_F(Reports, WhatIsNoResultIsNamed) {
  Json bad_map = Json::parse(render_json(sample_diff("text", 1)));
  bad_map["findings"][0]["mismatch"]["map"]["row_dimension"] = 2;
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"[1]", "not a result"},
           {R"({"format": 1, "problem": {}})", "not a result"},
           {R"({"format": 2})", "format 2 is unknown"},
           {R"({"format": 1, "findings": [], "counts": {"passed": -1}})", "/counts/passed"},
           {bad_map.dump(), "does not fit its shape"}}) {
    write("odd.json", text);
    const Ran ran = run("tensorcheck report odd.json");
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.output, testing::AllOf(HasSubstr("odd.json"), HasSubstr(cause)));
  }
}

TEST_F(Reports, ATailIsPutIntoWords) {
  EXPECT_EQ(describe(tail_finding("conv").mismatch->map), "[*, 32..34] of 4x35");
  std::vector<bool> last(480);
  last.back() = true;
  EXPECT_EQ(describe(map_errors({480}, last)), "[470..479] of 480");
}

TEST_F(Reports, JUnitIsValidAndFailsOnlyWhatFailsTheRun) {
  const Result result = sample_diff(hostile, 3);
  EXPECT_EQ(in_junit(result, "count(//failure)"), "1");
  // The finding that fails in both, the reason, and the case that has no reason.
  EXPECT_EQ(in_junit(result, "count(//skipped)"), "3");
  EXPECT_THAT(in_junit(result, "string(//failure)"), HasSubstr("]]> & `|"));

  Result known{.counts = {.failed = 1}, .findings = {{.excuse = {.known_fault = "id"}}}};
  EXPECT_EQ(in_junit(known, "count(//failure)"), "0");
  known.strict = true;
  EXPECT_EQ(in_junit(known, "count(//failure)"), "1");
  EXPECT_EQ(in_junit({.counts = {.unsupported = 3}}, "count(//testcase[not(skipped or error)])"),
            "0");
}

TEST_F(Reports, AllAgreeThatTooLittleWasJudged) {
  Result result{.counts = {.passed = 899, .unsupported = 100, .undetermined = 1},
                .required_share = 0.9};
  EXPECT_EQ(result.exit_status(), ExitStatus::nothing_judged);
  const std::string line = "not judged: 101 of 1000 cases (10.1%); --require-judged 90% is not met";
  EXPECT_THAT(render_terminal(result, "page: here\n"), testing::EndsWith("\n" + line + "\n"));
  for (const std::string& report :
       {render_markdown(result), render_html(result), render_junit(result)})
    EXPECT_THAT(report, testing::AllOf(HasSubstr(line), HasSubstr("Too little could be judged")));
  EXPECT_EQ(in_junit(result, "count(//error)"), "1");
  EXPECT_EQ(result_from_json(render_json(result), "").exit_status(), ExitStatus::nothing_judged);

  result.counts = {.passed = 900, .unsupported = 100};
  EXPECT_EQ(result.exit_status(), ExitStatus::clean);
  EXPECT_EQ(in_junit(result, "count(//error)"), "0");
  result = {.counts = {.failed = 1, .unsupported = 9}, .findings = {{}}, .required_share = 0.9};
  EXPECT_EQ(result.exit_status(), ExitStatus::finding);
}

TEST_F(Reports, EveryCommandEndsWithWhatWasNotJudgedAndCanRequireMore) {
  write("lines", "--eltwise --alg=relu 3x4\n--rnn l1t1mb1sic1\n");
  for (const std::string command : {"check lines --backend eigen --json r.json",
                                    "diff lines --base eigen --head eigen --speed-time 0",
                                    "report r.json --require-judged 0"}) {
    const Ran plain = run("tensorcheck " + command);
    EXPECT_EQ(plain.status, 0) << plain.output;
    EXPECT_THAT(plain.output, testing::EndsWith("\nnot judged: 1 of 2 cases (50%)\n"));
    EXPECT_EQ(run("tensorcheck " + command + " --require-judged 50%").status, 0) << command;
    EXPECT_EQ(run("tensorcheck " + command + " --require-judged 0.51").status, 3) << command;
  }
  // The result keeps what its run required.
  EXPECT_EQ(run("tensorcheck report r.json").status, 3);
  for (const std::string share : {"90", "101%", "-1%", "nan", "''"})
    EXPECT_EQ(run("tensorcheck report r.json --require-judged=" + share).status, 2) << share;
}

TEST_F(Reports, MarkdownFitsAComment) {
  for (const std::string& text : {hostile, std::string(3000, '`'), std::string(3000, '|')}) {
    const std::string markdown = render_markdown(sample_diff(text, 1000));
    EXPECT_LE(markdown.size(), 65536);
    EXPECT_THAT(markdown, HasSubstr("334 regressions"));
    EXPECT_THAT(markdown, HasSubstr("more are in the HTML and JSON reports"));
  }
}

TEST_F(Reports, MarkdownKeepsUsersTextInCode) {
  Result result = sample_diff(hostile, 3);
  result.input_errors = {hostile};
  write("report.md", render_markdown(result));
  const Ran ran = run("cmark-gfm --unsafe -e table report.md");
  ASSERT_EQ(ran.status, 0) << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("@team"));
  EXPECT_THAT(ran.output, HasSubstr(">2.00x slower</td>"));
  std::string outside = ran.output;
  for (auto at = outside.find("<code"); at != std::string::npos; at = outside.find("<code"))
    outside.erase(at, outside.find("</code>", at) - at);
  EXPECT_THAT(outside, Not(HasSubstr("@team")));
  EXPECT_THAT(outside, Not(HasSubstr("img")));
}

TEST_F(Reports, OneThatCannotBeWrittenDoesNotLoseTheOthers) {
  write("file", "");
  const std::string fuzz = "tensorcheck fuzz --backend eigen --op binary --cases 5 ";
  const Ran ran = run(fuzz + "--json file/r.json --html r.html --markdown - >r.md");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.output, HasSubstr("file/r.json: cannot write"));
  EXPECT_THAT(read_text(directory / "r.md"), testing::StartsWith("### "));
  EXPECT_TRUE(exists(directory / "r.html"));
  for (const char* report : {"result.json", "report.html", "report.md", "junit.xml"})
    EXPECT_TRUE(exists(directory / "tensorcheck-out" / report)) << report;
  EXPECT_THAT(run(fuzz + "--json - --junit -").output, HasSubstr("cannot both write"));
}

}  // namespace
}  // namespace tensorcheck
