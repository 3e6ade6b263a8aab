#include "reports/shards.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/tables.h"
#include "reports/wording.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

/// The shards at hand of one campaign.
struct ShardSet {
  Invocation first;
  std::set<Int> indices;

  bool takes(const Invocation& run) const {
    return run.shard.count == first.shard.count && run.fingerprint() == first.fingerprint();
  }
  bool complete() const { return std::ssize(indices) == first.shard.count; }
};

/// The complete ones first, and then the largest.
std::vector<ShardSet> shard_sets(const std::vector<Invocation>& runs) {
  std::vector<ShardSet> sets;
  for (const Invocation& run : runs) {
    if (run.shard.count == 1) continue;
    auto set = std::ranges::find_if(sets, [&](const ShardSet& one) { return one.takes(run); });
    if (set == sets.end()) set = sets.insert(set, {run});
    set->indices.insert(run.shard.index);
  }
  std::ranges::stable_sort(sets, std::greater(), [](const ShardSet& set) {
    return std::pair(set.complete(), set.indices.size());
  });
  return sets;
}

/// Why `run` does not belong with these sets, or "".
std::string why_foreign(const Invocation& run, const std::vector<ShardSet>& sets) {
  const auto own = std::ranges::find_if(
      sets, [&](const ShardSet& set) { return set.first.fingerprint() == run.fingerprint(); });
  if (own == sets.end()) return "";
  if (!own->takes(run)) return differences(run, own->first);
  return own == sets.begin() || own->complete() ? "" : differences(run, sets[0].first);
}

std::string sides_of(const Comparison& comparison) {
  return with_version(comparison.head.subject, comparison.head.version) + " against " +
         with_version(comparison.base.subject, comparison.base.version);
}

/// A whole run may well be repeated, on another machine say, so only its copy is a double.
std::string identity_of(const Invocation& run) {
  std::string text = fmt::format("{} {}/{}", run.fingerprint(), run.shard.index, run.shard.count);
  if (run.shard.count == 1)
    text += fmt::format(" {} {} {} {}", run.host, run.cpu, run.seconds, describe(run.counts));
  return text;
}

class Admission {
 public:
  explicit Admission(const std::vector<SavedResult>& parts) {
    std::vector<Invocation> runs;
    for (const SavedResult& part : parts)
      runs.insert(runs.end(), part.result.runs.begin(), part.result.runs.end());
    sets_ = shard_sets(runs);
  }

  /// Empty if it is admitted.
  std::string refusal_of(const SavedResult& part) {
    for (const Invocation& run : part.result.runs) {
      if (const std::string reason = why_foreign(run, sets_); !reason.empty())
        return fmt::format("{} is foreign: {}", label_of(run), reason);
      if (const auto twin = files_.find(identity_of(run)); twin != files_.end())
        return fmt::format("{} is doubled: {} has it too", label_of(run), twin->second);
    }
    if (part.result.comparison) {
      const std::string sides = sides_of(*part.result.comparison);
      if (sides_.empty()) sides_ = sides;
      if (sides != sides_)
        return fmt::format("it is foreign: it compares {}, not {}", sides, sides_);
    }
    for (const Invocation& run : part.result.runs) files_[identity_of(run)] = part.file;
    return "";
  }

 private:
  std::vector<ShardSet> sets_;
  std::map<std::string, std::string> files_;  ///< By the identity of a run.
  std::string sides_;
};

}  // namespace

std::string differences(const Invocation& run, const Invocation& usual) {
  std::map<std::string, std::pair<std::string, std::string>> values{
      {"command", {run.command, usual.command}},
      {"subject", {run.subject, usual.subject}},
      {"seed", {std::to_string(run.seed), std::to_string(usual.seed)}},
      {"number of shards", {std::to_string(run.shard.count), std::to_string(usual.shard.count)}}};
  for (const auto& [flag, value] : run.settings) values[flag].first = value;
  for (const auto& [flag, value] : usual.settings) values[flag].second = value;
  std::vector<std::string> found;
  const auto shown = [](const std::string& value) { return value.empty() ? "unset" : value; };
  for (const auto& [what, pair] : values) {
    if (pair.first != pair.second)
      found.push_back(fmt::format("{} is {}, not {}", what, shown(pair.first), shown(pair.second)));
  }
  return join(found, "; ");
}

std::vector<std::string> remove_misfits(std::vector<SavedResult>& parts) {
  // A merged result cannot be taken apart again, so it wins over a copy of one of its runs.
  std::ranges::stable_sort(parts, std::greater(),
                           [](const SavedResult& part) { return part.result.runs.size(); });
  Admission admission(parts);
  std::vector<SavedResult> kept;
  std::vector<std::string> messages;
  for (SavedResult& part : parts) {
    if (const std::string refusal = admission.refusal_of(part); !refusal.empty()) {
      messages.push_back(fmt::format("{}: {}; the file is left out", part.file, refusal));
    } else {
      kept.push_back(std::move(part));
    }
  }
  parts = std::move(kept);
  return messages;
}

std::vector<std::string> missing_shards(const std::vector<Invocation>& runs) {
  std::vector<std::string> messages;
  for (ShardSet& set : shard_sets(runs)) {
    if (set.complete()) continue;
    const Invocation& run = set.first;
    const Int count = run.shard.count;
    const bool one = count - std::ssize(set.indices) == 1;
    set.indices.insert(count);
    std::vector<std::string> gaps;
    Int next = 0;
    for (const Int index : set.indices) {
      if (index - next > 3) {
        gaps.push_back(fmt::format("{}/{} to {}/{}", next, count, index - 1, count));
      } else {
        for (; next < index; ++next) gaps.push_back(fmt::format("{}/{}", next, count));
      }
      next = index + 1;
    }
    messages.push_back(fmt::format("{} {} {} missing from {} of {} with seed {}",
                                   one ? "shard" : "shards", join(gaps, ", "), one ? "is" : "are",
                                   run.command, run.subject, run.seed));
  }
  return messages;
}

}  // namespace tensorcheck
