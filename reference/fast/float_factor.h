#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <future>
#include <map>
#include <optional>
#include <span>

#include "reference/fast/float_view.h"
#include "reference/fast/magnitude_range.h"
#include "reference/fast/parts.h"
#include "reference/kernels/factors.h"

namespace tensorcheck::fast {

/// What a kernel multiplies that dequantizes late.
struct StoredFactor {
  Unfolding unfolding;
  std::optional<FloatView> reach;  ///< (|stored| + |zero point|) |scale|, if there is a zero point.
};

/// One side of a product. An element is *irregular* when the operator may see it as anything but
/// one finite number, or that number narrowed: NaN, an infinity, a subnormal that may be flushed,
/// or one that may overflow.
///
/// A dequantized element is the float that f32 arithmetic makes of it. The reference allows that,
/// and up to three roundings around it.
struct FloatFactor {
  FloatView view;
  MagnitudeRange magnitude_range;
  // Only an element outside these magnitudes can be irregular.
  float least_ordinary = 0;
  float most_ordinary = ordinary_range;
  bool has_many_outliers = false;
  bool finite = true;  ///< As `Factor::finite` has it.
  /// A stored element may be seen as more than the number that was dequantized.
  bool has_hidden_irregular = false;
  FloatMath narrowing = FloatMath::strict;
  std::map<std::uint32_t, Bound> irregular;  ///< What is seen of each, by its bits.
  /// Where either factor is dequantized into reals. It is computed when it is first needed.
  std::shared_future<StoredFactor> stored;

  bool regular() const { return irregular.empty(); }
  bool is_irregular(float element) const {
    return (is_outlier(element, least_ordinary) || std::abs(element) > most_ordinary) &&
           irregular.contains(std::bit_cast<std::uint32_t>(element));
  }
  Bound seen(float element) const;
  /// Needs `stored`.
  std::span<const float> reach() const {
    const std::optional<FloatView>& own = stored.get().reach;
    return (own ? *own : view).numbers();
  }
};

/// Operand `position` of `product`, or all ones where it has none. None unless floats can hold it.
/// It rests on the inputs of `call`.
std::optional<FloatFactor> factor_of(const Call& call, const Node& product, Int position);

}  // namespace tensorcheck::fast
