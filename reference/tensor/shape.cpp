#include "reference/tensor/shape.h"

#include <algorithm>

#include "reference/tensor/error.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {

Int element_count(const Shape& shape) {
  // Zeros are left out of the overflow check, so that no partial product can overflow either.
  Int nonzero = 1;
  bool empty = false;
  for (const Int size : shape) {
    if (size < 0) throw ShapeError("shape " + to_string(shape) + " has a negative size");
    empty = empty || size == 0;
    if (__builtin_mul_overflow(nonzero, std::max<Int>(size, 1), &nonzero)) {
      throw LimitError("the element count of shape " + to_string(shape) + " overflows 64 bits, " +
                       past_limit(Limit::elements));
    }
  }
  return empty ? 0 : nonzero;
}

Int allocatable_count(const Shape& shape) {
  if (rank(shape) > limit(Limit::rank))
    throw LimitError("rank " + std::to_string(rank(shape)) + " is " + past_limit(Limit::rank));
  const Int count = element_count(shape);
  if (count > limit(Limit::elements))
    throw LimitError("shape " + to_string(shape) + " is " + past_limit(Limit::elements));
  return count;
}

Shape dims(const Shape& shape, Int begin, Int end) {
  return {shape.begin() + begin, shape.begin() + end};
}

Shape joined(Shape head, const Shape& tail) {
  for (const Int size : tail) head.push_back(size);
  return head;
}

Shape with_rank(const Shape& shape, Int dimensions) {
  return joined(Shape(std::max<Int>(dimensions - rank(shape), 0), 1), shape);
}

std::vector<Int> row_major_strides(const Shape& shape) {
  std::vector<Int> strides(shape.size(), 1);
  for (Int d = rank(shape) - 2; d >= 0; --d) strides[d] = strides[d + 1] * shape[d + 1];
  return strides;
}

Int flat_index(const Shape& shape, const Index& index) {
  Int flat = 0;
  for (Int d = 0; d < rank(shape); ++d) flat = flat * shape[d] + index[d];
  return flat;
}

Index unflatten(const Shape& shape, Int flat) {
  Index index(shape.size());
  for (Int d = rank(shape) - 1; d >= 0; --d) {
    index[d] = flat % shape[d];
    flat /= shape[d];
  }
  return index;
}

bool advance(Index& index, const Shape& shape) {
  for (Int d = rank(shape) - 1; d >= 0; --d) {
    if (++index[d] < shape[d]) return true;
    index[d] = 0;
  }
  return false;
}

Shape broadcast_shape(const Shape& a, const Shape& b) {
  Shape result = rank(a) >= rank(b) ? a : b;
  const Shape& shorter = rank(a) >= rank(b) ? b : a;
  for (Int d = 0; d < rank(shorter); ++d) {
    Int& size = result[rank(result) - rank(shorter) + d];
    if (size == 1) size = shorter[d];
    if (shorter[d] != 1 && shorter[d] != size) {
      throw ShapeError("shapes " + to_string(a) + " and " + to_string(b) + " do not broadcast");
    }
  }
  return result;
}

std::vector<Int> strided_offsets(const Shape& shape, const std::vector<Int>& strides) {
  std::vector<Int> offsets(allocatable_count(shape));
  if (offsets.empty()) return offsets;
  Int filled = 1;
  for (Int d = rank(shape) - 1; d >= 0; --d) {
    for (Int i = filled; i < filled * shape[d]; ++i) offsets[i] = offsets[i - filled] + strides[d];
    filled *= shape[d];
  }
  return offsets;
}

std::vector<Int> broadcast_offsets(const Shape& from, const Shape& to) {
  const Shape aligned = joined(Shape(to.size() - from.size(), 1), from);
  std::vector<Int> strides = row_major_strides(aligned);
  for (Int d = 0; d < rank(to); ++d) {
    if (aligned[d] == 1) strides[d] = 0;
  }
  return strided_offsets(to, strides);
}

Shape masked(const Shape& shape, Int mask) {
  Shape result = shape;
  for (Int d = 0; d < rank(shape); ++d) {
    if ((mask >> d & 1) == 0) result[d] = 1;
  }
  return result;
}

std::string to_string(const Shape& shape) {
  std::string text;
  for (const Int size : shape) {
    if (!text.empty()) text += 'x';
    text += std::to_string(size);
  }
  return shape.empty() ? "scalar" : text;
}

}  // namespace tensorcheck
