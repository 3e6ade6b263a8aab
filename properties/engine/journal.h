#pragma once

#include <filesystem>
#include <optional>
#include <set>

#include "properties/engine/campaign.h"

namespace tensorcheck {

struct Checkpoint;

/// How far a run has come.
struct Progress {
  Int reached = 0;          ///< How many of its shard's cases.
  std::set<Int> postponed;  ///< The numbers of those among them that its time did not allow.

  bool operator==(const Progress&) const = default;
};

/// Keeps the checkpoint of a campaign up to date, and takes an earlier one up, as far as the
/// options ask for that. What writes throws InputError, and leaves the last good checkpoint.
class Journal {
 public:
  /// `size` is that of the source.
  Journal(Ledger& ledger, TesterBase& tester, std::optional<Int> size);

  /// Puts the ledger and the tester where the checkpoint has come to, if the run resumes and there
  /// is one. Throws InputError, with the cause, if this run cannot continue it.
  Progress take_up();
  /// Writes a checkpoint if one is due: at the start, for a finding, and every few seconds.
  /// One within a batch is followed by one at its end, since the next batch may be long in coming.
  void update(const Progress& progress, bool ends_batch);
  /// Writes what has come since the last one.
  void close(const Progress& progress);

  /// Whether the directory has a checkpoint of this run.
  bool has_checkpoint() const { return saved_.has_value(); }

 private:
  void require_same_run(const Checkpoint& earlier) const;
  void write(const Progress& progress);

  Ledger& ledger_;
  TesterBase& tester_;
  const CampaignOptions& options_;
  std::filesystem::path file_;
  bool resumes_ = false;
  bool enabled_ = false;

  std::optional<Progress> saved_;
  Int saved_findings_ = 0;
  bool saved_within_batch_ = false;
  Seconds next_due_{0};  ///< In the seconds of the result.
};

}  // namespace tensorcheck
