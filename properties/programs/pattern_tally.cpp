#include "properties/programs/pattern_tally.h"

#include <fmt/core.h>

#include <algorithm>

#include "properties/programs/features.h"

namespace tensorcheck::programs {

void PatternTally::count(const Program& program, const Trial& trial) {
  if (program.pattern == nullptr) return;
  OfPass& tally = passes[name(program.pattern->pass)];
  ++tally.drawn;
  tally.missed += std::ranges::any_of(features_of(program), is_near_miss) ? 1 : 0;
  tally.changed += trial.changed && !trial.stopped ? 1 : 0;
  for (const auto& [rule, times] : trial.fired) fired[std::string(rule)] += times;
}

std::vector<std::string> PatternTally::notes(const DrawnDialect& dialect, bool builtin) const {
  std::vector<std::string> lines;
  for (const PassKind pass : every<PassKind>()) {
    const auto pattern = std::ranges::find(dialect.patterns, pass, &Pattern::pass);
    if (pattern == dialect.patterns.end() || !passes.contains(name(pass))) continue;
    const OfPass& tally = passes.at(name(pass));
    lines.push_back(fmt::format("drawn for {}: {} programs, {} of them near misses; {} changed{}",
                                name(pass), tally.drawn, tally.missed, tally.changed,
                                pattern->assumes_finite ? "; judged on finite values" : ""));
  }
  if (!builtin) return lines;
  for (const RuleInfo& rule : all_rules(dialect.name)) {
    if (passes.contains(name(rule.pass)) && !fired.contains(std::string(rule.name)))
      lines.push_back(fmt::format("the rule {} never fired", rule.name));
  }
  return lines;
}

}  // namespace tensorcheck::programs
