#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "reference/bounds/arithmetic.h"
#include "reference/fast/contraction.h"
#include "reference/fast/float_view.h"
#include "reference/fast/magnitude_range.h"
#include "reference/fast/parts.h"
#include "reference/fast/steps.h"

namespace tensorcheck::fast {

/// One side of a product. An element is *irregular* when the operator may see it as anything but
/// one finite number: NaN, an infinity, or a subnormal that may be flushed.
struct FloatFactor {
  FloatView view;
  MagnitudeRange magnitude_range;
  float least_ordinary = 0;  ///< As its scanner has it.
  bool has_many_outliers = false;
  bool finite = true;                        ///< As `Factor::finite` has it.
  std::map<std::uint32_t, Bound> irregular;  ///< What is seen of each, by its bits.

  bool regular() const { return irregular.empty(); }
  bool is_irregular(float element) const {
    return is_outlier(element, least_ordinary) &&
           irregular.contains(std::bit_cast<std::uint32_t>(element));
  }
  Bound seen(float element) const;
};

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

  double grid() const { return dense.magnitude_range.grid * gathered.magnitude_range.grid; }
  /// No sum of magnitudes exceeds this, the bias aside.
  double largest_sum() const;
};

/// One for each tensor that `call` writes. None unless each comes from a product of buffers
/// whose elements floats can hold.
std::vector<Product> products_of(const Call& call);

}  // namespace tensorcheck::fast
