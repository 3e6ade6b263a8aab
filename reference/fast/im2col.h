#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "reference/fast/matrix.h"

namespace tensorcheck::fast {

/// Makes a matrix of the cells of some channels: a row for each channel and tap, and 0 for padding.
class Im2col {
 public:
  /// `cells` is [taps, columns], with -1 for padding, and must outlive this.
  Im2col(std::span<const std::int32_t> cells, Int columns, Int channel_stride);

  /// The matrix where it lies, if it does. `from` is the start of the first channel.
  std::optional<Matrix> in_place(const float* from, Int rows) const;
  void gather(const float* from, std::span<float> to) const;

  /// Columns whose cells are `step` apart. Padding between them is read like a cell and then
  /// cleared.
  struct Run {
    std::int32_t column;
    std::int32_t cell;
    std::int32_t count;
  };
  struct Tap {
    std::vector<Run> runs;
    std::vector<std::int32_t> padding;  ///< Columns.
  };

 private:
  std::span<const std::int32_t> cells_;
  Int columns_;
  Int channel_stride_;
  Int step_;
  std::vector<Tap> taps_;  ///< None where the runs are too short to be worth finding.
};

}  // namespace tensorcheck::fast
