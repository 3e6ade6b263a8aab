// A campaign puts each failure into the first group that can explain it. Going through the findings
// of all shards in the order of their first cases, by the same rules, rebuilds those groups.

#include <algorithm>
#include <set>

#include "reports/merge.h"
#include "reports/wording.h"

namespace tensorcheck {
namespace {

struct FindingOfPart {
  const Finding* finding;
  Int part;
};

std::vector<FindingOfPart> in_order_of_cases(const std::vector<SavedResult>& parts) {
  std::vector<FindingOfPart> all;
  for (Int part = 0; part < std::ssize(parts); ++part) {
    for (const Finding& finding : parts[part].result.findings) all.push_back({&finding, part});
  }
  std::ranges::stable_sort(all, {}, [](const auto& one) { return one.finding->seen.order; });
  return all;
}

void absorb(Finding& group, const Finding& more) {
  if (group.excuse.draft && more.excuse.draft) group.excuse.draft->widen(*more.excuse.draft);
  group.seen.count += more.seen.count;
  for (const auto& [cpu, cases] : more.seen.cpus) group.seen.cpus[cpu] += cases;
}

}  // namespace

std::vector<Finding> merge_findings(const std::vector<SavedResult>& parts, CauseRule rule) {
  std::set<std::string> subjects;
  for (const SavedResult& part : parts) {
    for (const Invocation& run : part.result.runs) subjects.insert(run.subject);
  }
  std::vector<Finding> groups;
  std::map<std::string, CauseIndex> causes_by_subject;
  for (const auto& [stored, part] : in_order_of_cases(parts)) {
    const Result& result = parts[part].result;
    Finding finding = *stored;
    Occurrences& seen = finding.seen;
    if (seen.cpus.empty()) seen.cpus[result.runs[0].processor()] = seen.count;
    const std::string subject =
        seen.subject.empty() ? with_version(result.subject, result.version) : seen.subject;
    if (subjects.size() > 1) seen.subject = subject;

    // What one run has told apart stays apart.
    CauseIndex& causes = causes_by_subject[subject];
    std::optional<Int> group;
    if (!seen.first_features.empty()) {
      Finding as_found = finding;
      as_found.features = seen.first_features;
      group = causes.find(cause_of(as_found, rule), part);
    }
    const Cause cause = cause_of(finding, rule);
    if (!group) group = causes.find(cause, part);
    if (group) {
      absorb(groups[*group], finding);
    } else {
      causes.add(cause, std::ssize(groups), part);
      groups.push_back(std::move(finding));
    }
  }
  return groups;
}

}  // namespace tensorcheck
