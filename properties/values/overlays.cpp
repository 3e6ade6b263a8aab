#include "properties/values/overlays.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <span>

#include "support/vector_code.h"

namespace tensorcheck {
namespace {

std::uint64_t nan_bits(NanKind kind, DType type, std::uint64_t random) {
  const std::uint64_t sign = std::uint64_t{1} << (bit_width(type) - 1);
  const std::uint64_t fraction = (std::uint64_t{1} << (float_format(type).precision - 1)) - 1;
  const std::uint64_t exponent = (sign - 1) & ~fraction;
  const std::uint64_t quiet = std::bit_floor(fraction);
  switch (kind) {
    case NanKind::quiet: return exponent | quiet;
    case NanKind::lowest_bit: return exponent | 1;
    case NanKind::all_bits: return exponent | fraction;
    case NanKind::negative_quiet: return sign | exponent | quiet;
    case NanKind::negative_lowest_bit: return sign | exponent | 1;
    case NanKind::negative_all_bits: return sign | exponent | fraction;
    case NanKind::drawn: break;
  }
  return (random & sign) | exponent | std::max<std::uint64_t>(random & fraction, 1);
}

/// Calls `use` with the elements of `tensor` as unsigned integers of their size.
void with_words(Tensor& tensor, const auto& use) {
  const auto as = [&]<class Word>(Word) {
    use(std::span(reinterpret_cast<Word*>(tensor.bytes().data()), tensor.size()));
  };
  switch (byte_size(tensor.dtype())) {
    case 1: return as(std::uint8_t{});
    case 2: return as(std::uint16_t{});
    case 4: return as(std::uint32_t{});
    default: return as(std::uint64_t{});
  }
}

/// Sets every `step`th element from `begin` up to `end`, as far as `part` has them. A `step` other
/// than 1 needs a `begin` within it.
void set_range(Tensor& part, Int begin, Int end, Int step, double value) {
  begin = std::max<Int>(begin, 0);
  end = std::min(end, part.size());
  if (begin >= end) return;
  part.set(begin, value);
  with_words(part, [&](auto words) {
    const auto word = words[begin];
    if (step == 1) return std::fill(words.begin() + begin, words.begin() + end, word);
    for (Int i = begin; i < end; i += step) words[i] = word;
  });
}

void lay_along_rows(const Fill& fill, Int first, Tensor& part) {
  const Int length = fill.rows.length;
  for (Int row = first / length; row * length < first + part.size(); ++row) {
    const Stretch& stretch = fill.stretches[row % fill.stretches.size()];
    const auto lay = [&](Int begin, Int end) {
      const Int start = row * length - first;
      set_range(part, start + std::clamp<Int>(begin, 0, length),
                start + std::clamp<Int>(end, 0, length), 1, stretch.value);
    };
    if (stretch.begin <= stretch.end) {
      lay(stretch.begin, stretch.end);
    } else {
      lay(0, stretch.end);
      lay(stretch.begin, length);
    }
  }
}

/// Neighbours in memory have the same position in different rows, whose stretches take turns.
void lay_across_rows(const Fill& fill, Int first, Tensor& part) {
  const auto [length, stride] = fill.rows;
  const Int count = std::ssize(fill.stretches);
  for (Int begin = 0, end = 0; begin < part.size(); begin = end) {
    const Int flat = first + begin;
    const Int position = flat / stride % length;
    Int turn = (flat / stride / length * stride + flat % stride) % count;
    end = begin + std::min(part.size() - begin, stride - flat % stride);
    for (Int i = begin; i < std::min(end, begin + count); ++i) {
      const Stretch& stretch = fill.stretches[turn];
      if (stretch.covers(position)) set_range(part, i, end, count, stretch.value);
      if (++turn == count) turn = 0;
    }
  }
}

template <class Word>
void vary_nans_in(std::span<Word> words, DType type, const Fill& fill, Int first) {
  const FloatFormat& format = float_format(type);
  const auto magnitude = static_cast<Word>(format.has_sign ? nan_bits(NanKind::all_bits, type, 0)
                                                           : encode_float(NAN, type));
  const auto least_nan =
      format.has_infinity ? static_cast<Word>(nan_bits(NanKind::lowest_bit, type, 0)) : magnitude;
  // Without an infinity there is no payload to choose.
  const Word always_set = format.has_infinity ? 0 : magnitude;
  std::array<std::uint8_t, 1024> marks;
  for (; !words.empty(); first += std::ssize(marks)) {
    const std::size_t count = std::min(marks.size(), words.size());
    for (std::size_t i = 0; i < count; ++i) marks[i] = (words[i] & magnitude) >= least_nan ? 1 : 0;
    for (std::size_t i = 0; i < count; ++i) {
      const void* const next = std::memchr(&marks[i], 1, count - i);
      if (next == nullptr) break;
      i = static_cast<const std::uint8_t*>(next) - marks.data();
      const NanKind kind = fill.nans[(first + i) % fill.nans.size()];
      words[i] = static_cast<Word>(nan_bits(kind, type, mix(0, first + i)) | always_set);
    }
    words = words.subspan(count);
  }
}

}  // namespace

void lay_stretches(const Fill& fill, Int first, Tensor& part) {
  if (fill.stretches.empty()) return;
  fill.rows.stride == 1 ? lay_along_rows(fill, first, part) : lay_across_rows(fill, first, part);
}

void vary_nans(const Fill& fill, Int first, Tensor& part) {
  const DType type = part.dtype();
  if (fill.nans.empty() || !is_float(type) || !float_format(type).has_nan) return;
  with_words(part, [&]<class Word>(std::span<Word> words) {
    vectorized<vary_nans_in<Word>>(words, type, fill, first);
  });
}

}  // namespace tensorcheck
