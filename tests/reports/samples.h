#pragma once

#include <string>

#include "reports/render.h"

namespace tensorcheck {

/// What would end a string, an element, a cell or a fence, and bytes that are no text.
inline const std::string hostile =
    "</dd></script><img src=x onerror=\"document.title='ran'\"> ]]> & `|\n```\n@team "
    "\x01\xFF\xEF\xBF\xBE é";

/// The last three of 35 columns are wrong.
inline Finding tail_finding(const std::string& op) {
  std::vector<bool> wrong(140);
  for (std::size_t i = 0; i < wrong.size(); ++i) wrong[i] = i % 35 >= 32;
  return {
      .ops = {op},
      .implementation = "jit:avx2",
      .mismatch = Mismatch{"dst", {0, 32}, "1", "0", "exact", 12, 140, map_errors({4, 35}, wrong)},
      .shown = {.description = op + " inference",
                .case_file = op + ".json",
                .replay = "tensorcheck check " + op + ".json",
                .threads = 1}};
}

/// A comparison with `text` wherever users' text can stand. One finding in three is a regression.
inline Result sample_diff(const std::string& text, Int findings) {
  Result result{.command = "diff", .subject = text, .counts = {90, 10, 4, 1}};
  for (Int i = 0; i < findings; ++i) {
    Finding& finding = result.findings.emplace_back(tail_finding(i % 2 == 0 ? "conv" : "pool"));
    finding.change = static_cast<Change>(i % 3);
    finding.implementation = finding.detail = finding.shown.replay = finding.mismatch->tensor =
        text;
    finding.reproducer = {text, text, false};
  }
  result.coverage[text] = {result.counts, {{text, 100}}};
  result.not_judged[text] = 4;
  result.notes = {text};
  Comparison& sides = result.comparison.emplace(Comparison{.timed = 5, .minimum_effect = 0.1});
  sides.base = sides.head = {text, text, text, result.counts};
  sides.support_lost = {{text, text, text, 2, text, text}};
  sides.speed_changes = {{text, text, text, text, text, 1e-3, 2e-3}};
  AccuracyChange& accuracy =
      sides.accuracy[text] = {.outputs = 8, .changed = 2, .trend = Trend::worse};
  accuracy.base.add(0.01);
  accuracy.head.add(0.5);
  return result;
}

}  // namespace tensorcheck
