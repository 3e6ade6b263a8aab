#pragma once

#include <vector>

#include "properties/oracle/gemm.h"
#include "properties/oracle/product.h"
#include "properties/oracle/tile.h"
#include "reference/bounds/sum.h"

namespace tensorcheck::oracle {

/// What the reference's `Sum` would hold for each element of a tile, from matrix products.
class TileSums {
 public:
  /// `product` must outlive this. Only the test of the errors taken together needs the squares.
  TileSums(const Product& product, Box box, bool with_squares, const Gemm& gemm);

  const Product& product() const { return *product_; }
  const Tile& tile() const { return tile_; }

  // Over the regular terms, without the bias; row-major over the tile.
  const std::vector<double>& values() const { return values_; }
  const std::vector<double>& magnitudes() const { return magnitudes_; }
  const std::vector<double>& squares() const { return squares_; }  ///< Empty unless asked for.
  /// For each column, those that miss the padding.
  const std::vector<Int>& terms() const { return terms_; }
  /// For each element, its terms with an irregular factor; empty when there are none.
  const std::vector<Int>& irregular_terms() const { return irregular_terms_; }

  /// What may be written for these elements of the tile, as a tensor of one row.
  BoundTensor bounds_of(const Call& call, std::span<const Int> elements) const;
  /// What may be written in the tile's box.
  Piece piece(const Call& call) const;

 private:
  Sum sum_at(Int i, const Bound* bias) const;
  void add_irregular_terms(const Block& block);
  void add_irregular_term(const Block& block, Int row, Int k, Int column);
  void add_regular_terms(const Block& block, const Gemm& gemm);

  const Product* product_;
  Tile tile_;
  std::vector<double> values_;
  std::vector<double> magnitudes_;
  std::vector<double> squares_;
  std::vector<Int> terms_;
  std::vector<Int> irregular_terms_;
  std::vector<Sum> irregular_sums_;
};

/// The boxes in which `product` is best computed.
std::vector<Box> gemm_boxes(const Product& product);

}  // namespace tensorcheck::oracle
