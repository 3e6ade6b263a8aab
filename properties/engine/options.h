#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "optimized/reading.h"
#include "properties/values/fill.h"
#include "reports/render.h"

namespace tensorcheck {

using Seconds = std::chrono::duration<double>;
using Clock = std::chrono::steady_clock;

/// Which cases a run covers. It ends at whichever limit comes first.
struct Schedule {
  std::optional<Int> cases;  ///< Over all shards.
  std::optional<Seconds> time;
  Int jobs = 1;
  Shard shard;
};

/// For a run that keeps a checkpoint in its directory.
struct Checkpoints {
  bool resume = false;
  /// What must stay the same when it is resumed, beyond the settings of its destination.
  std::map<std::string, std::string> conditions;
};

/// What every campaign is told, be it over kernels or over programs.
struct CampaignOptions {
  std::uint64_t seed = 0;
  Schedule schedule;
  std::vector<std::string> ops;  ///< Empty for all, as are the next two.
  std::vector<DType> dtypes;
  std::vector<ValueFamily> values;
  bool assume_finite = false;
  bool strict = false;
  /// How long one call of the code under test may take before it counts as a hang.
  Seconds timeout{20};
  Seconds shrink_time{10};  ///< For each finding.
  /// Files or directories of known faults.
  std::vector<std::filesystem::path> known_faults;
  Destination destination;
  std::optional<Checkpoints> checkpoints;
  Reading reading;
  std::vector<std::string> near;  ///< Files around whose problems the cases are drawn.
  /// The type that the optimizer is meant to narrow or quantize to.
  std::optional<DType> narrows_to;
  /// The steps that the solver may take on one function, if not the usual number. 0 for no proofs.
  std::optional<Int> proof_limit;
};

}  // namespace tensorcheck
