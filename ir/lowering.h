#pragma once

// What every dialect needs to turn its operations into nodes of a graph. No MLIR header is needed.

#include <string_view>
#include <vector>

#include "ir/attributes.h"
#include "ir/program.h"

namespace tensorcheck {

class Importer;

using Results = std::vector<ValueId>;

/// One operation while it is lowered. Errors thrown here have no place yet.
struct OperationSite {
  mlir::Operation* op;
  std::string_view name;  ///< With its dialect: "tosa.add".
  GraphBuilder& builder;
  Importer& importer;  ///< For regions and buffers; see ir/importer.h.
  std::vector<ValueId> operands;
  std::vector<DeclaredType> results;

  DType dtype(std::size_t operand = 0) const { return builder.dtype(operands[operand]); }
  Shape shape(std::size_t operand = 0) const { return builder.shape(operands[operand]); }
  DType result_type() const { return results[0].dtype; }

  /// Throws InputError if the attribute is missing.
  Int integer(std::string_view attribute) const;
  /// False if the attribute is missing.
  bool flag(std::string_view attribute) const;
  /// A list that is given as the constant `operand`, if the operation has that many, or else as an
  /// attribute. Throws Unsupported for an operand that is not constant.
  std::vector<Int> list(std::string_view attribute, std::optional<std::size_t> operand = {},
                        std::optional<Int> length = {}) const;

  void require_rank(std::size_t operand, Int expected) const;
  /// Throws InputError unless there are `least` to `most` operands and `result_count` results.
  void require_counts(std::size_t least, std::size_t most, std::size_t result_count = 1) const;
};

/// The neutral operators keep channels second.
ValueId channels_first(GraphBuilder& builder, ValueId value);
ValueId channels_last(GraphBuilder& builder, ValueId value);

}  // namespace tensorcheck
