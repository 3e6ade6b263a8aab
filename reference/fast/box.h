#pragma once

#include <vector>

#include "reference/operators/independence.h"
#include "reference/tensor/tensor.h"

namespace tensorcheck::fast {

/// A range of indices along each dimension of a tensor.
struct Box {
  Index start;
  Shape size;

  static Box whole(const Shape& shape) { return {Index(shape.size()), shape}; }
  /// Where its elements, in row-major order, lie in a row-major tensor of `shape`.
  std::vector<Int> offsets_in(const Shape& shape) const;
  /// Of the element at a row-major position in it.
  Index index_of(Int position) const;
  auto operator<=>(const Box&) const = default;
};

/// Covers `shape` with boxes of at most `extents`, as equal as they can be.
std::vector<Box> boxes_of(const Shape& shape, const Shape& extents);

/// Lowers `extents` along `dimensions`, outermost first, until they span at most `most` elements
/// there.
void narrow(Shape& extents, const std::vector<Int>& dimensions, Int most);

/// How a tensor of `shape`, lined up with the last dimensions of `output`, moves along each of
/// those.
std::vector<Int> broadcast_strides(const Shape& shape, const Shape& output);

/// What a tensor of `shape` contributes to `box` of a result of shape `whole`. Unless it is
/// broadcast, it has the same share of each dimension, though its groups may be of another size.
Box projected(const Box& box, const Shape& whole, const Shape& shape, const Alignment& alignment);
/// The least box around `box` that is made of whole grains.
Box in_grains(Box box, const Shape& grain);
Box enclosing(Box box, const Box& other);
/// `box` as a part of `around`.
Box relative_to(Box box, const Box& around);

Tensor cut(const Tensor& tensor, const Box& box);

}  // namespace tensorcheck::fast
