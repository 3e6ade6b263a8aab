#pragma once

// A rule over sizes that tells the failing ones from the passing ones.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reference/tensor/shape.h"

namespace tensorcheck::sizes {

/// A value for each size of a problem.
using Point = std::vector<Int>;
using Points = std::vector<Point>;

/// Such as `M * N > 4096`, `N % 16 != 0`, `H % G == 0` or `T > S`. Sizes are named by position.
struct Clause {
  enum class Relation { above, at_most, equal, unequal };

  std::vector<Int> factors;  ///< On the left stands their product,
  Int modulus = 0;           ///< modulo this, unless it is 0,
  Relation relation = Relation::above;
  Int constant = 0;
  std::optional<Int> other;    ///< A size in place of `constant`.
  std::optional<Int> divisor;  ///< A size in place of `modulus`.

  Int product_at(const Point& point) const;
  bool holds(const Point& point) const;
  /// Whether it compares a product with a number.
  bool is_threshold() const;
  Clause negated() const;
  /// How much it takes to say, and how unlikely a kernel is to have it.
  double price() const;
  std::string text(std::span<const std::string> names) const;

  bool operator==(const Clause&) const = default;
};

using Conjunction = std::vector<Clause>;

bool holds(const Conjunction& clauses, const Point& point);

struct Rule {
  std::vector<Conjunction> alternatives;

  bool holds(const Point& point) const;
  double price() const;
  std::string text(std::span<const std::string> names) const;

  bool operator==(const Rule&) const = default;
};

/// The number from `least` to `most` that the highest power of two divides.
Int roundest(Int least, Int most);

}  // namespace tensorcheck::sizes
