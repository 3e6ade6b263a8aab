#include "reports/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/clues.h"
#include "reports/this_run.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

std::string describe(const Mismatch& mismatch) {
  return fmt::format("{}[{}] is {}, expected {}, bound {} ({} of {} wrong)", mismatch.tensor,
                     fmt::join(mismatch.index, ", "), mismatch.actual, mismatch.expected,
                     mismatch.bound, mismatch.wrong, mismatch.elements);
}

/// The stretches of a dimension that hold wrong elements.
std::string stretches(Int size, const std::vector<Int>& profile) {
  constexpr std::size_t most_shown = 4;
  if (std::ranges::count(profile, 0) == 0) return "*";
  const Int cells = std::ssize(profile);
  std::vector<std::string> found;
  for (Int begin = 0, end = 0; begin < cells; begin = end + 1) {
    for (end = begin; end < cells && profile[end] > 0;) ++end;
    if (end == begin) continue;
    const Int first = (begin * size + cells - 1) / cells;
    const Int last = (end * size + cells - 1) / cells - 1;
    found.push_back(first == last ? std::to_string(first) : fmt::format("{}..{}", first, last));
  }
  if (found.size() > most_shown) found = {found[0], found[1], "...", found.back()};
  return join(found, " ");
}

std::string place_of_errors(const Finding& finding) {
  const std::optional<Mismatch>& shown =
      finding.seen.first_mismatch ? finding.seen.first_mismatch : finding.mismatch;
  // A single element of the shrunk case has been named already.
  if (!shown || (!finding.seen.first_mismatch && shown->wrong < 2)) return "";
  const std::string place = describe(shown->map);
  if (place.empty()) return "";
  return "only in " + place + (finding.seen.first_mismatch ? ", before shrinking" : "");
}

Int count_of(const Result& result, std::string_view kind) {
  return std::ranges::count(result.findings, kind, kind_of);
}

Int cases_in(const std::vector<Shift>& shifts) {
  Int cases = 0;
  for (const Shift& shift : shifts) cases += shift.count;
  return cases;
}

std::string summarize_accuracy(const Comparison& comparison) {
  std::vector<std::string> parts;
  for (const Trend trend : {Trend::worse, Trend::better}) {
    std::vector<std::string> ops;
    for (const auto& [op, accuracy] : comparison.accuracy) {
      if (accuracy.trend == trend) ops.push_back(op);
    }
    if (!ops.empty()) parts.push_back(name(trend) + " for " + join(ops, ", "));
  }
  if (comparison.accuracy.empty()) return "accuracy: not compared";
  return "accuracy: " + (parts.empty() ? "no change" : join(parts, "; "));
}

std::string summarize_speed(const Comparison& comparison) {
  if (comparison.timed == 0) return "speed: not compared";
  const std::vector<SpeedChange>& changes = comparison.speed_changes;
  const Int slower = std::ranges::count_if(
      changes, [](const SpeedChange& one) { return one.head_seconds > one.base_seconds; });
  return fmt::format("speed: {} beyond {:g}% and the noise, in {}",
                     changes.empty() ? "no change"
                                     : fmt::format("{} slower and {} faster", slower,
                                                   std::ssize(changes) - slower),
                     100 * comparison.minimum_effect, counted(comparison.timed, "timed case"));
}

}  // namespace

std::string with_version(const std::string& subject, const std::string& version) {
  return version.empty() ? subject : subject + " " + version;
}

