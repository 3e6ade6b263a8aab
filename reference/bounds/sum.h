#pragma once

#include <span>
#include <vector>

#include "reference/bounds/arithmetic.h"

namespace tensorcheck {

/// The largest power of two that divides a finite `number`.
double grid_of(double number);

/// A tensor prepared as one side of many sums of products. It must outlive this.
class Factor {
 public:
  explicit Factor(const BoundTensor& tensor);

  /// No element is NaN, infinite or unpredictable.
  bool finite() const { return finite_; }

 private:
  friend class Sum;
  const BoundTensor* tensor_;
  std::vector<double> values_;
  std::vector<double> radii_;  ///< Empty when every element is definite.
  bool finite_ = true;
  double grid_ = infinity;  ///< The largest power of two that divides every value.
};

/// A sum whose terms may be added in any order and grouping, with or without fused products.
///
/// With n terms its error is at most gamma(n) times the sum of their magnitudes (Higham, section
/// 3.1). It is zero when the terms share a grid so coarse that every partial sum is representable,
/// which is what the exact value family arranges.
class Sum {
 public:
  explicit Sum(const Arithmetic& arithmetic) : arithmetic_(&arithmetic) {}

  /// Adds a[i] * b[j].
  void add(const Factor& a, Int i, const Factor& b, Int j) {
    if (!a.finite_ || !b.finite_ || arithmetic_->is_integer()) {
      add_with_care(a, i, b, j);
      return;
    }
    const double x = a.values_[i];
    const double y = b.values_[j];
    add_number(x * y, a.grid_ * b.grid_);
    if (a.radii_.empty() && b.radii_.empty()) return;
    nonzero_terms_ += x * y == 0 ? 1 : 0;
    const double dx = a.radii_.empty() ? 0 : a.radii_[i];
    const double dy = b.radii_.empty() ? 0 : b.radii_[j];
    radius_ += std::abs(x) * dy + dx * (std::abs(y) + dy);
  }
  /// Adds one element of a tensor of `type`.
  void add(const Bound& term, DType type);
  /// Adds finite terms that were summed elsewhere, each a multiple of `grid`. `zeros` of them are
  /// zero, and together they may be off by `radius`.
  void add_summed(double value, const SumScale& scale, double grid, Int zeros = 0,
                  double radius = 0);
  /// An implementation may also multiply padding by a weight that is not finite.
  void allow_nan() { special_.nan = true; }

  Bound total() const;
  const SumScale& scale() const { return scale_; }

 private:
  void add_number(double term, double grid) {
    value_ += term;
    ++scale_.terms;
    nonzero_terms_ += term != 0 ? 1 : 0;
    scale_.magnitude += std::abs(term);
    scale_.squares += term * term;
    grid_ = grid < grid_ ? grid : grid_;
  }
  void add_with_care(const Factor& a, Int i, const Factor& b, Int j);
  void add_real(const Bound& term);
  void add_integer(const Bound& term, WideInt low_bits);
  Bound integer_total() const;
  /// With so many roundings in the type of `accumulator`.
  Bound real_total(const Arithmetic& accumulator, Int roundings) const;

  const Arithmetic* arithmetic_;
  double value_ = 0;
  double radius_ = 0;  ///< What the operands' own uncertainty adds.
  double grid_ = infinity;
  SumScale scale_;
  Int nonzero_terms_ = 0;  ///< Or that may be so.
  Bound special_;          ///< The sum of the terms that are not finite.
  std::uint64_t low_bits_ = 0;
};

/// Stores `sum` as element `i`, with its scale.
void store(BoundTensor& result, Int i, const Sum& sum);

}  // namespace tensorcheck
