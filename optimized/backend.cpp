#include "optimized/backend.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace tensorcheck {
namespace {

/// Where the elements lie, as a matrix: element (i, j) is at rows[i] + columns[j].
struct Grid {
  std::vector<Int> rows;
  std::vector<Int> columns;
};

/// Splits the dimensions after the one along which the buffer is contiguous, so that a square of
/// the matrix has few cache lines in the buffer and in row-major order alike.
Grid grid_of(const Shape& shape, const Placement& placement) {
  Int split = 1;
  for (Int d = 0, least = std::numeric_limits<Int>::max(); d < rank(shape); ++d) {
    if (shape[d] == 1 || placement.strides[d] >= least) continue;
    least = placement.strides[d];
    split = d + 1;
  }
  if (!placement.blocks.empty()) split = placement.blocks.back().dimension + 1;
  if (split == rank(shape) || element_count(dims(shape, split, rank(shape))) == 1)
    split = std::max<Int>(split - 1, 0);
  return {placement.offsets(masked(shape, (Int{1} << split) - 1)),
          placement.offsets(masked(shape, -(Int{1} << split)))};
}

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
  const Grid grid = grid_of(shape, buffer.placement);
  const Int height = std::ssize(grid.rows);
  const Int width = std::ssize(grid.columns);
  // A constant size lets the compiler turn each copy into one move.
  const auto copy_all = [&, copy, rows = grid.rows.data(),
                         columns = grid.columns.data()](auto bytes) {
    constexpr Int side = 16;
    for (Int top = 0; top < height; top += side) {
      const Int bottom = std::min(top + side, height);
      for (Int j = 0; j < width; ++j) {
        const Int column = columns[j];
        for (Int i = top; i < bottom; ++i)
          copy((rows[i] + column) * bytes, (i * width + j) * bytes, bytes);
      }
    }
  };
  switch (size) {
    case 1: return copy_all(std::integral_constant<std::size_t, 1>());
    case 2: return copy_all(std::integral_constant<std::size_t, 2>());
    case 4: return copy_all(std::integral_constant<std::size_t, 4>());
    default: return copy_all(size);
  }
}

}  // namespace

Tensor Buffer::gather() const {
  Tensor tensor(type);
  for_each_run(*this, [dense = tensor.bytes().data(), buffer = data](
                          std::size_t placed, std::size_t plain, std::size_t bytes) {
    std::memcpy(dense + plain, buffer + placed, bytes);
  });
  return tensor;
}

void Buffer::scatter(const Tensor& tensor) const {
  for_each_run(*this, [dense = tensor.bytes().data(), buffer = data](
                          std::size_t placed, std::size_t plain, std::size_t bytes) {
    std::memcpy(buffer + placed, dense + plain, bytes);
  });
}

void Buffer::fill(std::byte pattern) const {
  for_each_run(*this, [pattern, buffer = data](std::size_t placed, std::size_t, std::size_t bytes) {
    std::fill_n(buffer + placed, bytes, pattern);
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