std::string counted(Int count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe(const Counts& counts) {
  return fmt::format("{} passed, {} failed, {} unsupported, {} undetermined", counts.passed,
                     counts.failed, counts.unsupported, counts.undetermined);
}

std::string proved_line(const Counts& counts) {
  if (counts.proved == 0) return "";
  // Scripts find the summary by the word "passed", so this line lacks it.
  return fmt::format("proved: {} of {}\n", counts.proved, counted(counts.total(), "case"));
}

std::string describe(const ComparedSubject& side, const ComparedSubject& other) {
  const std::string text = with_version(side.subject, side.version);
  const bool ambiguous =
      text == with_version(other.subject, other.version) && side.argument != other.argument;
  return ambiguous ? fmt::format("{} ({})", text, side.argument) : text;
}

std::string verdict_of(const Result& result) {
  const ExitStatus status = result.exit_status();
  if (status == ExitStatus::nothing_judged) {
    return result.counts.passed + result.counts.failed == 0 ? "Nothing could be judged"
                                                            : "Too little could be judged";
  }
  if (status == ExitStatus::bad_input)
    return "Incomplete: " + counted(std::ssize(result.input_errors), "input error");
  if (status == ExitStatus::clean) {
    if (was_interrupted(result)) return "Interrupted, with nothing new so far";
    if (!result.comparison) return result.findings.empty() ? "No finding" : "No new finding";
    return "No regression";
  }
  Int failing = 0;
  bool all_regressed = true;
  bool all_new = !result.strict;
  for (const Finding& finding : result.findings) {
    if (!result.is_failed_by(finding)) continue;
    ++failing;
    all_regressed = all_regressed && finding.change;
    all_new = all_new && !finding.known();
  }
  return counted(failing, all_regressed ? "regression" : all_new ? "new finding" : "finding");
}

std::string tally_not_judged(const Result& result) {
  const Int total = result.counts.total();
  const Int left = result.counts.unsupported + result.counts.undetermined;
  std::string text = fmt::format("{} of {}", left, counted(total, "case"));
  if (total > 0) {
    // Rounded up, so that no share reads better than it is.
    const double tenths = std::ceil(1000 * static_cast<double>(left) / static_cast<double>(total));
    text += fmt::format(" ({:g}%)", tenths / 10);
  }
  if (left == total) return text + "; nothing could be judged";
  if (result.judged_too_little())
    text += fmt::format("; --require-judged {:g}% is not met", 100 * result.required_share);
  return text;
}

std::string describe_run(const Result& result) {
  std::string subject = with_version(result.subject, result.version);
  if (result.comparison && result.command == "diff") {
    const Comparison& sides = *result.comparison;
    subject = describe(sides.head, sides.base) + " against " + describe(sides.base, sides.head);
  }
  std::set<std::uint64_t> seeds{result.seed};
  for (const Invocation& run : result.runs) seeds.insert(run.seed);
  std::string text = fmt::format(
      "{}, {}, {:.1f} s", subject,
      seeds.size() == 1 ? fmt::format("seed {}", result.seed) : counted(std::ssize(seeds), "seed"),
      result.seconds);
  if (result.runs.size() > 1) text += " in " + counted(std::ssize(result.runs), "run");
  return text;
}

std::string tally_findings(const Result& result) {
  const Int fresh = count_of(result, "new");
  const Int known = count_of(result, "known");
  std::string plain = fmt::format("{} new, {} known", fresh, known);
  const auto is_labelled = [](const Finding& finding) { return finding.excuse.only_labelled; };
  if (const Int labelled = std::ranges::count_if(result.findings, is_labelled))
    plain += fmt::format(" ({} not excused)", labelled);
  if (!result.comparison) return plain;
  const Int excused = std::ranges::count_if(result.findings, [](const Finding& finding) {
    return finding.known() && finding.change == Change::regressed;
  });
  return fmt::format(
      "{} regressed{}, {} fixed, {} failing in both{}", count_of(result, "regressed"),
      excused > 0 ? fmt::format(" ({} known)", excused) : "", count_of(result, "fixed"),
      count_of(result, "failing in both"), fresh + known > 0 ? ", " + plain : "");
}

std::vector<std::string> summarize(const Comparison& comparison) {
  const Int lost = cases_in(comparison.support_lost);
  const Int gained = cases_in(comparison.support_gained);
  const Int moved = cases_in(comparison.implementation_changes);
  return {lost + gained + moved == 0
              ? "support: no change"
              : fmt::format("support: {} lost, {} gained, {} on another implementation",
                            counted(lost, "case"), gained, moved),
          summarize_accuracy(comparison), summarize_speed(comparison)};
}

std::vector<std::string> remarks(const Result& result) {
  std::vector<std::string> lines;
  lines.reserve(result.stale_faults.size() + result.notes.size());
  for (const std::string& id : result.stale_faults)
    lines.push_back(fmt::format("known fault {} no longer reproduces", id));
  lines.insert(lines.end(), result.notes.begin(), result.notes.end());
  return lines;
}

std::string kind_of(const Finding& finding) {
  if (!finding.change) return finding.known() ? "known" : "new";
  return finding.change == Change::both ? "failing in both" : name(*finding.change);
}

std::string culprit(const Finding& finding) {
  std::string text = finding.shown.title.empty() ? join(finding.ops, ", ") : finding.shown.title;
  if (!finding.function.empty()) text += fmt::format(" in @{}", finding.function);
  if (!finding.implementation.empty()) text += fmt::format(" on {}", finding.implementation);
  if (!finding.seen.subject.empty()) text += fmt::format(" of {}", finding.seen.subject);
  return text;
}

std::string headline(const Finding& finding) {
  std::string text = fmt::format("{}: {}, {}", name(finding.verdict), culprit(finding),
                                 counted(finding.seen.count, "case"));
  if (finding.flaky())
    text +=
        fmt::format(", flaky ({} of {} reruns)", finding.shown.reproduced, finding.shown.reruns);
  if (finding.shown.beyond_specification) text += ", beyond the specification";
  if (finding.known()) text = fmt::format("known fault {}: {}", finding.excuse.known_fault, text);
  return finding.change ? kind_of(finding) + ": " + text : text;
}

std::string describe(const ErrorMap& map) {
  std::vector<std::string> parts;
  parts.reserve(map.profiles.size());
  for (std::size_t d = 0; d < map.profiles.size(); ++d)
    parts.push_back(stretches(map.shape[d], map.profiles[d]));
  if (std::ranges::count(parts, "*") == std::ssize(parts)) return "";
  return fmt::format("[{}] of {}", join(parts, ", "), fmt::join(map.shape, "x"));
}

std::vector<Fact> facts_about(const Finding& finding) {
  std::vector<std::string> cpus;
  for (const auto& [cpu, cases] : most_first(finding.seen.cpus))
    cpus.push_back(fmt::format("{}: {}", cpu, counted(cases, "case")));
  constexpr const char* why_not_excused =
      "it ships with tensorcheck, which excuses nothing in problems of your own";
  const std::optional<SizeDependence>& sizes = finding.shown.size_dependence;
  const Reproducer& own = finding.reproducer;
  const bool inexact = !own.command.empty() && !own.exact;
  std::vector<Fact> facts{{"case", finding.shown.description},
                          {"element", finding.mismatch ? describe(*finding.mismatch) : ""},
                          {"error", finding.mismatch ? error_in_ulps(*finding.mismatch) : ""},
                          {"inputs", finding.mismatch ? describe(finding.mismatch->inputs) : ""},
                          {"detail", finding.detail},
                          {"sizes", sizes ? describe(*sizes) : ""},
                          {"known", finding.excuse.only_labelled ? why_not_excused : ""},
                          {"wrong", place_of_errors(finding)},
                          {"right on", join(finding.shown.passing_implementations, ", ")},
                          {"seen on", join(cpus, "\n")},
                          {"from", finding.seen.origin},
                          {own.tool, own.command, true},
                          {"", inexact ? "(the nearest that " + own.tool + " can state)" : ""},
                          {"standalone", own.standalone_file},
                          {"replay", finding.shown.replay, true}};
  std::erase_if(facts, [](const Fact& fact) { return fact.text.empty(); });
  for (Fact& fact : facts) {
    if (fact.text.ends_with('\n')) fact.text.pop_back();
  }
  return facts;
}

std::string labelled(const std::string& label, const std::string& text) {
  return fmt::format("  {:<10} {}\n", label, join(split(text, '\n'), "\n             "));
}

std::vector<const Finding*> by_urgency(const Result& result) {
  std::vector<const Finding*> findings;
  findings.reserve(result.findings.size());
  for (const Finding& finding : result.findings) findings.push_back(&finding);
  std::ranges::stable_sort(findings, {}, [&](const Finding* finding) {
    return std::tuple(!result.is_failed_by(*finding), finding->change.value_or(Change::both),
                      finding->known());
  });
  return findings;
}

std::vector<std::pair<std::string, Int>> most_first(const std::map<std::string, Int>& counts) {
  std::vector<std::pair<std::string, Int>> rows(counts.begin(), counts.end());
  std::ranges::stable_sort(rows, std::greater(), &std::pair<std::string, Int>::second);
  return rows;
}

}  // namespace tensorcheck
