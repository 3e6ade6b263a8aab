#include "reference/fast/box.h"

#include <algorithm>
#include <cstring>

namespace tensorcheck::fast {

std::vector<Int> Box::offsets_in(const Shape& shape) const {
  std::vector<Int> offsets = strided_offsets(size, row_major_strides(shape));
  const Int first = offsets.empty() ? 0 : flat_index(shape, start);
  for (Int& offset : offsets) offset += first;
  return offsets;
}

Index Box::index_of(Int position) const {
  Index index = unflatten(size, position);
  std::ranges::transform(index, start, index.begin(), std::plus());
  return index;
}

std::vector<Box> boxes_of(const Shape& shape, const Shape& extents) {
  if (element_count(shape) == 0) return {Box::whole(shape)};
  Shape counts(shape.size());
  for (Int d = 0; d < rank(shape); ++d) counts[d] = (shape[d] + extents[d] - 1) / extents[d];
  std::vector<Box> boxes;
  Index place(shape.size());
  do {
    Box& box = boxes.emplace_back(Box::whole(shape));
    for (Int d = 0; d < rank(shape); ++d) {
      box.start[d] = place[d] * shape[d] / counts[d];
      box.size[d] = (place[d] + 1) * shape[d] / counts[d] - box.start[d];
    }
  } while (advance(place, counts));
  return boxes;
}

void narrow(Shape& extents, const std::vector<Int>& dimensions, Int most) {
  for (Int i = std::ssize(dimensions) - 1; i >= 0; --i) {
    Int& extent = extents[dimensions[i]];
    extent = std::max<Int>(std::min(extent, most), 1);
    most /= extent;
  }
}

std::vector<Int> broadcast_strides(const Shape& shape, const Shape& output) {
  const Shape padded = joined(Shape(rank(output) - rank(shape), 1), shape);
  std::vector<Int> strides = row_major_strides(padded);
  for (Int d = 0; d < rank(output); ++d) strides[d] = padded[d] == 1 ? 0 : strides[d];
  return strides;
}

Box projected(const Box& box, const Shape& whole, const Shape& shape, const Alignment& alignment) {
  Box part = Box::whole(shape);
  for (Int d = 0; d < rank(shape); ++d) {
    const Int along = alignment[d];
    if (along == no_axis || box.size[along] == whole[along] || shape[d] == 1) continue;
    part.start[d] = box.start[along] * shape[d] / whole[along];
    part.size[d] = box.size[along] * shape[d] / whole[along];
  }
  return part;
}

Box in_grains(Box box, const Shape& grain) {
  for (Int d = 0; d < rank(grain); ++d) {
    if (grain[d] <= 1) continue;
    const Int end = (box.start[d] + box.size[d] + grain[d] - 1) / grain[d] * grain[d];
    box.start[d] -= box.start[d] % grain[d];
    box.size[d] = end - box.start[d];
  }
  return box;
}

Box enclosing(Box box, const Box& other) {
  for (Int d = 0; d < rank(box.size); ++d) {
    const Int end = std::max(box.start[d] + box.size[d], other.start[d] + other.size[d]);
    box.start[d] = std::min(box.start[d], other.start[d]);
    box.size[d] = end - box.start[d];
  }
  return box;
}

Box relative_to(Box box, const Box& around) {
  std::ranges::transform(box.start, around.start, box.start.begin(), std::minus());
  return box;
}

Tensor cut(const Tensor& tensor, const Box& box) {
  if (box.size == tensor.shape()) return tensor;
  Tensor part(TensorType{tensor.dtype(), box.size});
  // The innermost dimensions that the box takes whole, and one more, lie together.
  Box runs = box;
  const std::size_t element_bytes = byte_size(tensor.dtype());
  std::size_t run_bytes = element_bytes;
  for (Int d = rank(box.size) - 1; d >= 0; --d) {
    run_bytes *= box.size[d];
    runs.size[d] = 1;
    if (box.size[d] != tensor.shape()[d]) break;
  }
  if (part.size() == 0) return part;
  std::byte* next = part.bytes().data();
  for (const Int offset : runs.offsets_in(tensor.shape())) {
    std::memcpy(next, tensor.bytes().data() + offset * element_bytes, run_bytes);
    next += run_bytes;
  }
  return part;
}

}  // namespace tensorcheck::fast
