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

/// The arguments for benchdnn 3.x, or "" when it cannot state the problem. It draws its own values,
/// so per-channel scales are its own too, and it derives the trailing padding from the sizes.
/// `implementation` may be empty, for the first.
std::string line_for(const Problem& problem, const std::string& implementation);

}  // namespace tensorcheck::benchdnn
