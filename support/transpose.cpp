#include "support/transpose.h"

#include <algorithm>

#include "reference/tensor/shape.h"
#include "support/vector_targets.h"

#define HWY_TARGET_INCLUDE "support/transpose.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tensorcheck::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr Int side = transposed_side;

/// `from(i)` and `to(i)` give where line i of the square starts.
template <class From, class To>
HWY_INLINE void transpose(From from, To to) {
#if HWY_TARGET == HWY_SCALAR
  for (Int i = 0; i < side * side; ++i)
    hwy::CopyBytes<4>(from(i / side) + i % side, to(i % side) + i / side);
#else
  // Each 16 bytes of a vector hold a square of 4. Loads can place those, which leaves only the
  // cheap shuffles within them.
  const hn::CappedTag<std::uint32_t, side> tag;
  constexpr Int lanes = hn::MaxLanes(decltype(tag)());
#pragma GCC unroll 4
  for (Int square = 0; square < 2 * side / lanes; ++square) {
    const Int top = square / 2 * lanes;
    const Int left = square % 2 * 4;
    hn::Vec<decltype(tag)> lines[4];
#pragma GCC unroll 4
    for (Int i = 0; i < 4; ++i) {
#if HWY_MAX_BYTES == 16
      lines[i] = hn::LoadU(tag, from(top + i) + left);
#else
      const hn::Half<decltype(tag)> half;
      lines[i] = hn::Combine(tag, hn::LoadU(half, from(top + i + 4) + left),
                             hn::LoadU(half, from(top + i) + left));
#endif
    }
    const auto even_low = hn::InterleaveLower(tag, lines[0], lines[2]);
    const auto even_high = hn::InterleaveUpper(tag, lines[0], lines[2]);
    const auto odd_low = hn::InterleaveLower(tag, lines[1], lines[3]);
    const auto odd_high = hn::InterleaveUpper(tag, lines[1], lines[3]);
    hn::StoreU(hn::InterleaveLower(tag, even_low, odd_low), tag, to(left) + top);
    hn::StoreU(hn::InterleaveUpper(tag, even_low, odd_low), tag, to(left + 1) + top);
    hn::StoreU(hn::InterleaveLower(tag, even_high, odd_high), tag, to(left + 2) + top);
    hn::StoreU(hn::InterleaveUpper(tag, even_high, odd_high), tag, to(left + 3) + top);
  }
#endif
}

/// A constant `dense` is the source. The last squares overlap the ones before them.
template <class Dense>
void copy_squares(ScatteredColumns columns, Dense* dense) {
  constexpr Int ahead = 4 * side;
  const Int columns_in_line = columns.height > side ? 1 : 2;
  const Int width = std::ssize(columns.offsets);
  for (Int j = 0; j < width; j += side) {
    const Int left = std::min(j, width - side);
    const Int end = std::min(j + ahead + side, width);
    for (Int next = j + ahead; next < end; next += columns_in_line)
      __builtin_prefetch(columns.buffer + columns.offsets[next]);
    for (Int i = 0; i < columns.height; i += side) {
      const Int top = std::min(i, columns.height - side);
      const auto placed = [&](Int k) { return columns.buffer + top + columns.offsets[left + k]; };
      const auto plain = [&](Int k) { return dense + (top + k) * width + left; };
      if constexpr (std::is_const_v<Dense>) {
        transpose(plain, placed);
      } else {
        transpose(placed, plain);
      }
    }
  }
}

}  // namespace
}  // namespace tensorcheck::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensorcheck {

void scatter_rows(const std::uint32_t* dense, const ScatteredColumns& columns) {
  TENSORCHECK_DISPATCH(copy_squares<const std::uint32_t>)(columns, dense);
}

void gather_rows(const ScatteredColumns& columns, std::uint32_t* dense) {
  TENSORCHECK_DISPATCH(copy_squares<std::uint32_t>)(columns, dense);
}

}  // namespace tensorcheck
#endif
