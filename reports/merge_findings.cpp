// A campaign puts each failure into the first group that can explain it. Going through the findings
// of all shards in the order of their first cases, by the same rules, rebuilds those groups.

#include <algorithm>
#include <set>

#include "reports/merge.h"
#include "reports/wording.h"

namespace tensorcheck {
namespace {

struct Entry {
  Finding finding;
  std::string subject;
  std::size_t part = 0;
};

bool has_all(const std::vector<std::string>& features, const std::vector<std::string>& wanted) {
  return std::ranges::all_of(wanted, [&](const std::string& feature) {
    return std::ranges::count(features, feature) > 0;
  });
}

bool has_same_program_cause(const Finding& failure, const Finding& group) {
  const auto is_tosa = [](const Finding& finding) {
    return !finding.features.empty() && !finding.ops.empty() && finding.ops[0].starts_with("tosa.");
  };
  if (failure.verdict != group.verdict) return false;
  if (!is_tosa(failure) || !is_tosa(group))
    return failure.ops == group.ops && failure.implementation == group.implementation;
  const auto operators = [](const Finding& one) {
    return std::set(one.ops.begin(), one.ops.end());
  };
  return has_all(failure.features, group.features) ||
         (operators(failure) == operators(group) && has_all(group.features, failure.features));
}

bool belongs_to(const Finding& failure, const Finding& group,
                const SameKernelCause& same_kernel_cause) {
  if (failure.change != group.change || failure.known_fault != group.known_fault ||
      failure.excused() != group.excused())
    return false;
  // Each function of a given program is a finding of its own.
  if (!failure.function.empty() || !group.function.empty()) {
    const auto place = [](const Finding& one) {
      return one.description.substr(0, one.description.find('\n'));
    };
    return failure.function == group.function && failure.verdict == group.verdict &&
           place(failure) == place(group);
  }
  if (failure.excused()) return true;
  if (failure.threads || group.threads) return same_kernel_cause(failure, group);
  return has_same_program_cause(failure, group);
}

std::vector<Entry> entries_of(const std::vector<SavedResult>& parts) {
  std::vector<Entry> entries;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const Result& result = parts[part].result;
    for (Finding finding : result.findings) {
      if (finding.cpus.empty()) finding.cpus[result.runs[0].processor()] = finding.count;
      std::string subject =
          finding.subject.empty() ? with_version(result.subject, result.version) : finding.subject;
      entries.push_back({std::move(finding), std::move(subject), part});
    }
  }
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return entry.finding.order; });
  return entries;
}

}  // namespace

std::vector<Finding> merge_findings(const std::vector<SavedResult>& parts,
                                    const SameKernelCause& same_kernel_cause) {
  std::vector<Entry> groups;
  for (Entry& entry : entries_of(parts)) {
    const auto group_of = [&](const Finding& failure) {
      return std::ranges::find_if(groups, [&](const Entry& group) {
        // What one run has told apart stays apart.
        return group.part != entry.part && group.subject == entry.subject &&
               belongs_to(failure, group.finding, same_kernel_cause);
      });
    };
    auto group = groups.end();
    if (!entry.finding.first_features.empty()) {
      Finding as_found = entry.finding;
      as_found.features = as_found.first_features;
      group = group_of(as_found);
    }
    if (group == groups.end()) group = group_of(entry.finding);
    if (group == groups.end()) {
      groups.push_back(std::move(entry));
      continue;
    }
    if (group->finding.draft && entry.finding.draft)
      group->finding.draft->widen(*entry.finding.draft);
    group->finding.count += entry.finding.count;
    for (const auto& [cpu, cases] : entry.finding.cpus) group->finding.cpus[cpu] += cases;
  }

  std::set<std::string> subjects;
  for (const SavedResult& part : parts) {
    for (const Invocation& run : part.result.runs) subjects.insert(run.subject);
  }
  std::vector<Finding> findings;
  for (Entry& group : groups) {
    if (subjects.size() > 1) group.finding.subject = group.subject;
    findings.push_back(std::move(group.finding));
  }
  return findings;
}

}  // namespace tensorcheck
