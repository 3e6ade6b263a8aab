#include "optimized/backend.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "reference/tensor/packing.h"
#include "support/transpose.h"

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

/// So many rows are copied together.
constexpr Int band = 16;
constexpr Int cached_elements = 1 << 13;

enum class Direction { scatter, gather };

/// How many of the first rows lie side by side, up to a band.
Int adjacent_rows(std::span<const Int> rows) {
  Int count = 1;
  while (count < std::min(band, std::ssize(rows)) && rows[count] == rows[0] + count) ++count;
  return count;
}

/// Copies every element of `Bytes` bytes between the buffer and row-major order.
template <Direction Way, Int Bytes>
void copy_elements(std::span<const Int> rows, std::span<const Int> columns, std::byte* buffer,
                   std::byte* dense) {
  const Int width = std::ssize(columns);
  for (Int height = 0; !rows.empty();
       rows = rows.subspan(height), dense += height * width * Bytes) {
    height = adjacent_rows(rows);
    if (Bytes == 4 && std::min(height, width) >= transposed_side) {
      const ScatteredColumns placed{reinterpret_cast<std::uint32_t*>(buffer) + rows[0], columns,
                                    height};
      auto* const plain = reinterpret_cast<std::uint32_t*>(dense);
      Way == Direction::scatter ? scatter_rows(plain, placed) : gather_rows(placed, plain);
      continue;
    }
    height = std::min(band, std::ssize(rows));
    for (Int j = 0; j < width; ++j) {
      for (Int i = 0; i < height; ++i) {
        std::byte* const placed = buffer + (rows[i] + columns[j]) * Bytes;
        std::byte* const plain = dense + (i * width + j) * Bytes;
        Way == Direction::scatter ? std::memcpy(placed, plain, Bytes)
                                  : std::memcpy(plain, placed, Bytes);
      }
    }
  }
}

template <Direction Way>
void copy_packed(const Buffer& buffer, std::span<const Int> rows, std::span<const Int> columns,
                 std::byte* dense) {
  for (const Int row : rows) {
    for (const Int column : columns) {
      if constexpr (Way == Direction::scatter) {
        store_packed(buffer.data, row + column, *dense++);
      } else {
        *dense++ = load_packed(buffer.data, row + column, buffer.type.dtype);
      }
    }
  }
}

template <Direction Way>
void copy_rows(const Buffer& buffer, std::span<const Int> rows, std::span<const Int> columns,
               std::byte* dense) {
  if (is_packed(buffer.type.dtype)) return copy_packed<Way>(buffer, rows, columns, dense);
  switch (byte_size(buffer.type.dtype)) {
    case 1: return copy_elements<Way, 1>(rows, columns, buffer.data, dense);
    case 2: return copy_elements<Way, 2>(rows, columns, buffer.data, dense);
    case 4: return copy_elements<Way, 4>(rows, columns, buffer.data, dense);
    default: return copy_elements<Way, 8>(rows, columns, buffer.data, dense);
  }
}

/// Whether it has the very bytes of a `Tensor`.
bool is_plain(const Buffer& buffer) {
  return !is_packed(buffer.type.dtype) && buffer.placement == Layout().place(buffer.type.shape);
}

template <Direction Way>
void copy(const Buffer& buffer, std::span<std::byte> dense) {
  if (dense.empty()) return;
  if (is_plain(buffer)) {
    Way == Direction::scatter ? std::memcpy(buffer.data, dense.data(), dense.size())
                              : std::memcpy(dense.data(), buffer.data, dense.size());
    return;
  }
  const Grid grid = grid_of(buffer.type.shape, buffer.placement);
  copy_rows<Way>(buffer, grid.rows, grid.columns, dense.data());
}

}  // namespace

Tensor Buffer::gather() const {
  Tensor tensor(type);
  gather(tensor.bytes());
  return tensor;
}

void Buffer::gather(std::span<std::byte> dense) const { copy<Direction::gather>(*this, dense); }

void Buffer::scatter(const Tensor& tensor) const {
  copy<Direction::scatter>(*this, const_cast<Tensor&>(tensor).bytes());  // It only reads.
}

void Buffer::scatter(const std::function<void(Int first, Tensor& part)>& produce) const {
  const Int count = element_count(type.shape);
  if (count == 0) return;
  const bool row_major = is_plain(*this);
  const Grid grid = row_major ? Grid{.columns = {0}} : grid_of(type.shape, placement);
  const Int width = std::ssize(grid.columns);
  const Int height =
      !row_major && adjacent_rows(grid.rows) == transposed_side ? transposed_side : band;
  const Int step = std::max<Int>(cached_elements / (height * width), 1) * height * width;
  Tensor part;
  for (Int first = 0; first < count; first += step) {
    const Int size = std::min(step, count - first);
    if (part.size() != size) part = Tensor(TensorType{type.dtype, {size}});
    produce(first, part);
    if (row_major) {
      std::memcpy(data + first * byte_size(type.dtype), part.bytes().data(), part.bytes().size());
    } else {
      copy_rows<Direction::scatter>(*this,
                                    std::span(grid.rows).subspan(first / width, size / width),
                                    grid.columns, part.bytes().data());
    }
  }
}

void Buffer::fill(std::byte pattern) const {
  if (is_packed(type.dtype)) {
    for (const Int offset : placement.offsets(type.shape))
      store_packed(data, offset, load_packed(&pattern, offset % 2, type.dtype));
    return;
  }
  scatter([&](Int, Tensor& part) { std::ranges::fill(part.bytes(), pattern); });
}

std::vector<Placement> plain_placements(const Problem& problem) {
  std::vector<Placement> placements;
  for (const Argument& argument : problem.arguments()) {
    placements.push_back(argument.layout.place(argument.type.shape));
  }
  return placements;
}

}  // namespace tensorcheck
