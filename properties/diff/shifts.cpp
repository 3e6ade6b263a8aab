#include "properties/diff/shifts.h"

#include <algorithm>

#include "support/text.h"

namespace tensorcheck::diff {

void record_shift(const std::string& op, const Pair<Handling>& handlings,
                  const std::function<Example()>& example, Comparison& comparison) {
  const Handling& base = handlings.base;
  const Handling& head = handlings.head;
  if (base.declined == head.declined &&
      (base.declined || base.how == head.how || base.how.empty() || head.how.empty())) {
    return;
  }
  std::vector<Shift>& shifts = head.declined   ? comparison.support_lost
                               : base.declined ? comparison.support_gained
                                               : comparison.implementation_changes;
  const auto alike = std::ranges::find_if(shifts, [&](const Shift& shift) {
    return shift.op == op && shift.base == base.how && shift.head == head.how;
  });
  if (alike != shifts.end()) {
    ++alike->count;
    return;
  }
  const Example first = example();
  shifts.push_back({op, base.how, head.how, 1, first.line, first.file});
}

std::string on_one_line(const std::string& text) {
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) line.erase(0, line.find_first_not_of(' '));
  std::erase(lines, "");
  return join(lines, "; ");
}

}  // namespace tensorcheck::diff
