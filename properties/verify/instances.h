#pragma once

#include <cstdint>
#include <vector>

#include "ir/program.h"

namespace tensorcheck {

/// `function` for up to `most` choices of its dynamic sizes and size arguments, smallest first. A
/// choice that does not fit its operators is dropped, and so is one that needs more beyond the
/// specification than another. Throws as `Function::import` does, and Unsupported when no choice
/// fits.
std::vector<Graph> draw_instances(const Function& function, const Signature& signature,
                                  std::uint64_t seed, Int most);

/// Further choices, near those that `fit`. Up to `most` have size arguments at the edges of their
/// types, and as many the sizes at which code is likely to change its ways: none, where that is
/// valid, and those around what `other` or `function` states.
std::vector<Graph> edge_instances(const Function& function, const Function& other,
                                  const std::vector<Graph>& fit, Int most);

}  // namespace tensorcheck
