#include "optimized/backend.h"

#include <cstring>

namespace tensorcheck {
namespace {

/// Calls `copy(position in the buffer, position in row-major order, bytes)` for every element.
template <class Copy>
void for_each_run(const Buffer& buffer, Copy copy) {
  const std::size_t size = byte_size(buffer.type.dtype);
  const Shape& shape = buffer.type.shape;
  if (element_count(shape) == 0) return;
  if (buffer.placement == Layout().place(shape)) {
    copy(0, 0, element_count(shape) * size);
    return;
  }
  const std::vector<Int> offsets = buffer.placement.offsets(shape);
  // A constant size lets the compiler turn each copy into one move.
  const auto copy_all = [&](auto bytes) {
    for (std::size_t i = 0; i < offsets.size(); ++i) copy(offsets[i] * bytes, i * bytes, bytes);
  };
  if (size == 4) {
    copy_all(std::integral_constant<std::size_t, 4>());
  } else {
    copy_all(size);
  }
}

}  // namespace

Tensor Buffer::gather() const {
  Tensor tensor(type);
  std::byte* const dense = tensor.bytes().data();
  for_each_run(*this, [&](std::size_t placed, std::size_t plain, std::size_t bytes) {
    std::memcpy(dense + plain, data + placed, bytes);
  });
  return tensor;
}

void Buffer::scatter(const Tensor& tensor) const {
  const std::byte* const dense = tensor.bytes().data();
  for_each_run(*this, [&](std::size_t placed, std::size_t plain, std::size_t bytes) {
    std::memcpy(data + placed, dense + plain, bytes);
  });
}

std::vector<Placement> plain_placements(const Problem& problem) {
  std::vector<Placement> placements;
  for (const Argument& argument : problem.arguments()) {
    placements.push_back(argument.layout.place(argument.type.shape));
  }
  return placements;
}

}  // namespace tensorcheck
