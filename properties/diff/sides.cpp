#include "properties/diff/sides.h"

#include <algorithm>
#include <functional>

namespace tensorcheck::diff {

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
