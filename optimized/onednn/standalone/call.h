#pragma once

#include <string>
#include <vector>

#include "reference/graph/problem.h"

namespace tensorcheck::onednn {

/// C++ statements that define the primitive descriptor `pd`, from `cpu`, `attr` and a memory
/// descriptor NAME_md for each argument.
std::vector<std::string> descriptor_statements(const Problem& problem, int major_version);

// C++ expressions.
std::string dims_text(const Shape& shape);
std::string float_text(double value);
std::string floats_text(const std::vector<double>& values);

}  // namespace tensorcheck::onednn
