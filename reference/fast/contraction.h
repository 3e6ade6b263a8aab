#pragma once

// Every pass of a convolution, an inner product or a matrix product, in one form.

#include <optional>
#include <vector>

#include "reference/graph/kernel_graph.h"

namespace tensorcheck::fast {

/// How the two factors move along one dimension of the output.
struct Motion {
  Int dense = 0;
  Int gathered = 0;
};

/// A spatial dimension of the output, along which it meets one of the taps.
struct Slide {
  WindowAxis axis;
  Int taps = 1;
  Int cells = 1;   ///< The size of the gathered factor along it.
  Int stride = 1;  ///< Between those cells.
  /// The cell is the window that reaches a position, and not the position that a window reaches.
  bool inverse = false;
  /// The output has the kernel's taps, and the sum runs over the positions.
  bool over_positions = false;

  /// None in the padding, or between two strides.
  std::optional<Int> cell(Int output, Int tap) const;
};

/// output[batch, row, column] = the sum over channels and taps of
///   dense[batch, row, channel, tap] * gathered[batch, the row's group, channel, cell(column, tap)]
/// The dimensions before `row` or after it are batches where the dense factor moves, and columns
/// where it does not.
struct Contraction {
  Int output = 0;  ///< Its position among the arguments.
  /// Which of the first two operands is the dense factor. Where there is no other, that is all
  /// ones.
  Int dense = 0;
  Shape shape;  ///< Of the output.

  Int row = 0;
  Int group_rows = 1;
  Motion group;  ///< From one group of rows to the next.
  /// One for each dimension of the output but for the last ones, which have a slide.
  std::vector<Motion> motions;
  std::vector<Slide> slides;
  Int channels = 1;
  Motion channel;
  Int taps = 1;  ///< They lie together in the dense factor.

  Int terms() const { return channels * taps; }
  /// Where the terms of the first channel lie for one element of the output, without the padding.
  std::vector<Motion> taps_at(const Index& index) const;
  /// The dimensions other than `row`.
  std::vector<Int> batch_dimensions() const;
  std::vector<Int> column_dimensions() const;
};

/// Of the head of the chain to `output`, if that is a product of buffers.
std::optional<Contraction> contraction_of(const KernelGraph& graph, Int output);

}  // namespace tensorcheck::fast
