#pragma once

// The command lines and batch files of benchdnn, oneDNN's own test driver.

#include <optional>
#include <string>
#include <vector>

#include "optimized/onednn/entry.h"
#include "properties/engine/options.h"

namespace tensorcheck::benchdnn {

using onednn::Entry;

/// Reads every problem, going on after a bad one. `driver` holds until the text names another;
/// without it, the name of the file or of its directory may tell. A file that expands past the
/// limit gives one error and nothing else. Each --match that selects nothing is named in
/// `idle_filters`.
std::vector<Entry> read(const std::string& text, const std::string& file,
                        std::optional<Family> driver, const Reading& reading = {},
                        std::vector<std::string>* idle_filters = nullptr);

struct Line {
  std::string arguments;  ///< For benchdnn 3.x; empty when it has nothing like the problem.
  /// Some of its drivers take no strides or no layout for the result, and all derive the trailing
  /// padding from the sizes. Values and per-channel scales are always its own.
  bool exact = false;
};

/// `implementation` may be empty, for the first.
Line line_for(const Problem& problem, const std::string& implementation);

}  // namespace tensorcheck::benchdnn
