#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tensorcheck {

using Int = std::int64_t;
using Shape = std::vector<Int>;
/// One coordinate for each dimension of a shape.
using Index = std::vector<Int>;

/// As many dimensions as kernel libraries take. Only input with a raised limit has more.
inline constexpr Int usual_max_rank = 12;
/// For a stride, a padding or the like: no product of two overflows.
inline constexpr Int max_parameter = Int{1} << 28;

inline Int rank(const Shape& shape) { return static_cast<Int>(shape.size()); }

/// Throws ShapeError for a negative size, and LimitError when the count overflows.
Int element_count(const Shape& shape);
/// As `element_count`, for a tensor about to be allocated: throws LimitError past the limits.
Int allocatable_count(const Shape& shape);

/// The dimensions from `begin` up to, but without, `end`.
Shape dims(const Shape& shape, Int begin, Int end);
Shape joined(Shape head, const Shape& tail);
/// With as many leading sizes of 1 as it takes to have `dimensions`.
Shape with_rank(const Shape& shape, Int dimensions);

std::vector<Int> row_major_strides(const Shape& shape);
Int flat_index(const Shape& shape, const Index& index);
Index unflatten(const Shape& shape, Int flat);
/// Steps `index` in row-major order. Returns false after the last one.
bool advance(Index& index, const Shape& shape);

/// NumPy's rule: trailing dimensions align, and 1 stretches. Throws ShapeError.
Shape broadcast_shape(const Shape& a, const Shape& b);
/// For each index of `shape` in row-major order, the sum of its coordinates times `strides`.
std::vector<Int> strided_offsets(const Shape& shape, const std::vector<Int>& strides);
/// For each element of `to`, the element of `from` that is broadcast to it.
std::vector<Int> broadcast_offsets(const Shape& from, const Shape& to);

/// `shape` with 1 in each dimension whose bit in `mask` is clear. Bit 0 is the first dimension.
Shape masked(const Shape& shape, Int mask);

/// "2x3x4", or "scalar".
std::string to_string(const Shape& shape);

}  // namespace tensorcheck
