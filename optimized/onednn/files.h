#pragma once

#include <memory>
#include <optional>

#include "optimized/problem_files.h"

namespace tensorcheck::onednn {

/// For benchdnn's lines and batch files, for ONEDNN_VERBOSE logs, and for files that mix the two.
std::unique_ptr<ProblemReader> make_reader(const Reading& reading, std::optional<Family> driver);

}  // namespace tensorcheck::onednn
