#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "reference/fast/box.h"
#include "reference/fast/contraction.h"
#include "reference/fast/matrix.h"

namespace tensorcheck::fast {

/// Rows of a tile that share their part of the gathered factor: one matrix product.
struct Strip {
  Int first_row = 0;
  Int rows = 0;
  Motion start;  ///< Where the factors begin, for its first row.
};

/// For each row and each column of a tile, a number; their sum is where the element lies.
struct Offsets {
  std::vector<Int> rows;
  std::vector<Int> columns;
};

/// The rows of a tile, out of a tensor.
class RowReader {
 public:
  RowReader(std::span<const float> tensor, Offsets offsets);

  /// Valid until the next call.
  std::span<const float> row(Int row);
  /// Whether each row is one number, repeated.
  bool has_constant_rows() const { return offsets_.columns.front() == offsets_.columns.back(); }
  float first_of(Int row) const { return tensor_[offsets_.rows[row] + offsets_.columns.front()]; }

 private:
  std::span<const float> tensor_;
  Offsets offsets_;
  bool contiguous_;
  std::vector<float> copy_;
};

inline constexpr Int most_block_depth = 256;

/// Both factors of a strip for some of the terms, as row-major matrices. Term k of the block is tap
/// k % taps of channel k / taps.
struct Block {
  const Strip& strip;
  Int first_channel;
  Int first_tap;
  Int taps;
  Int depth;
  Int earlier_terms;  ///< Of each sum, in the blocks before.
  Matrix dense;       ///< [rows, depth]
  Matrix gathered;    ///< [depth, columns], with 0 for padding.
  // The elements of each, unless they lie in the factor itself.
  std::span<float> dense_copy;
  std::span<float> gathered_copy;
  std::span<const std::int32_t> cells;  ///< [taps, columns], with -1 for padding.
};

/// The factors of which each block must have a copy.
struct Copies {
  bool dense = false;
  bool gathered = false;
};

/// A box of a contraction's output, seen as a matrix.
class Tile {
 public:
  /// `contraction` must outlive this.
  Tile(const Contraction& contraction, Box box);

  const Contraction& contraction() const { return *contraction_; }
  const Box& box() const { return box_; }
  const std::vector<Strip>& strips() const { return strips_; }
  Int rows() const { return strips_.back().first_row + strips_.back().rows; }
  Int columns() const { return columns_; }

  /// In a tensor that moves by `strides` along the dimensions of the output.
  Offsets offsets(const std::vector<Int>& strides) const;

  /// Where an element, counted row by row, lies in the output.
  Index index_of(Int element) const;
  /// For each column, how many terms miss the padding.
  std::vector<Int> terms() const;

  /// The im2col: visits every term of every strip once, in blocks that fit the cache.
  void for_each_block(std::span<const float> dense, std::span<const float> gathered,
                      const std::function<void(const Block&)>& visit, Copies copies = {}) const;
  /// Where term `k` of `block` lies in each factor, before the row and the cell are added.
  Motion term_start(const Block& block, Int k) const;

 private:
  std::vector<Int> offsets_along(const std::vector<Int>& dimensions,
                                 const std::vector<Int>& strides) const;
  void find_cells(Int first_tap, Int taps, std::vector<std::int32_t>& cells) const;

  const Contraction* contraction_;
  Box box_;
  std::vector<Strip> strips_;
  Int columns_ = 1;
};

/// Boxes whose tiles have at most so many rows and columns.
std::vector<Box> tile_boxes(const Contraction& contraction, Int rows, Int columns);

}  // namespace tensorcheck::fast
