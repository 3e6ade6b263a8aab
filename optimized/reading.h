#pragma once

#include <string>

#include "reference/tensor/shape.h"

namespace tensorcheck {

/// How files of problems are read.
struct Reading {
  std::string preamble;          ///< Words that are put before each list of problems.
  Int max_problems = 1'000'000;  ///< In one file, with all that it includes.
};

}  // namespace tensorcheck
