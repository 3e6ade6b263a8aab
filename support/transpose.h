#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tensorcheck {

/// Elements are transposed in squares of this side.
inline constexpr std::int64_t transposed_side = 8;
inline constexpr std::int64_t widest_transposed_bytes = 4;

/// A matrix of at least `transposed_side` rows and columns. The elements of each column lie side by
/// side, from its offset in `buffer` on.
struct ScatteredColumns {
  std::byte* buffer;
  std::int64_t element_bytes;
  std::span<const std::int64_t> offsets;
  std::int64_t height;
};

/// These copy from and to row-major order.
void scatter_rows(const std::byte* dense, const ScatteredColumns& columns);
void gather_rows(const ScatteredColumns& columns, std::byte* dense);

}  // namespace tensorcheck
