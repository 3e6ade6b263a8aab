// The page is complete without its script, which only filters and copies.

#include <fmt/core.h>

#include <algorithm>

#include "report_page.h"
#include "reports/figures.h"
#include "reports/markup.h"
#include "reports/render.h"
#include "reports/tables.h"
#include "reports/wording.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

/// So many findings that fail the run start unfolded.
constexpr Int most_unfolded = 10;

std::string section(const std::string& title, const std::string& body) {
  return body.empty() ? "" : fmt::format("<section><h2>{}</h2>\n{}</section>\n", title, body);
}

std::string list_of(const std::vector<std::string>& lines, const char* style) {
  std::string items;
  for (const std::string& line : lines) items += "<li>" + escaped(line) + "</li>\n";
  return lines.empty() ? "" : fmt::format("<ul class=\"{}\">{}</ul>\n", style, items);
}

std::string table_of(const TextTable& table) {
  if (table.rows.empty()) return "";
  const auto style = [&](std::size_t column) {
    const Column::Kind kind = table.columns[column].kind;
    return kind == Column::Kind::figure ? "figure" : kind == Column::Kind::word ? "word" : "prose";
  };
  std::string html = "<div class=\"table\"><table><thead><tr>";
  for (std::size_t i = 0; i < table.columns.size(); ++i)
    html += fmt::format("<th class=\"{}\">{}</th>", style(i), table.columns[i].title);
  html += "</tr></thead><tbody>\n";
  for (const std::vector<std::string>& row : table.rows) {
    html += "<tr data-filtered>";
    for (std::size_t i = 0; i < row.size(); ++i)
      html += fmt::format("<td class=\"{}\">{}</td> ", style(i), escaped(row[i]));
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

std::string section(const TextTable& table) { return section(table.title, table_of(table)); }

std::string tile(Int number, const std::string& label) {
  return fmt::format("<div><b>{}</b> {}</div>", number, label);
}

std::string header_of(const Result& result) {
  const ExitStatus status = result.exit_status();
  const Counts& counts = result.counts;
  std::vector<std::string> lines{"findings: " + tally_findings(result),
                                 "not judged: " + tally_not_judged(result)};
  if (const std::optional<Comparison>& sides = result.comparison) {
    for (std::string& line : summarize(*sides)) lines.push_back(std::move(line));
    lines.push_back("base: " + describe(sides->base.counts));
  }
  std::string run = result.command + " " + describe_run(result);
  if (result.runs.size() == 1 && !result.runs[0].cpu.empty())
    run += ", on " + result.runs[0].processor();
  return fmt::format(
      "<header class=\"{}\"><h1>{}</h1>\n<p>tensorcheck {}</p>\n"
      "<div class=\"summary\">{}<div class=\"tiles\">{}{}{}{}</div></div></header>\n",
      status == ExitStatus::clean     ? "good"
      : status == ExitStatus::finding ? "bad"
                                      : "unsure",
      verdict_of(result), escaped(run), list_of(lines, "lines"),
      tile(counts.passed, "passed") +
          (counts.proved > 0 ? tile(counts.proved, "of them proved") : ""),
      tile(counts.failed, "failed"), tile(counts.unsupported, "unsupported"),
      tile(counts.undetermined, "undetermined"));
}

/// One word, for the filter and the style sheet.
std::string key_of(const Finding& finding) {
  return finding.change ? name(*finding.change) : kind_of(finding);
}

std::string filter_of(const Result& result) {
  std::string html = R"(<nav hidden><input id="search" type="search" aria-label="Filter" )"
                     R"(placeholder="Filter by operator, implementation, verdict or any text">)";
  std::vector<std::string> keys;
  for (const Finding* finding : by_urgency(result)) {
    const std::string key = key_of(*finding);
    if (std::ranges::count(keys, key) > 0) continue;
    keys.push_back(key);
    html += fmt::format(R"(<label><input type="checkbox" value="{}" checked> {} {}</label>)", key,
                        kind_of(*finding), std::ranges::count(result.findings, key, key_of));
  }
  return html + "<output></output></nav>\n";
}

std::string card_of(const Finding& finding, bool unfolded) {
  std::vector<std::string> asides{counted(finding.seen.count, "case")};
  if (finding.flaky())
    asides.push_back(
        fmt::format("flaky, {} of {}", finding.shown.reproduced, finding.shown.reruns));
  if (finding.shown.beyond_specification) asides.emplace_back("beyond the specification");
  if (finding.known()) asides.insert(asides.begin(), "known fault " + finding.excuse.known_fault);

  std::vector<Fact> facts = facts_about(finding);
  if (finding.shown.replay.empty() && !finding.shown.case_file.empty())
    facts.push_back({"saved as", finding.shown.case_file});
  std::string rows;
  for (const Fact& fact : facts) {
    rows += fmt::format("<dt>{}</dt> <dd{}>{}</dd>\n", escaped(fact.label),
                        fact.is_command ? " class=\"command\"" : "", escaped(fact.text));
  }
  std::string maps;
  if (finding.seen.first_mismatch)
    maps += error_map_figure(*finding.seen.first_mismatch, "As found");
  if (finding.mismatch)
    maps += error_map_figure(*finding.mismatch, finding.seen.first_mismatch ? "Shrunk" : "Where");
  return fmt::format(
      R"(<details class="finding" data-filtered data-kind="{0}"{1}><summary>)"
      R"(<span class="badge {0}">{2}</span> <b>{3}</b> <span class="culprit">{4}</span> )"
      "<small>{5}</small></summary>\n<div><dl>{6}</dl>{7}</div></details>\n",
      key_of(finding), unfolded ? " open" : "", kind_of(finding), name(finding.verdict),
      escaped(culprit(finding)), escaped(join(asides, " · ")), rows,
      maps.empty() ? "" : "<aside>" + maps + "</aside>");
}

std::string findings_of(const Result& result) {
  std::string html;
  Int position = 0;
  for (const Finding* finding : by_urgency(result))
    html += card_of(*finding, position++ < most_unfolded && result.is_failed_by(*finding));
  return section("Findings", html);
}

std::string comparison_of(const Comparison& comparison) {
  std::string figures;
  for (const Trend trend : {Trend::worse, Trend::better, Trend::same}) {
    for (const auto& [op, accuracy] : comparison.accuracy) {
      if (accuracy.trend == trend && !(accuracy.base.bins.empty() && accuracy.head.bins.empty()))
        figures += accuracy_figure(op, accuracy) + "\n";
    }
  }
  if (!figures.empty()) {
    figures = R"(<p class="legend"><span class="base">base</span> <span class="head">head</span> )"
              R"(The outputs that have an error, by its size. Heights are square roots of shares.)"
              R"(</p><div class="histograms">)" +
              figures + "</div>";
  }
  const TextTable accuracy = accuracy_table(comparison);
  std::string html = section(accuracy.title, figures + table_of(accuracy));
  for (const TextTable& table : change_tables(comparison)) html += section(table);
  return html;
}

TextTable coverage_with_implementations(const Result& result) {
  TextTable table = coverage_table(result);
  const auto has_some = [](const auto& entry) { return !entry.second.implementations.empty(); };
  if (std::ranges::none_of(result.coverage, has_some)) return table;
  table.columns.push_back({"implementations judged", Column::Kind::prose});
  for (std::vector<std::string>& row : table.rows)
    row.push_back(list_counts(result.coverage.at(row[0]).implementations));
  return table;
}

}  // namespace

std::string render_html(const Result& result) {
  const std::string body =
      header_of(result) + section("Input errors", list_of(result.input_errors, "messages")) +
      filter_of(result) + findings_of(result) +
      (result.comparison ? comparison_of(*result.comparison) : "") +
      section(coverage_with_implementations(result)) + section(not_judged_table(result)) +
      section(cpu_table(result)) + section(implementations_by_cpu(result)) +
      section("Notes", list_of(remarks(result), "messages"));
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{} · tensorcheck</title>
<style>
{}</style>
</head>
<body>
{}<script>
{}</script>
</body>
</html>
)",
                     verdict_of(result), report_css, body, report_js);
}

}  // namespace tensorcheck
