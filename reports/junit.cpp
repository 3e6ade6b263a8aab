// JUnit XML. A failure or an error appears exactly when the exit status is not 0.

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <pugixml.hpp>
#include <sstream>

#include "reports/markup.h"
#include "reports/render.h"
#include "reports/tables.h"
#include "reports/wording.h"

namespace tensorcheck {
namespace {

enum class Mark { passed, failure, error, skipped };
constexpr const char* spellings(Mark) { return "passed failure error skipped"; }

/// Its name holds no count, so that a CI system can follow it from run to run.
struct TestCase {
  std::string group;
  std::string name;
  Mark mark = Mark::passed;
  std::string message;
  std::string text;
};

TestCase of_finding(const Result& result, const Finding& finding) {
  const std::string label =
      finding.known() ? finding.excuse.known_fault
                      : std::filesystem::path(finding.shown.case_file).filename().string();
  std::string title = fmt::format("{}: {}", name(finding.verdict), culprit(finding));
  if (!label.empty()) title += " (" + label + ")";
  const Mark mark = result.is_failed_by(finding)      ? Mark::failure
                    : finding.change == Change::fixed ? Mark::passed
                                                      : Mark::skipped;
  return {finding.change == Change::fixed ? "fixed" : "findings", title, mark, headline(finding),
          render_terminal(finding)};
}

void add_passed(const Result& result, std::vector<TestCase>& tests) {
  if (result.counts.proved > 0)
    tests.push_back(
        {"proved", "the cases that are proved", Mark::passed, "", proved_line(result.counts)});
  if (result.coverage.empty() && result.counts.passed > 0)
    tests.push_back({"passed", "the cases that passed", Mark::passed, "", describe(result.counts)});
  for (const auto& [op, coverage] : result.coverage) {
    if (coverage.counts.passed == 0) continue;
    tests.push_back({"passed", op + ": the cases that passed", Mark::passed, "",
                     describe(coverage.counts) + "\n" + list_counts(coverage.implementations)});
  }
}

void add_not_judged(const Result& result, std::vector<TestCase>& tests) {
  Int unexplained = result.counts.unsupported + result.counts.undetermined;
  const auto add = [&](const std::string& reason, Int count) {
    tests.push_back({"not_judged", reason, Mark::skipped, counted(count, "case") + " not judged"});
    unexplained -= count;
  };
  for (const auto& [reason, count] : result.not_judged) add(reason, count);
  if (unexplained > 0) add("unsupported or undetermined", unexplained);
}

std::vector<TestCase> tests_of(const Result& result) {
  std::vector<TestCase> tests;
  for (const Finding* finding : by_urgency(result)) tests.push_back(of_finding(result, *finding));
  for (const std::string& error : result.input_errors)
    tests.push_back({"input", error, Mark::error, error});
  if (result.exit_status() == ExitStatus::nothing_judged) {
    tests.push_back({"input",
                     result.required_share > 0 ? "enough cases are judged" : "some case is judged",
                     Mark::error, verdict_of(result), "not judged: " + tally_not_judged(result)});
  }
  add_passed(result, tests);
  add_not_judged(result, tests);
  // CI systems fold tests of one name into one.
  std::map<std::string, Int> seen;
  for (TestCase& test : tests) {
    if (const Int times = ++seen[test.group + test.name]; times > 1)
      test.name += fmt::format(" #{}", times);
  }
  return tests;
}

void set_attribute(pugi::xml_node element, const char* key, const std::string& text) {
  element.append_attribute(key) = clipped(text, 1000).c_str();
}

pugi::xml_node add_text(pugi::xml_node parent, const std::string& tag, const std::string& text) {
  const pugi::xml_node element = parent.append_child(tag.c_str());
  element.text() = clipped(text, 1 << 16).c_str();
  return element;
}

void add_test(pugi::xml_node suite, const TestCase& test) {
  const pugi::xml_node element = suite.append_child("testcase");
  set_attribute(element, "classname", "tensorcheck." + test.group);
  set_attribute(element, "name", test.name);
  if (test.mark == Mark::passed) {
    add_text(element, "system-out", test.text);
  } else {
    set_attribute(add_text(element, name(test.mark), test.text), "message", test.message);
  }
}

std::string junit_summary(const Result& result) {
  std::string summary = fmt::format("{}\n{}: {}\n", verdict_of(result), describe_run(result),
                                    describe(result.counts));
  summary += proved_line(result.counts);
  summary += "not judged: " + tally_not_judged(result) + "\n";
  if (result.comparison) {
    for (const std::string& line : summarize(*result.comparison)) summary += line + "\n";
  }
  for (const std::string& remark : remarks(result)) summary += "note: " + remark + "\n";
  return summary;
}

}  // namespace

std::string render_junit(const Result& result) {
  const std::vector<TestCase> tests = tests_of(result);
  const auto marked = [&](Mark mark) { return std::ranges::count(tests, mark, &TestCase::mark); };
  const auto add_totals = [&](pugi::xml_node parent, const char* tag, const std::string& title) {
    pugi::xml_node element = parent.append_child(tag);
    set_attribute(element, "name", title);
    element.append_attribute("tests") = tests.size();
    element.append_attribute("failures") = marked(Mark::failure);
    element.append_attribute("errors") = marked(Mark::error);
    set_attribute(element, "time", fmt::format("{:.3f}", result.seconds));
    return element;
  };
  pugi::xml_document document;
  pugi::xml_node suite =
      add_totals(add_totals(document, "testsuites", "tensorcheck"), "testsuite",
                 fmt::format("tensorcheck {} {}", result.command, result.subject));
  suite.append_attribute("skipped") = marked(Mark::skipped);
  for (const TestCase& test : tests) add_test(suite, test);
  add_text(suite, "system-out", junit_summary(result));
  std::ostringstream xml;
  document.save(xml, "  ");
  return xml.str();
}

}  // namespace tensorcheck
