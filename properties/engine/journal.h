#pragma once

#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>

#include "properties/engine/options.h"

namespace tensorcheck {

struct Checkpoint;

/// How far a run has come.
struct Progress {
  Int reached = 0;          ///< How many of its shard's cases.
  std::set<Int> postponed;  ///< The numbers of those among them that its time did not allow.

  bool operator==(const Progress&) const = default;
};

/// Keeps the checkpoint of a campaign up to date, and takes an earlier one up.
class Journal {
 public:
  /// What a campaign knows beyond its result. `restore` runs once the result is back, and throws
  /// InputError.
  struct State {
    std::function<nlohmann::ordered_json()> save;
    std::function<void(const nlohmann::ordered_json&)> restore;
  };

  /// With `resume`, reads the checkpoint of `command` in the directory, if there is one. Throws
  /// InputError.
  Journal(const std::string& command, Destination destination, bool resume);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  // Before the run.

  /// A checkpoint is taken up only if it has the same value.
  void depend_on(const std::string& condition, const std::string& value);
  void keep(State state) { state_ = std::move(state); }
  /// By the runs that this one continues.
  Seconds time_spent() const { return time_spent_; }

  // For the run. Those that write throw InputError, and leave the last good checkpoint.

  /// Puts the earlier result in the place of `result`, unless there is none. Throws InputError,
  /// with the cause, if this run cannot continue it.
  Progress take_up(Result& result, const Schedule& schedule);
  /// Writes a checkpoint if one is due: at the start, for a finding, and every few seconds.
  /// One within a batch is followed by one at its end, since the next batch may be long in coming.
  void update(const Result& result, const Progress& progress, bool ends_batch);
  /// Writes what has come since the last one.
  void close(const Result& result, const Progress& progress);

  /// Whether the directory has a checkpoint of this run.
  bool has_checkpoint() const { return saved_.has_value(); }

 private:
  void require_same_run(const Result& result) const;
  void write(const Result& result, const Progress& progress);

  Destination destination_;
  std::filesystem::path file_;
  bool resume_;
  bool enabled_;
  std::map<std::string, std::string> conditions_;
  State state_;
  std::unique_ptr<Checkpoint> earlier_;
  Seconds time_spent_{0};

  std::optional<Progress> saved_;
  Int saved_findings_ = 0;
  bool saved_within_batch_ = false;
  Seconds next_due_{0};  ///< In the seconds of the result.
};

/// Runs `write`, and makes its InputError one of the result's. So a full disk costs the files of a
/// finding, but not the finding. Returns whether it succeeded.
bool try_writing(Result& result, const std::function<void()>& write);

}  // namespace tensorcheck
