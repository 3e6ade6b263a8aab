#pragma once

#include "tests/mutants/detection.h"
#include "tests/mutants/folds/folds.h"

namespace tensorcheck::mutants {

/// The optimizer that has this fold with its mistake, or with "sound" all folds without.
std::string folder_command(std::string_view fold);

/// Draws and compares the programs of `fuzz --optimizer`, up to the first that fails.
std::optional<Detection> hunt(const Fold& fold, Filter filter, std::uint64_t seed);

}  // namespace tensorcheck::mutants
