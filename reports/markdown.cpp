// GitHub's Markdown. Users' text only ever stands in code, where no markup, link or mention counts.

#include <fmt/core.h>

#include <algorithm>

#include "reports/markup.h"
#include "reports/render.h"
#include "reports/tables.h"
#include "reports/wording.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

/// GitHub takes 65,536 characters in a comment. The rest is for what a workflow adds.
constexpr std::size_t most_bytes = 64000;
/// For each list and table. There are about ten, so the findings keep over half of the comment.
constexpr std::size_t section_bytes = 3000;
constexpr std::size_t line_bytes = 300;
constexpr std::size_t fact_bytes = 2000;

/// More backticks than `text` has in a row. Some parsers give up on a delimiter of over 80.
std::string fence_for(std::string& text, std::size_t least) {
  constexpr std::size_t longest = 32;
  std::string spaced;
  std::size_t row = 0;
  for (const char c : text) {
    if (c == '`' && row == longest) {
      spaced += ' ';
      row = 0;
    }
    row = c == '`' ? row + 1 : 0;
    least = std::max(least, row + 1);
    spaced += c;
  }
  text = std::move(spaced);
  std::string fence(least, '`');
  return fence;
}

std::string code(const std::string& text) {
  std::string line = clipped(text, line_bytes);
  std::ranges::replace(line, '\n', ' ');
  if (line.empty()) return "";
  const std::string fence = fence_for(line, 1);
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", line);
}

/// As many of the lines as fit, and how many do not.
std::string fitted(const std::vector<std::string>& lines, std::size_t bytes) {
  constexpr std::size_t closing_bytes = 80;
  std::string text;
  std::size_t shown = 0;
  for (; shown < lines.size() && text.size() + lines[shown].size() + closing_bytes <= bytes;
       ++shown)
    text += lines[shown];
  if (shown < lines.size())
    text += fmt::format("\n{} more are in the HTML and JSON reports.\n", lines.size() - shown);
  return text.empty() ? "" : text + "\n";
}

std::string bullets(const std::vector<std::string>& items, std::size_t bytes) {
  std::vector<std::string> lines;
  lines.reserve(items.size());
  for (const std::string& item : items) lines.push_back("- " + code(item) + "\n");
  return fitted(lines, bytes);
}

std::string folded(const std::string& title, const std::string& body) {
  if (body.empty()) return "";
  return fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n", title, body);
}

std::string markdown_table(const TextTable& table) {
  if (table.rows.empty()) return "";
  std::string header = "|";
  std::string rule = "|";
  for (const Column& column : table.columns) {
    header += " " + column.title + " |";
    rule += column.kind == Column::Kind::figure ? "--:|" : "---|";
  }
  std::vector<std::string> lines;
  for (const std::vector<std::string>& row : table.rows) {
    std::string& line = lines.emplace_back("|");
    for (std::size_t i = 0; i < row.size(); ++i) {
      const bool is_figure = table.columns[i].kind == Column::Kind::figure;
      line += " " + (is_figure ? row[i] : join(split(code(row[i]), '|'), "\\|")) + " |";
    }
    line += '\n';
  }
  return folded(table.title, header + "\n" + rule + "\n" + fitted(lines, section_bytes));
}

std::string in_full(const Finding& finding) {
  std::string facts;
  for (const Fact& fact : facts_about(finding)) {
    // Half of a command would be worse than none.
    const bool too_long = fact.is_command && well_formed(fact.text).size() > fact_bytes;
    facts += labelled(fact.label, too_long ? "(too long; see the HTML or JSON report)"
                                           : clipped(fact.text, fact_bytes));
  }
  const std::string fence = fence_for(facts, 3);
  return fmt::format("#### {0}\n\n{1}text\n{2}{1}\n\n", code(headline(finding)), fence, facts);
}

/// Those that fail the run come in full while there is room, and the others by their headlines.
std::string findings_of(const Result& result, std::size_t bytes) {
  std::string text;
  std::vector<std::string> failing;
  std::vector<std::string> harmless;
  for (const Finding* finding : by_urgency(result)) {
    if (!result.is_failed_by(*finding)) {
      harmless.push_back(headline(*finding));
      continue;
    }
    const std::string details = failing.empty() ? in_full(*finding) : "";
    if (!details.empty() && text.size() + details.size() <= bytes * 2 / 3) {
      text += details;
    } else {
      failing.push_back(headline(*finding));
    }
  }
  const std::size_t kept_for_harmless = harmless.empty() ? 0 : section_bytes;
  text += bullets(failing, bytes - text.size() - kept_for_harmless);
  constexpr std::size_t fold_bytes = 100;
  return text + folded(counted(std::ssize(harmless), "finding") + " not failing the run",
                       harmless.empty() ? "" : bullets(harmless, bytes - text.size() - fold_bytes));
}

std::string opening_of(const Result& result) {
  const ExitStatus status = result.exit_status();
  const char* const sign = status == ExitStatus::clean     ? "✅"
                           : status == ExitStatus::finding ? "❌"
                                                           : "⚠️";
  std::string text =
      fmt::format("### {} tensorcheck: {}\n\n{}\n\n- cases: {}\n- findings: {}\n- not judged: {}\n",
                  sign, verdict_of(result), code(result.command + " " + describe_run(result)),
                  describe(result.counts), tally_findings(result), tally_not_judged(result));
  if (result.counts.proved > 0) text += "- " + proved_line(result.counts);
  if (result.comparison) {
    for (const std::string& line : summarize(*result.comparison)) {
      const std::size_t colon = line.find(": ") + 2;
      text += "- " + line.substr(0, colon) + code(line.substr(colon)) + "\n";
    }
  }
  text += '\n';
  if (!result.input_errors.empty())
    text += "**Input errors**\n\n" + bullets(result.input_errors, section_bytes);
  return text;
}

}  // namespace

std::string render_markdown(const Result& result) {
  const std::string opening = opening_of(result);
  std::string closing;
  if (result.comparison) {
    closing += markdown_table(accuracy_table(*result.comparison));
    for (const TextTable& table : change_tables(*result.comparison))
      closing += markdown_table(table);
  }
  closing += markdown_table(coverage_table(result)) + markdown_table(not_judged_table(result)) +
             markdown_table(cpu_table(result)) +
             folded("Notes", bullets(remarks(result), section_bytes));
  return opening + findings_of(result, most_bytes - opening.size() - closing.size()) + closing;
}

}  // namespace tensorcheck
