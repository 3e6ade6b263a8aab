#pragma once

// The command lines and batch files of benchdnn, oneDNN's own test driver.

#include <optional>
#include <string>
#include <vector>

#include "optimized/problem_files.h"
#include "optimized/registry.h"

namespace tensorcheck::benchdnn {

/// Reads every problem, going on after a bad one. `driver` holds until the text names another;
/// without it, the name of the file or of its directory may tell. A file that expands past the
/// limit gives one error and nothing else. Each --match that selects nothing is named in
/// `idle_filters`.
std::vector<ProblemEntry> read(const std::string& text, const std::string& file,
                               std::optional<Family> driver, const Reading& reading = {},
                               std::vector<std::string>* idle_filters = nullptr);

/// The arguments for benchdnn 3.x. Not all are exact: some of its drivers take no strides or no
/// layout for the result, and all derive the trailing padding from the sizes. Values and
/// per-channel scales are always its own.
ProblemLine line_for(const Primitive& problem, const std::string& implementation);

}  // namespace tensorcheck::benchdnn
