#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/result.h"
#include "support/json.h"

namespace tensorcheck {

inline constexpr int checkpoint_format = 1;
/// A condition that the checkpoints of releases before 0.4.0 lack.
inline constexpr const char* optimizer_digest = "the digest of the optimizer";
inline constexpr const char* checkpoint_extension = ".checkpoint";

/// What a campaign needs to go on where it was.
struct Checkpoint {
  std::string release;  ///< Of the tensorcheck that wrote it.
  /// What must stay the same beyond the settings of its run.
  std::map<std::string, std::string> conditions;
  Int reached = 0;             ///< How many of its shard's cases it has come to.
  std::vector<Int> postponed;  ///< The numbers of those among them that its time did not allow.
  Json state;                  ///< What the campaign knows beyond its result.
  Result result;               ///< With one run.
};

/// Throws InputError, naming the file.
Checkpoint read_checkpoint(const std::filesystem::path& file);
/// Replaces the file in one step, once the new one is on the disk. Throws InputError.
void write_checkpoint(const std::filesystem::path& file, const Checkpoint& checkpoint);

std::optional<std::filesystem::path> newest_checkpoint_in(const std::filesystem::path& directory);
/// Its result so far, with an input error that keeps it from passing for a complete one.
Result partial_result(const std::filesystem::path& file);

}  // namespace tensorcheck
