#include "reports/merge.h"

#include <algorithm>
#include <set>

#include "reports/tables.h"
#include "reports/this_run.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

void add(std::map<std::string, Int>& sums, const std::map<std::string, Int>& more) {
  for (const auto& [key, count] : more) sums[key] += count;
}

void add(Coverage& sum, const Coverage& more) {
  sum.counts += more.counts;
  add(sum.implementations, more.implementations);
  if (more.changed) sum.changed = sum.changed.value_or(0) + *more.changed;
}

void add(std::vector<Shift>& sums, const std::vector<Shift>& more) {
  const auto key = [](const Shift& shift) { return std::tie(shift.op, shift.base, shift.head); };
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> positions;
  for (std::size_t i = 0; i < sums.size(); ++i) positions.emplace(key(sums[i]), i);
  for (const Shift& shift : more) {
    if (const auto [alike, is_new] = positions.emplace(key(shift), sums.size()); is_new) {
      sums.push_back(shift);
    } else {
      sums[alike->second].count += shift.count;
    }
  }
  std::ranges::stable_sort(sums, std::greater(), &Shift::count);
}

void add(AccuracyChange& sum, const AccuracyChange& more) {
  sum.base += more.base;
  sum.head += more.head;
  sum.outputs += more.outputs;
  sum.changed += more.changed;
  // A gain on one machine must not hide a loss on another.
  if (sum.trend != Trend::worse && more.trend != Trend::same) sum.trend = more.trend;
}

void add(Comparison& sum, const Comparison& more) {
  sum.base.counts += more.base.counts;
  sum.head.counts += more.head.counts;
  add(sum.support_lost, more.support_lost);
  add(sum.support_gained, more.support_gained);
  add(sum.implementation_changes, more.implementation_changes);
  for (const auto& [op, accuracy] : more.accuracy) add(sum.accuracy[op], accuracy);
  sum.timed += more.timed;
  sum.minimum_effect = std::max(sum.minimum_effect, more.minimum_effect);
  sum.speed_changes.insert(sum.speed_changes.end(), more.speed_changes.begin(),
                           more.speed_changes.end());
}

/// Appends those of `more` that `list` lacks.
void add_new(std::vector<std::string>& list, const std::vector<std::string>& more) {
  const std::set<std::string> present(list.begin(), list.end());
  std::ranges::copy_if(more, std::back_inserter(list),
                       [&](const std::string& item) { return !present.contains(item); });
}

void add(Result& sum, const Result& more) {
  sum.seconds += more.seconds;
  sum.counts += more.counts;
  sum.required_share = std::max(sum.required_share, more.required_share);
  for (const auto& [op, coverage] : more.coverage) add(sum.coverage[op], coverage);
  add(sum.not_judged, more.not_judged);
  add_new(sum.stale_faults, more.stale_faults);
  add_new(sum.input_errors, more.input_errors);
  if (sum.comparison && more.comparison) add(*sum.comparison, *more.comparison);
  if (!sum.comparison) sum.comparison = more.comparison;
  sum.runs.insert(sum.runs.end(), more.runs.begin(), more.runs.end());
  if (more.runs.size() > 1) return;
  for (const auto& [op, coverage] : more.coverage)
    add(sum.runs.back().implementations, coverage.implementations);
}

/// The value that all parts have, if they agree.
std::optional<std::string> shared(const std::vector<SavedResult>& parts,
                                  std::string Result::* member) {
  const std::string& first = parts[0].result.*member;
  const auto agrees = [&](const SavedResult& part) { return part.result.*member == first; };
  return std::ranges::all_of(parts, agrees) ? std::optional(first) : std::nullopt;
}

/// A note that only some of the parts have says whose it is.
std::vector<std::string> notes_of(const std::vector<SavedResult>& parts) {
  std::map<std::string, std::set<const Result*>> owners;
  for (const SavedResult& part : parts) {
    for (const std::string& note : part.result.notes) owners[note].insert(&part.result);
  }
  std::vector<std::string> notes;
  for (const auto& [file, result] : parts) {
    std::vector<std::string> own = result.notes;
    for (std::string& note : own) {
      if (owners[note].size() < parts.size() && result.runs.size() == 1)
        note.insert(0, label_of(result.runs[0]) + ": ");
    }
    add_new(notes, own);
  }
  return notes;
}

/// A known fault still fails the whole if it has failed a part.
bool is_strict(const std::vector<SavedResult>& parts) {
  const auto strict = [](const SavedResult& part) { return part.result.strict; };
  return std::ranges::all_of(parts, strict) || std::ranges::any_of(parts, [&](const auto& part) {
           return strict(part) && std::ranges::any_of(part.result.findings, &Finding::known);
         });
}

Result sum_of(const std::vector<SavedResult>& parts, CauseRule rule) {
  Result sum{.command = shared(parts, &Result::command).value_or("report"),
             .cpu_isa = shared(parts, &Result::cpu_isa).value_or(""),
             .seed = parts[0].result.seed,
             .strict = is_strict(parts),
             .findings = merge_findings(parts, rule),
             .notes = notes_of(parts)};
  for (const SavedResult& part : parts) add(sum, part.result);
  if (shared(parts, &Result::subject) && shared(parts, &Result::version)) {
    sum.subject = parts[0].result.subject;
    sum.version = parts[0].result.version;
  } else {
    std::vector<std::string> subjects;
    for (const Invocation& run : sum.runs) add_new(subjects, {run.subject});
    sum.subject = join(subjects, ", ");
  }
  // What one machine could not reproduce, another may have.
  std::erase_if(sum.stale_faults, [&](const std::string& id) {
    return std::ranges::any_of(
        sum.findings, [&](const Finding& finding) { return finding.excuse.known_fault == id; });
  });
  return sum;
}

}  // namespace

Result merge(std::vector<SavedResult> parts, CauseRule rule) {
  for (auto& [file, result] : parts) {
    if (result.runs.empty()) result.runs.push_back(result.as_run());
    if (result.runs.size() == 1 && result.runs[0].shard.count > 1 && was_interrupted(result))
      add_new(result.input_errors, {label_of(result.runs[0]) + " was interrupted before its end"});
    // The shards that an earlier merge missed may be here now.
    for (const std::string& message : missing_shards(result.runs))
      std::erase(result.input_errors, message);
  }
  const std::vector<std::string> refusals = remove_misfits(parts);
  if (parts.empty()) throw InputError(join(refusals, "\n"));
  std::ranges::stable_sort(parts, {}, [](const SavedResult& part) {
    const Invocation& run = part.result.runs[0];
    return std::tie(run.command, run.subject, run.seed, run.settings, run.shard.index, run.host);
  });
  Result merged = parts.size() == 1 ? std::move(parts[0].result) : sum_of(parts, rule);
  add_new(merged.input_errors, refusals);
  add_new(merged.input_errors, missing_shards(merged.runs));
  return merged;
}

}  // namespace tensorcheck
