#pragma once

#include <optional>
#include <string>
#include <vector>

#include "optimized/onednn/benchdnn/builder.h"
#include "optimized/onednn/benchdnn/writer.h"
#include "optimized/onednn/log/problem.h"
#include "optimized/onednn/standalone/call.h"

namespace tensorcheck::onednn {

using benchdnn::LineWriter;
using benchdnn::ProblemBuilder;

/// How oneDNN's texts spell one family: benchdnn's driver, the verbose log and a C++ call.
struct PrimitiveKind {
  Family family;
  /// Builds the operator and its tensors from a descriptor and the options.
  void (*read)(ProblemBuilder& in) = nullptr;
  /// Adds the options, and returns the descriptor.
  std::string (*write)(LineWriter& out) = nullptr;

  const char* logged_as = nullptr;  ///< A pattern of its names in logs, beside the family's.
  /// Adds what `read` needs and the log has in another form.
  void (*restate_log)(LogTranslation& log) = restate_types;
  /// Adds what `read` does not take: the layouts of the operands after the first, for one.
  void (*complete_from_log)(const LogTranslation& log, Primitive& problem) = complete_sources;

  /// See `descriptor_statements`.
  Words (*call)(const CallWriter& call) = nullptr;
};

bool has_primitive(Family family);
/// Throws Unsupported unless it has one.
const PrimitiveKind& primitive_of(Family family);
/// The family that has a primitive, and so a driver in benchdnn, of this name.
std::optional<Family> family_of_driver(const std::string& driver);

// One for each file.
std::vector<PrimitiveKind> product_primitives();
std::vector<PrimitiveKind> elementwise_primitives();
std::vector<PrimitiveKind> reduction_primitives();
std::vector<PrimitiveKind> normalization_primitives();
std::vector<PrimitiveKind> movement_primitives();

}  // namespace tensorcheck::onednn
