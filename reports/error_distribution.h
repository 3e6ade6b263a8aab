#pragma once

#include <map>

#include "reference/tensor/shape.h"

namespace tensorcheck {

/// Errors of output elements, each as a share of its bound: 1 is the most that is allowed.
struct ErrorDistribution {
  static constexpr Int bins_per_doubling = 4;
  /// The outermost bins take everything beyond 2^-40 and 2^40, and the last one NaN too.
  static constexpr Int last_bin = 40 * bins_per_doubling;

  Int without_error = 0;
  std::map<Int, Int> bins;  ///< Bin b counts the errors up to `upper_edge(b)`.
  double worst = 0;         ///< NaN counts as infinite.

  static double upper_edge(Int bin);

  void add(double error_over_bound);
  ErrorDistribution& operator+=(const ErrorDistribution& other);
  Int count() const;
  /// The error that this share of the elements stays within, rounded up to the edge of its bin.
  double quantile(double share) const;
};

}  // namespace tensorcheck
