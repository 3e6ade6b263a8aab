#include "support/transpose.h"

#include <algorithm>
#include <type_traits>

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
#if HWY_TARGET == HWY_SCALAR
template <class Word, class From, class To>
HWY_INLINE void transpose(Word, From from, To to) {
  for (Int i = 0; i < side * side; ++i)
    hwy::CopyBytes<sizeof(Word)>(from(i / side) + i % side, to(i % side) + i / side);
}
#else
template <class Word, class From, class To>
HWY_INLINE void transpose(Word, From from, To to) {
  const hn::CappedTag<Word, side> tag;
  hn::Vec<decltype(tag)> lines[side];
  for (Int i = 0; i < side; ++i) lines[i] = hn::LoadU(tag, from(i));
  // Each perfect shuffle moves one bit of an element's line into its position, and one back.
#pragma GCC unroll 3
  for (Int bit = 1; bit < side; bit *= 2) {
    hn::Vec<decltype(tag)> shuffled[side];
    for (Int i = 0; i < side / 2; ++i) {
      shuffled[2 * i] = hn::InterleaveLower(tag, lines[i], lines[i + side / 2]);
      shuffled[2 * i + 1] = hn::InterleaveUpper(tag, lines[i], lines[i + side / 2]);
    }
    for (Int i = 0; i < side; ++i) lines[i] = shuffled[i];
  }
  for (Int i = 0; i < side; ++i) hn::StoreU(lines[i], tag, to(i));
}

template <class From, class To>
HWY_INLINE void transpose(std::uint32_t, From from, To to) {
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
}
#endif

/// A constant `dense` is the source. The last squares overlap the ones before them.
template <class Dense>
void copy_squares(ScatteredColumns columns, Dense* dense) {
  using Word = std::remove_const_t<Dense>;
  constexpr Int ahead = 4 * side;
  Word* const buffer = reinterpret_cast<Word*>(columns.buffer);
  const Int columns_in_line = columns.height > side ? 1 : 2;
  const Int width = std::ssize(columns.offsets);
  for (Int j = 0; j < width; j += side) {
    const Int left = std::min(j, width - side);
    const Int end = std::min(j + ahead + side, width);
    for (Int next = j + ahead; next < end; next += columns_in_line)
      __builtin_prefetch(buffer + columns.offsets[next]);
    for (Int i = 0; i < columns.height; i += side) {
      const Int top = std::min(i, columns.height - side);
      const auto placed = [&](Int k) { return buffer + top + columns.offsets[left + k]; };
      const auto plain = [&](Int k) { return dense + (top + k) * width + left; };
      if constexpr (std::is_const_v<Dense>) {
        transpose(Word(), plain, placed);
      } else {
        transpose(Word(), placed, plain);
      }
    }
  }
}

template <class Byte>
void copy_columns(const ScatteredColumns& columns, Byte* dense) {
  constexpr bool reads = std::is_const_v<Byte>;
  using Word8 = std::conditional_t<reads, const std::uint8_t, std::uint8_t>;
  using Word16 = std::conditional_t<reads, const std::uint16_t, std::uint16_t>;
  using Word32 = std::conditional_t<reads, const std::uint32_t, std::uint32_t>;
  switch (columns.element_bytes) {
    case 1: return copy_squares(columns, reinterpret_cast<Word8*>(dense));
    case 2: return copy_squares(columns, reinterpret_cast<Word16*>(dense));
    default: return copy_squares(columns, reinterpret_cast<Word32*>(dense));
  }
}

}  // namespace
}  // namespace tensorcheck::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensorcheck {

void scatter_rows(const std::byte* dense, const ScatteredColumns& columns) {
  TENSORCHECK_DISPATCH(copy_columns<const std::byte>)(columns, dense);
}

void gather_rows(const ScatteredColumns& columns, std::byte* dense) {
  TENSORCHECK_DISPATCH(copy_columns<std::byte>)(columns, dense);
}

}  // namespace tensorcheck
#endif
