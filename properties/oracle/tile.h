#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "properties/oracle/box.h"
#include "properties/oracle/contraction.h"
#include "support/prefetch.h"

namespace tensorcheck::oracle {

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

 private:
  std::span<const float> tensor_;
  Offsets offsets_;
  bool contiguous_;
  std::vector<float> copy_;
};

/// A row-major matrix whose rows may lie apart.
struct Matrix {
  const float* data;
  Int rows;
  Int columns;
  Int stride = columns;

  const float* row(Int i) const { return data + i * stride; }
  /// For a loop that is at row `i`. Rows without gaps are in the cache, or the CPU foresees them.
  void prefetch_after(Int i) const {
    constexpr Int ahead = 8;
    if (stride != columns && i + ahead < rows)
      prefetch(std::span(row(i + ahead), columns), 0, columns);
  }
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
  Matrix dense;                         ///< [rows, depth]
  std::span<float> dense_copy;          ///< Its elements, unless it lies in the factor itself.
  std::span<float> gathered;            ///< [depth, columns], with 0 for padding.
  std::span<const std::int32_t> cells;  ///< [taps, columns], with -1 for padding.

  Int columns() const { return std::ssize(gathered) / depth; }
  Matrix gathered_matrix() const { return {gathered.data(), depth, columns()}; }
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

  /// The im2col: visits every term of every strip once, in blocks that fit the cache. Returns how
  /// many terms of each column miss the padding. With `edits_dense`, each block has its
  /// `dense_copy`.
  std::vector<Int> for_each_block(std::span<const float> dense, std::span<const float> gathered,
                                  const std::function<void(const Block&)>& visit,
                                  bool edits_dense = false) const;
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

}  // namespace tensorcheck::oracle
