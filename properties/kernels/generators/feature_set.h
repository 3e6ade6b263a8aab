#pragma once

#include <fmt/core.h>

#include <set>
#include <string>

#include "optimized/primitive.h"

namespace tensorcheck {

/// In elements of f32, on AVX-512. A size that is no multiple of it has a tail.
inline constexpr Int widest_vector = 16;

/// Collects the features of a case; see `features_of`.
struct FeatureWords {
  std::set<std::string> found;

  void add(const std::string& feature) { found.insert(feature); }
  void add_if(bool holds, const std::string& feature) {
    if (holds) add(feature);
  }
  void add_value(const std::string& key, auto value) { add(fmt::format("{}={}", key, value)); }
  void add_size(const std::string& key, Int size) {
    add_value(key, size);
    add_if(size % widest_vector != 0, "tail=" + key);
  }

  /// The simplest choice is what shrinking tries, and so is no complication.
  template <class Enum>
  void add_choice(const std::string& key, Enum choice) {
    add_value(key, name(choice));
    add_if(choice != Enum{}, key + ":" + name(choice));
  }
};

/// Those of a primitive.
struct FeatureSet : FeatureWords {
  const Primitive& primitive;

  template <class Op>
  const Op& op() const {
    return std::get<Op>(primitive.op);
  }
  const Shape& source() const { return primitive.operands[0].shape; }
  const Shape& result() const { return primitive.results[0].shape; }

  /// The last `matrix_axes` of the first two operands do not broadcast.
  void add_broadcasts(Int matrix_axes = 0) {
    const std::vector<PrimitiveArgument> arguments = primitive.arguments();
    for (std::size_t i = 0; i < primitive.operands.size(); ++i) {
      const Shape& shape = primitive.operands[i].shape;
      const auto outer = [&](const Shape& whole) {
        return element_count(dims(whole, 0, rank(whole) - (i < 2 ? matrix_axes : 0)));
      };
      add_if(outer(shape) != outer(result()), "broadcast:" + arguments[i].name);
      add_if(element_count(shape) == 1, "scalar=" + arguments[i].name);
    }
  }
};

}  // namespace tensorcheck
