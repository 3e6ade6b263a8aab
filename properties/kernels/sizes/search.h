#pragma once

// Which sizes to try, to learn where a failure shows and where it does not.

#include <optional>
#include <string>
#include <vector>

#include "properties/kernels/sizes/rule.h"
#include "reports/finding.h"

namespace tensorcheck::sizes {

/// Runs a failing case at other sizes.
class Bench {
 public:
  enum class Values { few, many };

  virtual ~Bench() = default;
  /// The sizes nearest to `wanted` that the kernel takes, if there are any.
  virtual std::optional<Point> nearest(const Point& wanted) const = 0;
  /// Nothing where it cannot tell, or that would take too long.
  virtual std::optional<bool> fails(const Point& point, Values values) = 0;
  /// The share of its allowance that is used up. At 1 it tells nothing more.
  virtual double spent() const = 0;
};

/// Varies the sizes around the `failing` points, of which the first is that of the case shown. A
/// rule is then tried at its borders and at drawn sizes, until it has foretold a whole round. The
/// choice of points rests on nothing but the answers.
SizeDependence search(Bench& bench, const std::vector<std::string>& names, const Points& failing);

}  // namespace tensorcheck::sizes
