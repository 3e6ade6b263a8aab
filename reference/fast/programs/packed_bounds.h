#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "reference/fast/programs/planes.h"

namespace tensorcheck::fast {

/// The bounds of a tensor of floats or truth values that is not empty: a view of planes that never
/// change. So most movements copy nothing.
struct PackedBounds {
  TensorType type;
  std::shared_ptr<const Planes> planes;
  std::vector<Int> strides = row_major_strides(type.shape);
  Int offset = 0;

  const Shape& shape() const { return type.shape; }
  Int size() const { return element_count(type.shape); }
  /// Whether the elements follow each other in row-major order.
  bool is_dense() const;
  /// From the first element on.
  Stretch stretch() const { return planes->stretch().from(offset); }
  /// The dimensions, from the longest stride to the shortest.
  std::vector<Int> memory_order() const;
  bool has_unpredictable() const;

  // Only these two may have to copy.
  PackedBounds dense() const;
  PackedBounds reshaped(const Shape& to) const;

  PackedBounds transposed(const std::vector<Int>& permutation) const;
  PackedBounds with_axis_moved(Int from, Int to) const;
  PackedBounds with_axis_last(Int axis) const { return with_axis_moved(axis, rank(shape()) - 1); }
  PackedBounds broadcast(const Shape& to) const;
  PackedBounds sliced(Int axis, Int start, Int count) const;
  PackedBounds reversed(Int axis) const;
};

/// A tensor of `type`, whose `axis` is the innermost in `planes`.
PackedBounds stored_with_axis_last(TensorType type, Int axis, std::shared_ptr<const Planes> planes);

// These throw LimitError when the result is too large.
PackedBounds packed(const Tensor& tensor);
/// Of integers it keeps only the doubles.
PackedBounds packed(const BoundTensor& tensor);
BoundTensor unpacked(const PackedBounds& bounds);

/// Whether the two have the same bits in each element. They must have one shape.
bool same_elements(const PackedBounds& a, const PackedBounds& b);

/// Reads a view in its row-major order. The view must outlive it.
class StretchReader {
 public:
  explicit StretchReader(const PackedBounds& bounds, Int most_at_once = elements_at_once);

  /// Valid until the next call.
  Stretch read(Int first, Int count);

 private:
  Stretch origin_;
  /// Of the dimensions, with those merged that one stride can step through. The last is innermost.
  std::vector<Int> sizes_;
  std::vector<Int> strides_;
  std::vector<Int> index_;
  Scratch scratch_;
};

/// Calls `visit(first, count)` on ranges that cover `total` elements, in order.
template <class Visit>
void in_stretches(Int total, Visit visit) {
  for (Int first = 0; first < total; first += elements_at_once)
    visit(first, std::min(elements_at_once, total - first));
}

}  // namespace tensorcheck::fast
