#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "optimized/backend.h"
#include "optimized/ggml/library.h"

namespace tensorcheck::ggml {

class BlockWriter;

/// One of ggml's formats of quantized weights [N, K], with each member of its blocks as an input of
/// a formula.
struct BlockFormat {
  std::string name;  ///< As `ggml_type_name` has it.
  Type type;
  Int block;           ///< So many weights.
  std::string inputs;  ///< The first are the quants, w.
  /// The weights that they stand for, but for an input m, which is added to each of a block.
  std::string weights;
  void (*write)(BlockWriter& block);

  bool has_offsets() const { return type == Type::q4_1 || type == Type::q5_1; }
  /// The blocks as ggml stores them. `members` follows `inputs`.
  std::vector<std::byte> packed(std::span<const Buffer> members) const;
};

const std::vector<BlockFormat>& block_formats();

}  // namespace tensorcheck::ggml
