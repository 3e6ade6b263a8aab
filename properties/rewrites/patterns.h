#pragma once

#include <string_view>
#include <vector>

#include "folding/optimize.h"
#include "properties/rewrites/function_writer.h"

namespace tensorcheck::rewrites {

/// Draws programs that one pass matches, or just misses.
struct Pattern {
  PassKind pass;
  void (*draw)(FunctionWriter&);
  /// The pass promises nothing for NaN, infinities and overflow.
  bool assumes_finite = true;
};

/// Those of a dialect as `--dialect` names it, in an order in which their passes can run. Throws
/// InputError for a dialect that has none.
std::vector<Pattern> patterns_of(std::string_view dialect);
std::vector<std::string_view> dialects_with_patterns();

std::vector<Pattern> tf_patterns();
std::vector<Pattern> tfl_patterns();
std::vector<Pattern> stablehlo_patterns();
std::vector<Pattern> paddle_patterns();

}  // namespace tensorcheck::rewrites
