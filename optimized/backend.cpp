#include "optimized/backend.h"

#include <algorithm>
#include <array>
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

/// So many rows are copied together.
constexpr Int band = 16;
constexpr Int cached_elements = 1 << 13;

enum class Direction { scatter, gather };

using Quad [[gnu::vector_size(16)]] = std::uint32_t;

/// Transposes a square of four by four elements of four bytes.
void transpose(const std::array<std::byte*, 4>& from, const std::array<std::byte*, 4>& to) {
  const auto load = [&](std::size_t i) {
    Quad quad;
    std::memcpy(&quad, from[i], sizeof quad);
    return quad;
  };
  const auto store = [&](std::size_t i, Quad quad) { std::memcpy(to[i], &quad, sizeof quad); };
  const Quad front = __builtin_shufflevector(load(0), load(1), 0, 4, 1, 5);
  const Quad back = __builtin_shufflevector(load(0), load(1), 2, 6, 3, 7);
  const Quad lower_front = __builtin_shufflevector(load(2), load(3), 0, 4, 1, 5);
  const Quad lower_back = __builtin_shufflevector(load(2), load(3), 2, 6, 3, 7);
  store(0, __builtin_shufflevector(front, lower_front, 0, 1, 4, 5));
  store(1, __builtin_shufflevector(front, lower_front, 2, 3, 6, 7));
  store(2, __builtin_shufflevector(back, lower_back, 0, 1, 4, 5));
  store(3, __builtin_shufflevector(back, lower_back, 2, 3, 6, 7));
}

/// Copies every element of `Bytes` bytes between the buffer and row-major order.
template <Direction Way, Int Bytes>
[[gnu::flatten]] void copy_elements(std::span<const Int> row_offsets, std::span<const Int> columns,
                                    std::byte* buffer, std::byte* dense) {
  const Int height = std::ssize(row_offsets);
  const Int width = std::ssize(columns);
  const Int* const rows = row_offsets.data();
  for (Int top = 0; top < height; top += band) {
    const Int bottom = std::min(top + band, height);
    const bool contiguous = std::adjacent_find(rows + top, rows + bottom, [](Int a, Int b) {
                              return b != a + 1;
                            }) == rows + bottom;
    Int j = 0;
    // Whole cache lines of four rows at a time: those of all rows may share one set of the cache.
    while (Bytes == 4 && contiguous && (bottom - top) % 4 == 0 && j + 4 <= width) {
      const Int end = j + std::min(band, (width - j) / 4 * 4);
      for (Int next = end; next < std::min(end + band, width); ++next)
        __builtin_prefetch(buffer + (rows[top] + columns[next]) * Bytes);
      for (Int i = top; i < bottom; i += 4) {
        for (Int left = j; left < end; left += 4) {
          const auto placed_at = [&](Int k) {
            return buffer + (rows[i] + columns[left + k]) * Bytes;
          };
          const auto plain_at = [&](Int k) { return dense + ((i + k) * width + left) * Bytes; };
          const std::array placed{placed_at(0), placed_at(1), placed_at(2), placed_at(3)};
          const std::array plain{plain_at(0), plain_at(1), plain_at(2), plain_at(3)};
          Way == Direction::scatter ? transpose(plain, placed) : transpose(placed, plain);
        }
      }
      j = end;
    }
    for (; j < width; ++j) {
      for (Int i = top; i < bottom; ++i) {
        std::byte* const placed = buffer + (rows[i] + columns[j]) * Bytes;
        std::byte* const plain = dense + (i * width + j) * Bytes;
        Way == Direction::scatter ? std::memcpy(placed, plain, Bytes)
                                  : std::memcpy(plain, placed, Bytes);
      }
    }
  }
}

template <Direction Way>
void copy_rows(const Buffer& buffer, std::span<const Int> rows, std::span<const Int> columns,
               std::byte* dense) {
  switch (byte_size(buffer.type.dtype)) {
    case 1: return copy_elements<Way, 1>(rows, columns, buffer.data, dense);
    case 2: return copy_elements<Way, 2>(rows, columns, buffer.data, dense);
    case 4: return copy_elements<Way, 4>(rows, columns, buffer.data, dense);
    default: return copy_elements<Way, 8>(rows, columns, buffer.data, dense);
  }
}

bool is_row_major(const Buffer& buffer) {
  return buffer.placement == Layout().place(buffer.type.shape);
}

template <Direction Way>
void copy(const Buffer& buffer, std::span<std::byte> dense) {
  if (dense.empty()) return;
  if (is_row_major(buffer)) {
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
  const bool row_major = is_row_major(*this);
  const Grid grid = row_major ? Grid{.columns = {0}} : grid_of(type.shape, placement);
  const Int width = std::ssize(grid.columns);
  const Int step = std::max<Int>(cached_elements / (band * width), 1) * band * width;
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
