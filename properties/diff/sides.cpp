#include "properties/diff/sides.h"

#include <algorithm>
#include <functional>
#include <set>

namespace tensorcheck::diff {

void count_case(const Pair<Standing>& standings, const std::vector<std::string>& ops,
                Result& result) {
  result.comparison->base.counts.add(standings.base.status);
  result.comparison->head.counts.add(standings.head.status);
  const bool only_head = standings.head.status == Status::passed && !standings.base.judged();
  const Standing& standing = only_head ? standings.base : standings.head;
  result.counts.add(standing.status);
  for (const std::string& op : std::set(ops.begin(), ops.end()))
    result.coverage[op].counts.add(standing.status);
  if (!standing.judged()) ++result.not_judged[standing.reason + (only_head ? " (base)" : "")];
}

void add_detail(Finding& finding, const std::string& line) {
  if (!finding.detail.empty()) finding.detail += '\n';
  finding.detail += line;
}

void explain_other_side(Finding& finding, Status status) {
  if (status == Status::passed) return;
  add_detail(finding, status == Status::unsupported ? "the base declines this case"
                                                    : "the result of the base cannot be judged");
}

void put_in_order(Result& result) {
  std::ranges::stable_sort(result.findings, {}, &Finding::change);
  Comparison& comparison = *result.comparison;
  for (std::vector<Shift>* const shifts :
       {&comparison.support_lost, &comparison.support_gained, &comparison.implementation_changes}) {
    std::ranges::stable_sort(*shifts, std::greater(), &Shift::count);
  }
}

}  // namespace tensorcheck::diff
