#include "optimized/backend.h"

#include <algorithm>
#include <cstdint>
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

constexpr Int least_band = 16;
/// So many rows are copied together, which fill a cache line if they lie side by side.
constexpr Int band_of(Int element_bytes) {
  return std::max(least_band, cache_line_bytes / element_bytes);
}
constexpr Int cached_elements = 1 << 13;
/// Fewer neighbours are not worth a call of `memcpy`.
constexpr Int least_run = 8;

enum class Direction { scatter, gather };

/// How many of the first `offsets` lie side by side, up to `most`.
Int adjacent(std::span<const Int> offsets, Int most) {
  Int count = 1;
  while (count < std::min(most, std::ssize(offsets)) && offsets[count] == offsets[0] + count)
    ++count;
  return count;
}

template <Direction Way>
void copy_bytes(std::byte* placed, std::byte* plain, std::size_t bytes) {
  Way == Direction::scatter ? std::memcpy(placed, plain, bytes) : std::memcpy(plain, placed, bytes);
}

/// For columns that lie side by side, as far as their blocks go.
template <Direction Way>
void copy_runs(std::span<const Int> rows, std::span<const Int> columns, Int element_bytes,
               std::byte* buffer, std::byte* dense) {
  const Int width = std::ssize(columns);
  std::vector<Int> starts{0};
  while (starts.back() < width)
    starts.push_back(starts.back() + adjacent(columns.subspan(starts.back()), width));
  for (const Int row : rows) {
    for (std::size_t run = 0; run + 1 < starts.size(); ++run) {
      const Int bytes = (starts[run + 1] - starts[run]) * element_bytes;
      copy_bytes<Way>(buffer + (row + columns[starts[run]]) * element_bytes, dense, bytes);
      dense += bytes;
    }
  }
}

/// Copies every element between the buffer and row-major order.
template <Direction Way, class Word>
void copy_elements(std::span<const Int> rows, std::span<const Int> columns, std::byte* buffer,
                   std::byte* dense) {
  constexpr Int bytes = sizeof(Word);
  constexpr Int band = band_of(bytes);
  const Int width = std::ssize(columns);
  if (adjacent(columns, least_run) == least_run)
    return copy_runs<Way>(rows, columns, bytes, buffer, dense);
  for (Int height = 0; !rows.empty();
       rows = rows.subspan(height), dense += height * width * bytes) {
    height = adjacent(rows, band);
    if (bytes <= widest_transposed_bytes && std::min(height, width) >= transposed_side) {
      const ScatteredColumns placed{buffer + rows[0] * bytes, bytes, columns, height};
      Way == Direction::scatter ? scatter_rows(dense, placed) : gather_rows(placed, dense);
      continue;
    }
    height = std::min(least_band, std::ssize(rows));
    for (Int j = 0; j < width; ++j) {
      for (Int i = 0; i < height; ++i) {
        copy_bytes<Way>(buffer + (rows[i] + columns[j]) * bytes, dense + (i * width + j) * bytes,
                        bytes);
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
    case 1: return copy_elements<Way, std::uint8_t>(rows, columns, buffer.data, dense);
    case 2: return copy_elements<Way, std::uint16_t>(rows, columns, buffer.data, dense);
    case 4: return copy_elements<Way, std::uint32_t>(rows, columns, buffer.data, dense);
    default: return copy_elements<Way, std::uint64_t>(rows, columns, buffer.data, dense);
  }
}

template <Direction Way>
void copy(const Buffer& buffer, std::span<std::byte> dense) {
  if (dense.empty()) return;
  if (buffer.is_plain()) return copy_bytes<Way>(buffer.data, dense.data(), dense.size());
  const Grid grid = grid_of(buffer.type.shape, buffer.placement);
  copy_rows<Way>(buffer, grid.rows, grid.columns, dense.data());
}

}  // namespace

bool Buffer::is_plain() const {
  return !is_packed(type.dtype) && placement == Layout().place(type.shape);
}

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
  const bool row_major = is_plain();
  const Grid grid = row_major ? Grid{.columns = {0}} : grid_of(type.shape, placement);
  const Int width = std::ssize(grid.columns);
  const Int band = band_of(static_cast<Int>(byte_size(type.dtype)));
  const Int side_by_side = row_major ? 1 : adjacent(grid.rows, band);
  const Int height = side_by_side >= transposed_side ? side_by_side : least_band;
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
