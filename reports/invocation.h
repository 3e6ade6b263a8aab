#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "reports/counts.h"

namespace tensorcheck {

/// The `index`-th of `count` parts: the cases whose number leaves that remainder.
struct Shard {
  Int index = 0;
  Int count = 1;
};

/// One run of tensorcheck. A merged result has several.
struct Invocation {
  std::string command;
  std::string subject;  ///< With its version.
  std::uint64_t seed = 0;
  /// What else decides the cases, by flag: filters, pins, the case limit, digests of given files.
  std::map<std::string, std::string> settings;
  Shard shard;
  std::string host;
  std::string cpu;  ///< The model's name.
  std::string cpu_isa;
  double seconds = 0;
  Counts counts;
  /// How often each was judged. Only a merged result has this, beside its total coverage.
  std::map<std::string, Int> implementations;

  /// The same for all shards of a campaign.
  std::string fingerprint() const;
  /// The model with its instruction set, which a virtual machine may have cut down.
  std::string processor() const;
};

}  // namespace tensorcheck
