#include <algorithm>
#include <utility>

#include "reference/fast/programs/vector_kernels.h"

namespace tensorcheck::fast {
namespace {

PackedBounds concatenated(const std::vector<PackedBounds>& parts, Int axis) {
  TensorType type = parts[0].type;
  type.shape[axis] = 0;
  std::vector<StretchReader> readers;
  for (const PackedBounds& part : parts) {
    type.shape[axis] += part.shape()[axis];
    readers.emplace_back(part);
  }
  auto planes = std::make_shared<Planes>(element_count(type.shape));
  const Int blocks = element_count(dims(type.shape, 0, axis));
  const Int inner = element_count(dims(type.shape, axis + 1, rank(type.shape)));
  for (Int block = 0; block < blocks; ++block) {
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const Int length = parts[k].shape()[axis] * inner;
      in_stretches(length, [&](Int first, Int count) {
        planes->append(readers[k].read(block * length + first, count), count);
      });
    }
  }
  return {std::move(type), std::move(planes)};
}

PackedBounds padded(const Pad& pad, PackedBounds x, const PackedBounds& filler, const Shape& y) {
  const auto cells = [&](Int axis, Int count) {
    Shape shape = x.shape();
    shape[axis] = count;
    return filler.reshaped({}).broadcast(shape);
  };
  for (Int d = rank(y) - 1; d >= 0; --d) {
    // The cells of y that x has. Padding that is negative crops.
    const Int begin = std::clamp<Int>(pad.before[d], 0, y[d]);
    const Int end = std::clamp(pad.before[d] + x.shape()[d], begin, y[d]);
    std::vector<PackedBounds> parts;
    if (begin > 0) parts.push_back(cells(d, begin));
    if (end > begin) parts.push_back(x.sliced(d, begin - pad.before[d], end - begin));
    if (y[d] > end) parts.push_back(cells(d, y[d] - end));
    x = parts.size() == 1 ? parts[0] : concatenated(parts, d);
  }
  return x;
}

PackedBounds tiled(const PackedBounds& x, const Shape& y) {
  Shape once;
  Shape repeated;
  for (Int d = 0; d < rank(y); ++d) {
    once.insert(once.end(), {1, x.shape()[d]});
    repeated.insert(repeated.end(), {y[d] / x.shape()[d], x.shape()[d]});
  }
  return x.reshaped(once).broadcast(repeated).reshaped(y);
}

}  // namespace

PackedBounds moved(const Application& step) {
  const Operator& op = step.op;
  const Shape& y = step.result.shape;
  PackedBounds x = step.operands[0];
  if (const auto* concat = kernel_if<Concat>(op)) return concatenated(step.operands, concat->axis);
  if (const auto* pad = std::get_if<Pad>(&op)) return padded(*pad, x, step.operands[1], y);
  if (const auto* reverse = std::get_if<Reverse>(&op)) return x.reversed(reverse->axis);
  if (const auto* order = std::get_if<Transpose>(&op)) return x.transposed(order->permutation);
  if (std::holds_alternative<tensorcheck::Tile>(op)) return tiled(x, y);
  if (const auto* slice = std::get_if<Slice>(&op)) {
    for (Int d = 0; d < rank(y); ++d) x = x.sliced(d, slice->start[d], y[d]);
    return x;
  }
  return x.reshaped(y);
}

}  // namespace tensorcheck::fast
