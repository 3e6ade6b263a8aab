#pragma once

#include <optional>
#include <vector>

#include "reference/fast/programs/vector_kernels.h"

namespace tensorcheck::fast {

/// The outputs of one row and group of a `ProductPlan`.
struct OutputLine {
  Int batch;
  Int row;  ///< In its block.
  Int group;
  const Int* offsets;  ///< See `ProductPlan::find_taps`.
  Int taps;            ///< Those that miss the padding.
};

/// A convolution or a matrix product as rows of outputs, whose columns lie side by side and can
/// share a vector. Output (row, group, column) adds, tap by tap, x[cell, group, k] times
/// w[group, tap, k, column] for each k, and then its bias. That is the naive kernels' order.
struct ProductPlan {
  PackedBounds x;                    ///< Dense: [images, cells, groups, depth].
  PackedBounds w;                    ///< Dense: [batches, groups, taps, depth, columns].
  std::optional<PackedBounds> bias;  ///< [rows, groups, columns], in any shape.
  /// Each column has a channel of its own: x is [images, cells, columns], and `depth` is 1.
  bool depthwise = false;
  /// NaN or an infinity in x may make every output NaN.
  bool spreads_nan = false;

  Int batches = 1;
  Int rows = 1;  ///< In each batch.
  Int groups = 1;
  Int taps = 1;
  Int depth = 1;
  Int columns = 1;
  Int cells = 1;  ///< Of an image.
  /// For each row of an image and each tap, its cell, or -1 in the padding.
  std::vector<Int> tap_cells = {0};

  /// Where the elements of x begin, for each tap of `count` rows; -1 in the padding.
  void find_taps(Int first, Int count, Int* offsets) const;

  Int matrix_of(const OutputLine& line) const { return line.batch * groups + line.group; }
  // Where the factors of one term lie, for a tap that misses the padding.
  Int x_place(const OutputLine& line, Int column, Int tap, Int k) const {
    return line.offsets[tap] + (depthwise ? column : line.group * depth + k);
  }
  Int w_place(const OutputLine& line, Int column, Int tap, Int k) const {
    return ((matrix_of(line) * taps + tap) * depth + k) * columns + column;
  }
};

/// The factors and the bias are `admitted`.
ProductPlan plan_of(const Application& step);
/// The result of `step`, from the outputs of its plan.
PackedBounds product_result(const Application& step, std::shared_ptr<const Planes> outputs);

}  // namespace tensorcheck::fast
