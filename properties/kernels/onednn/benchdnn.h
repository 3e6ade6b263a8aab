#pragma once

// The command lines and batch files of benchdnn, oneDNN's own test driver.

#include <optional>
#include <string>
#include <vector>

#include "reference/vocabulary/problem.h"

namespace tensorcheck::benchdnn {

/// One problem of a file, or why there is none.
struct Entry {
  std::string place;  ///< "file:line:column".
  std::optional<Problem> problem;
  std::string implementation;  ///< From --impl.
  std::string unsupported;     ///< Valid, but beyond tensorcheck.
  std::string error;           ///< Malformed or past a limit.
};

/// Reads every problem, going on after a bad one. `driver` holds until the text names another; it
/// may be absent.
std::vector<Entry> read(const std::string& text, const std::string& file,
                        std::optional<Family> driver);

struct Line {
  std::string arguments;  ///< For benchdnn 3.x; empty when it has nothing like the problem.
  /// Some of its drivers take no strides or no layout for the result, and all derive the trailing
  /// padding from the sizes. Values and per-channel scales are always its own.
  bool exact = false;
};

/// `implementation` may be empty, for the first.
Line line_for(const Problem& problem, const std::string& implementation);

}  // namespace tensorcheck::benchdnn
