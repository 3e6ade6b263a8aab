#pragma once

#include <optional>
#include <string>

#include "reference/graph/problem.h"

namespace tensorcheck::onednn {

/// The fields of one line of an ONEDNN_VERBOSE log that state its problem.
struct LoggedCall {
  std::string primitive;
  std::string propagation;
  std::string tensors;
  std::string attributes;
  std::string auxiliary;
  std::string sizes;
  bool before_3 = false;  ///< The log names a release before 3.0.
};

/// Nothing for a primitive that tensorcheck lacks.
std::optional<Family> family_of_primitive(const std::string& primitive);

/// Throws InputError for a malformed call, and Unsupported for one beyond tensorcheck.
Problem problem_of(const LoggedCall& call);

}  // namespace tensorcheck::onednn
