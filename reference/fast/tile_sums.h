#pragma once

#include <functional>
#include <span>
#include <vector>

#include "reference/bounds/sum.h"
#include "reference/fast/product.h"
#include "reference/fast/tile.h"

namespace tensorcheck::fast {

/// For each element of a tile, a sum and a distance from it within which rounding allows all sums.
///
/// The reference allows K terms an error of gamma(K) M, where M is the sum of their magnitudes.
/// Here they are summed in f32, at most d at a time, and those sums in f64. That takes half the
/// time of f64, and errs by at most gamma(d) M. Whatever M is, it leaves gamma(K - d) M, and a
/// correct kernel needs so little of that that a sample of the terms, or the sum itself, mostly
/// serves for M. The errors of f64, below 2^-28 K u M, are within `magnitude_discount`.
///
/// An element counts as the number that it holds, which is one of those that it may be seen as.
class TileSums {
 public:
  /// `product` must outlive this.
  TileSums(const Product& product, Box box);

  const Product& product() const { return *product_; }
  const Tile& tile() const { return tile_; }

  /// Without the bias; row-major over the tile.
  const std::vector<double>& values() const { return values_; }
  /// Sets those distances for one row. They hold for the sums as they meet `bias`, which may be
  /// where an accumulator starts.
  void allowed_errors(Int row, const float* bias, std::span<double> errors) const;
  /// One whose total allows no more than that of the reference for this element.
  Sum inner_sum(Int element) const;

  /// Whether `measure` has nothing to add.
  bool measured() const;
  /// Takes M from all terms, and adds what a math mode or a narrow accumulator allows. Each takes
  /// once or twice as long again as the sums did.
  void measure();

 private:
  void for_each_block(const std::function<void(const Block&, Int first_element)>& visit) const;

  const Product* product_;
  Tile tile_;
  Int sampled_terms_;
  std::vector<double> values_;
  std::vector<double> magnitudes_;       ///< Of some of the terms. Empty where all sums are exact.
  std::vector<double> spare_roundings_;  ///< K - d, for each column.
  // Empty unless they matter and are measured.
  std::vector<double> radii_;
  std::vector<double> counts_;  ///< Of the terms that are not zero.
};

/// The boxes in which `product` is best computed.
std::vector<Box> gemm_boxes(const Product& product);

}  // namespace tensorcheck::fast
