#pragma once

#include <optional>
#include <vector>

#include "reference/bounds/arithmetic.h"
#include "reference/fast/contraction.h"
#include "reference/fast/float_factor.h"
#include "reference/fast/float_view.h"
#include "reference/fast/parts.h"
#include "reference/fast/steps.h"

namespace tensorcheck::fast {

/// A tensor that is broadcast to the output.
struct Broadcast {
  FloatView view;
  std::vector<Int> strides;  ///< Along the dimensions of the output.
};

/// One output of a product, with its inputs ready for vector code.
struct Product {
  Chain chain;
  Contraction contraction;
  Arithmetic arithmetic;
  FloatFactor dense;
  FloatFactor gathered;
  std::optional<Broadcast> bias;  ///< What is added to the sums before all else.
  /// The sums are the output but for its type. The only step, if any, adds a bias.
  bool bare = false;
  bool shows_its_sums = false;
  /// Any result is right for a sum that, with its bias, is past the limit of f32.
  bool overflow_voids = false;
  /// `bounds_of` leaves out nothing that the reference allows, but for what follows from the
  /// roundings of dequantized elements. If not, it can only clear elements.
  bool has_full_bounds = true;

  bool is_dequantized() const { return dense.stored.valid(); }
  double grid() const { return dense.magnitude_range.grid * gathered.magnitude_range.grid; }
  /// No sum of magnitudes exceeds this, the bias aside.
  double largest_sum() const;
};

/// One for each tensor that `call` writes. None unless each comes from a product of buffers
/// whose elements floats can hold.
std::vector<Product> products_of(const Call& call);

}  // namespace tensorcheck::fast
