#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <numeric>
#include <optional>
#include <vector>

#include "properties/values/fill.h"
#include "reference/fast/programs/stored_bounds.h"
#include "reference/kernels/graph_kernels.h"

namespace tensorcheck {

/// Draws shapes, and bounds of every kind that a program's values may have.
class OperandDrawer {
 public:
  explicit OperandDrawer(std::uint64_t seed) : state_(seed) {}

  Int from(Int low, Int high) {
    return low + static_cast<Int>((state_ = mix(state_, 1)) % (high - low + 1));
  }
  bool one_in(Int n) { return from(1, n) == 1; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[from(0, std::ssize(choices) - 1)];
  }
  DType float_type() {
    return one_of({DType::f32, DType::f32, DType::f64, DType::f16, DType::bf16});
  }
  NanMode nan_mode() { return one_of({NanMode::propagate, NanMode::ignore}); }

  /// With enough elements for the vector kernels.
  Shape shape() {
    Shape sizes(from(1, 4));
    for (Int& size : sizes) size = from(1, 7);
    while (element_count(sizes) < 64) sizes[from(0, rank(sizes) - 1)] += from(1, 9);
    return sizes;
  }
  Shape broadcasting_to(const Shape& shape) {
    return one_in(2) ? shape : dims(masked(shape, from(0, 15)), from(0, rank(shape)), rank(shape));
  }
  std::vector<Int> permutation(Int count) {
    std::vector<Int> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (Int i = 1; i < count; ++i) std::swap(order[i], order[from(0, i)]);
    return order;
  }

  BoundTensor integers(const TensorType& type) {
    BoundTensor tensor(type);
    const Int largest = Int{1} << from(0, std::min(bit_width(type.dtype) - 1, 30));
    for (Bound& element : tensor.elements)
      element = Bound::exactly_integer(from(-largest, largest - 1));
    if (one_in(6)) tensor[0].include(tensor[0].value + 1);
    return tensor;
  }

  BoundTensor bounds(const TensorType& type) {
    if (is_signed_integer(type.dtype)) return integers(type);
    BoundTensor tensor(type);
    const bool is_whole = one_in(3);
    const Int intervals = one_of<Int>({0, 0, 1, 20});
    const Int specials = one_of<Int>({0, 0, 0, 1, 3, 50});
    // Some have one kind of special element alone, as most tensors of a deep graph do.
    const std::optional<Bound> only =
        is_float(type.dtype) && one_in(2) ? std::optional(special(type.dtype)) : std::nullopt;
    for (Bound& element : tensor.elements) {
      if (type.dtype == DType::boolean) {
        element = Bound::exactly_integer(from(0, 1));
        if (intervals > 0 && one_in(3)) element.include(1 - element.value);
        if (specials > 0 && one_in(specials)) element = unpredictable(element);
      } else if (specials > 0 && one_in(specials)) {
        element = only ? *only : special(type.dtype);
      } else {
        element = Bound::exactly(is_whole ? static_cast<double>(from(-4, 4)) : real(type.dtype));
        if (intervals > 0 && one_in(intervals)) element = blurred(element);
      }
    }
    return tensor;
  }

  /// As a view whose dimensions lie in memory in any order.
  StoredBounds in_any_form(const BoundTensor& tensor) {
    if (one_in(8) || is_signed_integer(tensor.type.dtype)) return StoredBounds(tensor);
    const std::vector<Int> order = permutation(rank(tensor.shape()));
    std::vector<Int> back(order.size());
    for (Int d = 0; d < std::ssize(order); ++d) back[order[d]] = d;
    return StoredBounds(fast::packed(tensor).transposed(order).dense().transposed(back));
  }

 private:
  double real(DType type) {
    const auto significand = static_cast<double>(from(-(Int{1} << 52), Int{1} << 52));
    return round_to(std::ldexp(significand, static_cast<int>(from(-56, -48))), type);
  }

  Bound blurred(Bound bound) {
    bound.low -= std::ldexp(std::abs(real(DType::f64)), -one_of({0, 10, 24, 2000}));
    bound.high += std::ldexp(std::abs(real(DType::f64)), -one_of({0, 10, 24, 2000}));
    return bound;
  }

  double edge(DType type) {
    const FloatFormat& format = float_format(type);
    return one_of({1, -1}) *
           one_of({0.0, 0.0, 1.0, 6.0, ulp(0, type), format.min_normal, format.min_normal / 2,
                   format.max_finite, format.max_finite / 2,
                   round_to(std::sqrt(format.max_finite), type), infinity});
  }

  Bound special(DType type) {
    if (one_in(4)) {
      // What the bounds of a deep graph grow to.
      Bound wide = Bound::exactly(real(type));
      wide.include(one_of({infinity, -infinity}));
      wide.include(one_of({infinity, -infinity, 0.0}));
      return one_in(3) ? unpredictable(wide) : wide;
    }
    Bound bound = Bound::exactly(one_in(5) ? std::nan("") : edge(type));
    if (one_in(3)) bound.include(edge(type));
    if (one_in(6)) bound.include(edge(type));
    bound.nan = bound.nan || one_in(8);
    if (one_in(12)) bound.nan = bound.unpredictable = true;
    return one_in(8) ? unpredictable(bound) : bound;
  }

  std::uint64_t state_;
};

}  // namespace tensorcheck
