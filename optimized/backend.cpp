#include "optimized/backend.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "support/vector_code.h"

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

/// Elements of four bytes are transposed in squares of this side.
constexpr Int side = 8;
using Quad [[gnu::vector_size(16)]] = std::uint32_t;
using Line [[gnu::vector_size(32)]] = std::uint32_t;

/// `from(i)` and `to(i)` give where line i of the square starts.
template <class From, class To>
void transpose(From from, To to) {
  // Loads can place the halves, which leaves only the cheap shuffles within a half.
#pragma GCC unroll 2
  for (Int half = 0; half < 2; ++half) {
    std::array<Line, 4> in;
#pragma GCC unroll 4
    for (Int i = 0; i < 4; ++i) {
      Quad upper;
      Quad lower;
      std::memcpy(&upper, from(i) + half * sizeof(Quad), sizeof(Quad));
      std::memcpy(&lower, from(i + 4) + half * sizeof(Quad), sizeof(Quad));
      in[i] = __builtin_shufflevector(upper, lower, 0, 1, 2, 3, 4, 5, 6, 7);
    }
#pragma GCC unroll 2
    for (Int round = 0; round < 2; ++round) {
      in = {__builtin_shufflevector(in[0], in[2], 0, 8, 1, 9, 4, 12, 5, 13),
            __builtin_shufflevector(in[0], in[2], 2, 10, 3, 11, 6, 14, 7, 15),
            __builtin_shufflevector(in[1], in[3], 0, 8, 1, 9, 4, 12, 5, 13),
            __builtin_shufflevector(in[1], in[3], 2, 10, 3, 11, 6, 14, 7, 15)};
    }
#pragma GCC unroll 4
    for (Int i = 0; i < 4; ++i) {
      const Line line = in[i];
      std::memcpy(to(4 * half + i), &line, sizeof line);
    }
  }
}

/// Copies `height` rows of four-byte elements, which lie side by side from `buffer` on. There must
/// be at least `side` rows and columns; the last squares overlap the ones before them.
template <Direction Way>
void copy_squares(Int height, std::span<const Int> columns, std::byte* buffer, std::byte* dense) {
  constexpr Int bytes = 4;
  constexpr Int ahead = 4 * side;
  const Int columns_in_line = height > side ? 1 : 2;
  const Int width = std::ssize(columns);
  for (Int j = 0; j < width; j += side) {
    const Int left = std::min(j, width - side);
    const Int end = std::min(j + ahead + side, width);
    for (Int next = j + ahead; next < end; next += columns_in_line)
      __builtin_prefetch(buffer + columns[next] * bytes);
    for (Int i = 0; i < height; i += side) {
      const Int top = std::min(i, height - side);
      const auto placed = [&](Int k) { return buffer + (top + columns[left + k]) * bytes; };
      const auto plain = [&](Int k) { return dense + ((top + k) * width + left) * bytes; };
      Way == Direction::scatter ? transpose(plain, placed) : transpose(placed, plain);
    }
  }
}

TENSORCHECK_VECTOR_CODE
void copy_squares(Direction way, Int height, std::span<const Int> columns, std::byte* buffer,
                  std::byte* dense) {
  way == Direction::scatter ? copy_squares<Direction::scatter>(height, columns, buffer, dense)
                            : copy_squares<Direction::gather>(height, columns, buffer, dense);
}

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
    if (Bytes == 4 && height >= side && width >= side) {
      copy_squares(Way, height, columns, buffer + rows[0] * Bytes, dense);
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
  const Int height = !row_major && adjacent_rows(grid.rows) == side ? side : band;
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
