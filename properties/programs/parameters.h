#pragma once

// The parameters of drawn operations: lists of integers, and affine maps.

#include <compare>
#include <string>
#include <string_view>
#include <vector>

#include "properties/programs/type.h"

namespace tensorcheck::programs {

/// A size of a slice or a reshape that is left to follow from the operand.
inline constexpr Int open_size = -1;

/// Names a parameter, and says how it shrinks and which features it gives. A dialect declares its
/// own as constants. The value is a `List`, whichever way the dialect spells it.
struct Key {
  enum class Kind {
    amount,  ///< Each entry shrinks toward `neutral`. The feature `name` says that one differs.
    choice,  ///< The place of one of `words`, which shrinks to `neutral`. Feature: that word.
    flags,   ///< Bit i stands for the i-th of `words`. Each is cleared alone, and is a feature.
    axis,    ///< An amount that names an axis.
    permutation,  ///< Of the axes.
    extents,      ///< One for each axis, from 1 up, or `open_size`.
    shape,        ///< Of the result, perhaps with an `open_size`. Sizes of 1 are dropped.
  };

  std::string_view name;
  Kind kind = Kind::amount;
  Int neutral = 0;  ///< The entry with which it does least.
  /// How many entries it has for each axis, if they should go when shrinking drops that axis.
  Int per_axis = 0;
  std::string_view words;  ///< With a space between them.

  /// The word of a choice, or those of the flags that are set.
  std::vector<std::string> words_for(Int entry) const;
  constexpr bool operator==(const Key& other) const { return name == other.name; }
  constexpr auto operator<=>(const Key& other) const { return name <=> other.name; }
};

/// ((factors · dimensions + offset) floordiv divisor) mod modulus.
struct AffineIndex {
  List factors;  ///< One for each dimension of the map.
  Int offset = 0;
  Int divisor = 1;
  Int modulus = 0;  ///< 0 for none.

  bool operator==(const AffineIndex&) const = default;
};

struct AffineMap {
  Int dimensions = 0;
  std::vector<AffineIndex> results;

  bool operator==(const AffineMap&) const = default;
};

/// The map whose results are the `picked` ones of its dimensions.
AffineMap picking(Int dimensions, const List& picked);
/// The dimension that `index` is, or -1 if it is anything else.
Int plain_dimension(const AffineIndex& index);
/// With dimension `d` at 0 and gone, as are the results that were only it.
AffineMap without_dimension(AffineMap map, Int d);
std::vector<AffineMap> simpler_maps(const AffineMap& map);
/// Its features: none for an identity, else of "permuted", "projected" and "computed-index".
std::vector<std::string_view> traits_of(const AffineMap& map);
/// "affine_map<(d0, d1) -> (d1, d0 * 2 + 1)>".
std::string map_text(const AffineMap& map);

}  // namespace tensorcheck::programs
