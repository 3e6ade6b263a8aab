#pragma once

#include <string>
#include <vector>

#include "properties/engine/options.h"

namespace tensorcheck {

struct Measurement {
  Seconds time{0};  ///< From the start of the process to its end.
  /// Of the process and its children together, sampled every 5 ms. It is 0 unless it was asked for.
  Int peak_bytes = 0;
};

/// Runs a command, found on the path, without its standard output. Throws InputError unless it
/// exits with 0 or 1.
Measurement measure(const std::vector<std::string>& command, bool with_memory = false);

}  // namespace tensorcheck
