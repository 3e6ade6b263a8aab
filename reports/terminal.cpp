#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "reports/render.h"
#include "reports/tables.h"
#include "reports/wording.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

std::string implementation_lines(const Coverage& coverage) {
  constexpr std::size_t width = 96;
  std::string text;
  std::string line;
  for (const auto& [implementation, count] : most_first(coverage.implementations)) {
    const std::string item = fmt::format("  {} {}", implementation, count);
    if (line.size() + item.size() > width) text += fmt::format("  {}\n", std::exchange(line, ""));
    line += item;
  }
  return line.empty() ? text : fmt::format("{}  {}\n", text, line);
}

std::string coverage_list(const std::map<std::string, Coverage>& coverage) {
  if (coverage.empty()) return "";
  const bool programs = std::ranges::any_of(
      coverage, [](const auto& entry) { return entry.second.changed.has_value(); });
  std::string text = fmt::format("{:<30}{:>9}{:>9}{:>13}{:>14}{}\n", "operator", "passed", "failed",
                                 "unsupported", "undetermined", programs ? "  changed" : "");
  for (const auto& [op, entry] : coverage) {
    const Counts& counts = entry.counts;
    text += fmt::format("{:<30}{:>9}{:>9}{:>13}{:>14}", op, counts.passed, counts.failed,
                        counts.unsupported, counts.undetermined);
    if (entry.changed)
      text += fmt::format("{:>8}%", 100 * *entry.changed / std::max<Int>(counts.total(), 1));
    text += '\n';
    text += implementation_lines(entry);
  }
  return text + "\n";
}

std::string not_judged_list(const std::map<std::string, Int>& reasons, std::size_t most_shown) {
  if (reasons.empty()) return "";
  auto rows = most_first(reasons);
  rows.resize(std::min(rows.size(), most_shown));
  std::string text = "not judged:\n";
  for (const auto& [reason, count] : rows) text += fmt::format("{:>8}  {}\n", count, reason);
  if (reasons.size() > most_shown) {
    text += fmt::format("          and {} more reasons, which --json lists\n",
                        reasons.size() - most_shown);
  }
  return text + "\n";
}

std::string aligned(TextTable table, std::size_t most_rows) {
  // A longer cell pushes the rest of its own row aside.
  constexpr std::size_t widest = 44;
  if (table.rows.empty()) return "";
  const std::size_t left_out = table.rows.size() - std::min(table.rows.size(), most_rows);
  table.rows.resize(table.rows.size() - left_out);
  std::vector<std::string>& header = *table.rows.emplace(table.rows.begin());
  for (const Column& column : table.columns)
    header.push_back(column.kind == Column::Kind::prose ? "" : column.title);
  std::vector<std::size_t> widths(table.columns.size());
  for (const std::vector<std::string>& row : table.rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::min(row[i].size(), widest));
  }
  std::string text = table.title + ":\n";
  for (const std::vector<std::string>& row : table.rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      switch (table.columns[i].kind) {
        case Column::Kind::figure: text += fmt::format("  {:>{}}", row[i], widths[i]); break;
        case Column::Kind::word: text += fmt::format("  {:<{}}", row[i], widths[i]); break;
        case Column::Kind::prose:
          text.erase(text.find_last_not_of(' ') + 1);
          if (!row[i].empty()) text += "\n      " + row[i];
          break;
      }
    }
    text += '\n';
  }
  if (left_out > 0) text += fmt::format("  and {} more, which --json lists\n", left_out);
  return text + "\n";
}

std::string comparison_tables(const Comparison& comparison) {
  constexpr std::size_t most_changes = 10;
  std::string text = aligned(accuracy_table(comparison), comparison.accuracy.size());
  for (TextTable& table : change_tables(comparison))
    text += aligned(std::move(table), most_changes);
  return text;
}

bool has_run(const Result& result, std::string_view command) {
  return result.command == command ||
         std::ranges::count(result.runs, command, &Invocation::command) > 0;
}

/// What fails the run comes last, where a terminal leaves it in view.
std::string finding_list(const Result& result) {
  const auto is_brief = [&](const Finding& finding) {
    if (finding.change) return finding.change == Change::both;
    return finding.excused() && !result.strict && has_run(result, "fuzz");
  };
  std::vector<const Finding*> findings = by_urgency(result);
  std::ranges::stable_sort(findings, {}, [&](const Finding* finding) {
    return std::tuple(!is_brief(*finding), result.is_failed_by(*finding),
                      finding->change == Change::regressed, !finding->known());
  });
  std::string headlines;
  std::string details;
  for (const Finding* finding : findings) {
    if (is_brief(*finding)) {
      headlines += headline(*finding) + "\n";
    } else {
      details += render_terminal(*finding) + "\n";
    }
  }
  return headlines.empty() ? details : headlines + "\n" + details;
}

}  // namespace

std::string render_terminal(const Finding& finding) {
  std::string text = headline(finding) + "\n";
  for (const Fact& fact : facts_about(finding)) text += labelled(fact.label, fact.text);
  return printable(text);
}

std::string render_terminal(const Result& result, const std::string& pointers) {
  // Each reason of `verify` names a function, and none may go unnamed.
  const std::size_t reasons = has_run(result, "verify") ? result.not_judged.size() : 25;
  std::string text = coverage_list(result.coverage) + not_judged_list(result.not_judged, reasons);
  text += aligned(cpu_table(result), result.runs.size());
  if (result.comparison) text += comparison_tables(*result.comparison);
  text += finding_list(result);
  for (const std::string& remark : remarks(result)) text += fmt::format("note: {}\n", remark);
  if (const std::optional<Comparison>& sides = result.comparison) {
    for (const std::string& line : summarize(*sides)) text += line + "\n";
    text += fmt::format("base {}: {}\n", describe(sides->base, sides->head),
                        describe(sides->base.counts));
  }
  text += proved_line(result.counts);
  text += fmt::format("{}: {}\n", describe_run(result), describe(result.counts));
  text += fmt::format("findings: {}\n", tally_findings(result));
  return printable(fmt::format("{}{}not judged: {}\n", text, pointers, tally_not_judged(result)));
}

}  // namespace tensorcheck
