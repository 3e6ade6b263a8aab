#pragma once

#include <optional>
#include <vector>

#include "reference/bounds/arithmetic.h"
#include "reference/fast/contraction.h"
#include "reference/fast/magnitude_range.h"
#include "reference/fast/steps.h"

namespace tensorcheck::fast {

/// One side of a product. An element is *irregular* when the operator may see it as anything but
/// one finite number: NaN, an infinity, or a subnormal that may be flushed. Those are NaN in
/// `view`.
struct FloatFactor {
  FloatView view;
  MagnitudeRange magnitude_range;
  bool finite = true;                  ///< As `Factor::finite` has it.
  std::vector<Int> irregular_offsets;  ///< Ascending.
  std::vector<Bound> irregular_bounds;

  bool regular() const { return irregular_offsets.empty(); }
  Bound at(Int offset) const;
};

/// One output of a product, with its inputs ready for vector code.
struct Product {
  Chain chain;
  Contraction contraction;
  Arithmetic arithmetic;
  FloatFactor dense;
  FloatFactor gathered;
  std::optional<std::vector<Step>> steps;
  /// The sums are the output but for its type. The only step, if any, adds a bias.
  bool bare = false;
  bool shows_its_sums = false;

  double grid() const { return dense.magnitude_range.grid * gathered.magnitude_range.grid; }
  /// No sum of magnitudes exceeds this, the bias aside.
  double largest_sum() const;
};

/// One for each tensor that `call` writes. None unless each comes from a product of buffers
/// whose elements floats can hold.
std::vector<Product> products_of(const Call& call);

}  // namespace tensorcheck::fast
