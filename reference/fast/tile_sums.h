#pragma once

#include <vector>

#include "reference/bounds/sum.h"
#include "reference/fast/product.h"
#include "reference/fast/tile.h"

namespace tensorcheck::fast {

/// What the reference's `Sum` would hold for each element of a tile, from matrix products.
///
/// The sums of magnitudes and of squares would double the work, and they only size a bound. Most
/// outputs lie far inside it, which a sample of the terms shows, so they are measured on demand.
class TileSums {
 public:
  /// `product` must outlive this. Only the test of the errors taken together needs the
  /// squares.
  TileSums(const Product& product, Box box, bool with_squares);

  const Product& product() const { return *product_; }
  const Tile& tile() const { return tile_; }
  bool with_squares() const { return with_squares_; }

  // Over the regular terms, without the bias; row-major over the tile.
  const std::vector<double>& values() const { return values_; }
  /// Sets the sums of magnitudes and of squares of one row. Until `measure`, they are too low.
  void least_scales(Int row, std::span<double> magnitudes, std::span<double> squares) const;
  /// For each column, those that miss the padding.
  const std::vector<Int>& terms() const { return terms_; }
  /// For each element, its terms with an irregular factor; empty when there are none.
  const std::vector<Int>& irregular_terms() const { return irregular_terms_; }

  bool measured() const { return !magnitudes_.empty(); }
  void measure();
  /// Whether `measure` takes less time than the bounds of so many elements would without it.
  bool are_many(Int elements) const { return elements * 32 > std::ssize(values_); }

  /// What may be written for these elements of the tile, as a tensor of one row. They must ascend,
  /// unless all are `measured`.
  BoundTensor bounds_of(const Call& call, std::span<const Int> elements);
  /// What may be written in the tile's box.
  Piece piece(const Call& call);

 private:
  void for_each_regular_block(const std::function<void(const Block&)>& visit) const;
  std::vector<SumScale> scales_of(std::span<const Int> elements);
  Sum sum_at(Int i, SumScale scale, const Bound* bias) const;
  void add_irregular_terms(const Block& block);
  void add_irregular_term(const Block& block, Int row, Int k, Int column);

  const Product* product_;
  Tile tile_;
  bool with_squares_;
  std::vector<double> values_;
  std::vector<float> sampled_squares_;
  std::vector<double> magnitudes_;
  std::vector<double> squares_;
  std::vector<Int> terms_;
  std::vector<Int> irregular_terms_;
  std::vector<Sum> irregular_sums_;
};

/// The boxes in which `product` is best computed.
std::vector<Box> gemm_boxes(const Product& product);

}  // namespace tensorcheck::fast
