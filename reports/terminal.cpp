#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "reports/render.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

/// One labelled row of a finding; further lines of `text` align with its first.
std::string row(std::string_view label, std::string_view text) {
  if (text.empty()) return "";
  if (text.ends_with('\n')) text.remove_suffix(1);
  return fmt::format("  {:<11}{}\n", label, join(split(text, '\n'), "\n             "));
}

std::string describe(const Mismatch& mismatch) {
  return fmt::format("{}[{}] is {}, expected {}, bound {} ({} of {} wrong)", mismatch.tensor,
                     fmt::join(mismatch.index, ", "), mismatch.actual, mismatch.expected,
                     mismatch.bound, mismatch.wrong, mismatch.elements);
}

std::string headline(const Finding& finding) {
  std::string text = fmt::format("{}: {}", name(finding.verdict), join(finding.ops, ", "));
  if (!finding.function.empty()) text += fmt::format(" in @{}", finding.function);
  if (!finding.implementation.empty()) text += fmt::format(" on {}", finding.implementation);
  text += fmt::format(", {} case{}", finding.count, finding.count == 1 ? "" : "s");
  if (finding.flaky()) {
    text += fmt::format(", flaky ({} of {} reruns)", finding.reproduced, finding.reruns);
  }
  if (finding.beyond_specification) text += ", beyond the specification";
  return finding.known() ? fmt::format("known fault {}: {}", finding.known_fault, text) : text;
}

std::vector<std::pair<std::string, Int>> most_first(const std::map<std::string, Int>& counts) {
  std::vector<std::pair<std::string, Int>> rows(counts.begin(), counts.end());
  std::ranges::stable_sort(rows, std::greater(), &std::pair<std::string, Int>::second);
  return rows;
}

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

std::string coverage_table(const std::map<std::string, Coverage>& coverage) {
  if (coverage.empty()) return "";
  const bool programs = coverage.begin()->second.changed.has_value();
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

}  // namespace

std::string render_terminal(const Finding& finding) {
  std::string text = headline(finding) + "\n" + row("case", finding.description);
  if (finding.mismatch) text += row("element", describe(*finding.mismatch));
  text += row("detail", finding.detail);
  text += row("right on", join(finding.passing_implementations, ", "));
  text += row("benchdnn", finding.benchdnn);
  if (!finding.benchdnn.empty() && !finding.benchdnn_exact)
    text += row("", "(the nearest that benchdnn can state)");
  text += row("standalone", finding.standalone_file);
  return printable(text + row("replay", finding.replay));
}

std::string render_terminal(const Result& result) {
  // Each reason of `verify` names a function, and none may go unnamed.
  const std::size_t reasons = result.command == "verify" ? result.not_judged.size() : 25;
  std::string text = coverage_table(result.coverage) + not_judged_list(result.not_judged, reasons);
  // What fails the run comes last, where a terminal leaves it in view.
  Int known = 0;
  for (const Finding& finding : result.findings) {
    if (!finding.known()) continue;
    ++known;
    const bool brief = !result.strict && result.command == "fuzz";
    text += brief ? headline(finding) : render_terminal(finding);
    text += '\n';
  }
  if (known > 0 && !text.ends_with("\n\n")) text += '\n';
  for (const Finding& finding : result.findings) {
    if (!finding.known()) text += render_terminal(finding) + "\n";
  }
  for (const std::string& id : result.stale_faults) {
    text += fmt::format("note: known fault {} no longer reproduces\n", id);
  }
  for (const std::string& note : result.notes) text += fmt::format("note: {}\n", note);
  const Counts& counts = result.counts;
  text += fmt::format(
      "{}{}{}, seed {}, {:.1f} s: {} passed, {} failed, {} unsupported, {} undetermined\n",
      result.subject, result.version.empty() ? "" : " ", result.version, result.seed,
      result.seconds, counts.passed, counts.failed, counts.unsupported, counts.undetermined);
  text += fmt::format("findings: {} new, {} known\n", std::ssize(result.findings) - known, known);
  if (result.exit_status() == ExitStatus::nothing_judged) text += "nothing could be judged\n";
  return printable(text);
}

}  // namespace tensorcheck
