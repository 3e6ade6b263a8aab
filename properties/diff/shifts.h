#pragma once

#include <functional>
#include <string>

#include "properties/diff/sides.h"

namespace tensorcheck::diff {

/// A case, on one line and as a file.
struct Example {
  std::string line;
  std::string file;
};

/// How one side took a case.
struct Handling {
  bool declined = false;
  std::string how;  ///< The implementation or the reason. Empty when it is not known.
};

/// Counts a case as support lost or gained, or as a change of implementation, if it is one. Only
/// the first of a kind is asked for its `example`.
void record_shift(const std::string& op, const Pair<Handling>& handlings,
                  const std::function<Example()>& example, Comparison& comparison);

/// `text` with "; " between its lines.
std::string on_one_line(const std::string& text);

}  // namespace tensorcheck::diff
