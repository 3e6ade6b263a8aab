#include "reports/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/wording.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

using enum Column::Kind;

/// Never rounded to none or all, which would say something else.
std::string percent(Int part, Int whole) {
  if (part == 0) return "0%";
  if (part >= whole) return "100%";
  const double share = 100 * static_cast<double>(part) / static_cast<double>(whole);
  return share < 0.1 ? "<0.1%" : share > 99.9 ? ">99.9%" : fmt::format("{:.1f}%", share);
}

std::string duration(double seconds) {
  if (seconds >= 0.9995) return fmt::format("{:.3g} s", seconds);
  return seconds >= 0.9995e-3 ? fmt::format("{:.3g} ms", seconds * 1e3)
                              : fmt::format("{:.3g} us", seconds * 1e6);
}

std::string from_to(const std::string& base, const std::string& head) {
  return base == head ? base : base + " -> " + head;
}

std::string share_of_bound(double error) {
  // Earlier releases stored the edge of the last bin for all that lies beyond it.
  const bool is_capped = error == ErrorDistribution::upper_edge(ErrorDistribution::last_bin);
  return is_capped ? "off the scale" : fmt::format("{:.2g}", error);
}

std::string error_change(double base, double head) {
  return from_to(share_of_bound(base), share_of_bound(head));
}

std::string example(const std::string& text, const std::string& file) {
  return file.empty() ? text : fmt::format("{} ({})", text, file);
}

void add_counts(std::vector<std::string>& row, const Counts& counts) {
  for (const Int count : {counts.passed, counts.failed, counts.unsupported, counts.undetermined})
    row.push_back(std::to_string(count));
}

TextTable shift_table(std::string title, std::vector<Shift> shifts) {
  TextTable table{
      std::move(title),
      {{"operator", word}, {"cases"}, {"base", word}, {"head", word}, {"example", prose}}};
  std::ranges::stable_sort(shifts, std::greater(), &Shift::count);
  for (const Shift& shift : shifts) {
    table.rows.push_back({shift.op, std::to_string(shift.count), shift.base, shift.head,
                          example(shift.example, shift.case_file)});
  }
  return table;
}

TextTable speed_table(std::vector<SpeedChange> changes) {
  TextTable table{"Speed",
                  {{"operator", word},
                   {"change"},
                   {"base"},
                   {"head"},
                   {"implementation", word},
                   {"case", prose}}};
  const auto slowdown = [](const SpeedChange& change) {
    const double ratio = change.head_seconds / change.base_seconds;
    return std::isnan(ratio) ? 1 : ratio;
  };
  std::ranges::stable_sort(changes, std::greater(), &SpeedChange::weight);
  for (const SpeedChange& change : changes) {
    const double ratio = slowdown(change);
    table.rows.push_back(
        {change.op,
         fmt::format("{:.2f}x {}", std::max(ratio, 1 / ratio), ratio > 1 ? "slower" : "faster"),
         duration(change.base_seconds), duration(change.head_seconds),
         from_to(change.base_implementation, change.head_implementation),
         example(change.example, change.case_file)});
  }
  return table;
}

std::map<std::string, std::vector<const Invocation*>> runs_by_cpu(const Result& result) {
  std::map<std::string, std::vector<const Invocation*>> runs;
  for (const Invocation& run : result.runs) runs[run.processor()].push_back(&run);
  return runs;
}

}  // namespace

std::string list_counts(const std::map<std::string, Int>& counts) {
  std::vector<std::string> items;
  for (const auto& [item, count] : most_first(counts))
    items.push_back(fmt::format("{} {}", item, count));
  return join(items, ", ");
}

std::string label_of(const Invocation& run) {
  return run.shard.count > 1 ? fmt::format("shard {}/{}", run.shard.index, run.shard.count)
                             : fmt::format("{} with seed {}", run.command, run.seed);
}

TextTable accuracy_table(const Comparison& comparison) {
  TextTable table{"Accuracy, as error over bound",
                  {{"operator", word},
                   {"trend"},
                   {"median"},
                   {"99th percentile"},
                   {"worst"},
                   {"changed bitwise"}}};
  for (const Trend trend : {Trend::worse, Trend::better, Trend::same}) {
    for (const auto& [op, accuracy] : comparison.accuracy) {
      if (accuracy.trend != trend) continue;
      const ErrorDistribution& base = accuracy.base;
      const ErrorDistribution& head = accuracy.head;
      table.rows.push_back({op, name(trend), error_change(base.quantile(0.5), head.quantile(0.5)),
                            error_change(base.quantile(0.99), head.quantile(0.99)),
                            error_change(base.worst, head.worst),
                            percent(accuracy.changed, accuracy.outputs)});
    }
  }
  return table;
}

std::vector<TextTable> change_tables(const Comparison& comparison) {
  return {speed_table(comparison.speed_changes),
          shift_table("Support lost", comparison.support_lost),
          shift_table("Support gained", comparison.support_gained),
          shift_table("Changes of implementation", comparison.implementation_changes)};
}

TextTable coverage_table(const Result& result) {
  TextTable table{"Coverage",
                  {{"operator", word}, {"passed"}, {"failed"}, {"unsupported"}, {"undetermined"}}};
  const bool programs = std::ranges::any_of(
      result.coverage, [](const auto& entry) { return entry.second.changed.has_value(); });
  if (programs) table.columns.push_back({"changed"});
  for (const auto& [op, coverage] : result.coverage) {
    std::vector<std::string>& row = table.rows.emplace_back(1, op);
    add_counts(row, coverage.counts);
    if (programs)
      row.push_back(coverage.changed ? percent(*coverage.changed, coverage.counts.total()) : "");
  }
  return table;
}

TextTable not_judged_table(const Result& result) {
  TextTable table{"Not judged", {{"cases"}, {"reason", word}}};
  for (const auto& [reason, count] : most_first(result.not_judged))
    table.rows.push_back({std::to_string(count), reason});
  return table;
}

TextTable cpu_table(const Result& result) {
  TextTable table{"Processors",
                  {{"processor", word},
                   {"passed"},
                   {"failed"},
                   {"unsupported"},
                   {"undetermined"},
                   {"findings"},
                   {"runs", prose}}};
  if (result.runs.size() < 2) return table;
  for (const auto& [cpu, runs] : runs_by_cpu(result)) {
    Counts counts;
    std::vector<std::string> labels;
    for (const Invocation* run : runs) {
      counts += run->counts;
      labels.push_back(label_of(*run) + (run->host.empty() ? "" : " on " + run->host));
    }
    std::vector<std::string>& row = table.rows.emplace_back(1, cpu);
    add_counts(row, counts);
    Int findings = 0;
    for (const Finding& finding : result.findings)
      findings += finding.seen.cpus.contains(cpu) ? 1 : 0;
    row.push_back(std::to_string(findings));
    row.push_back(join(labels, ", "));
  }
  return table;
}

TextTable implementations_by_cpu(const Result& result) {
  TextTable table{"Implementations by processor",
                  {{"processor", word}, {"implementations", prose}}};
  const auto grouped = runs_by_cpu(result);
  if (grouped.size() < 2) return table;
  for (const auto& [cpu, runs] : grouped) {
    std::map<std::string, Int> judged;
    for (const Invocation* run : runs) {
      for (const auto& [implementation, count] : run->implementations)
        judged[implementation] += count;
    }
    if (!judged.empty()) table.rows.push_back({cpu, list_counts(judged)});
  }
  return table;
}

}  // namespace tensorcheck
