#include "properties/values/quick_fill.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "properties/values/set_elements.h"
#include "properties/values/split_mix.h"
#include "support/vector_code.h"

namespace tensorcheck {
namespace {

constexpr Int block_elements = 1024;
constexpr std::uint32_t float_bias = 127;
/// Elements are replaced in stretches that have this many each. So many leave about as many sums
/// without one as independent draws would.
constexpr Int replaced_in_stretch = 8;

/// Word i of a stream is the low half of mix(seed, i / 2) for an even i, and else the high half.
class Words {
 public:
  Words(std::uint64_t seed, Int first, Int count) : skipped_(first % 2) {
    std::uint64_t state = seed + first / 2 * split_mix::increment;
    for (Int i = 0, pairs = (skipped_ + count + 1) / 2; i < pairs; ++i) {
      state += split_mix::increment;
      std::uint64_t pair = split_mix::scrambled(state);
      if constexpr (std::endian::native == std::endian::big) pair = std::rotl(pair, 32);
      std::memcpy(&words_[2 * i], &pair, sizeof pair);
    }
  }

  std::uint32_t operator[](Int i) const { return words_[skipped_ + i]; }

 private:
  Int skipped_;
  alignas(64) std::array<std::uint32_t, block_elements + 2> words_;
};

/// Nearly uniform for a `count` well below 2^16.
std::int32_t roughly_below(std::uint32_t count, std::uint32_t word) {
  return static_cast<std::int32_t>((word >> 16) * count >> 16);
}

TENSORCHECK_VECTOR_CODE
void draw_block(const Fill& fill, Int first, Int count, float* __restrict to) {
  const Words words(fill.seed, first, count);
  const auto low = static_cast<float>(fill.low);
  if (fill.distribution == Distribution::quick_integers) {
    const std::uint32_t choices = static_cast<std::uint32_t>(fill.high - fill.low) + 1;
    const auto step = static_cast<float>(fill.step);
    for (Int i = 0; i < count; ++i)
      to[i] = (low + static_cast<float>(roughly_below(choices, words[i]))) * step;
    return;
  }
  // Counting from zero keeps the mantissas of small numbers full. Odd counts are symmetric.
  if (fill.low == -fill.high) {
    const auto unit = static_cast<float>(fill.high * 0x1p-31);
    for (Int i = 0; i < count; ++i)
      to[i] = static_cast<float>(static_cast<std::int32_t>(words[i] | 1)) * unit;
  } else {
    const auto unit = static_cast<float>((fill.high - fill.low) * 0x1p-31);
    for (Int i = 0; i < count; ++i)
      to[i] = low + static_cast<float>(static_cast<std::int32_t>(words[i] >> 1 | 1)) * unit;
  }
  if (fill.spread == 0) return;
  const Words shifts(mix(~fill.seed, 0), first, count);
  const auto choices = static_cast<std::uint32_t>(fill.spread + 1);
  for (Int i = 0; i < count; ++i)
    to[i] *= std::bit_cast<float>((float_bias - roughly_below(choices, shifts[i])) << 23);
}

void replace_rare_elements(const Fill& fill, Int first, Tensor& part) {
  const std::uint64_t seed = mix(~fill.seed, 1);
  const Int stretch = replaced_in_stretch * fill.rarity;
  for (Int start = first / stretch * stretch; start < first + part.size(); start += stretch) {
    for (Int k = 0, drawn_before = start / fill.rarity; k < replaced_in_stretch; ++k) {
      const std::uint64_t random = mix(seed, drawn_before + k);
      const Int i = start - first + static_cast<Int>(split_mix::below(stretch, random));
      if (i >= 0 && i < part.size())
        part.set(i, fill.values[split_mix::below(fill.values.size(), mix(random, 0))]);
    }
  }
}

}  // namespace

bool has_quick_form(const Fill& fill) {
  // Within these, no step in f32 underflows or overflows.
  const auto moderate = [](double number) {
    return number == 0 || (std::abs(number) >= 0x1p-20 && std::abs(number) <= 0x1p20);
  };
  const bool integers = fill.distribution == Distribution::integers ||
                        fill.distribution == Distribution::quick_integers;
  return fill.distribution != Distribution::literal && moderate(fill.low) && moderate(fill.high) &&
         (!integers || (moderate(fill.step) && fill.high - fill.low < 256)) && fill.spread <= 64 &&
         fill.sparsity == 0 && (fill.rarity == 0 || (fill.rarity >= 16 && fill.rarity <= 1 << 30));
}

void draw_quickly(const Fill& fill, Int first, Tensor& part) {
  for (Int done = 0; done < part.size(); done += block_elements) {
    const Int count = std::min(block_elements, part.size() - done);
    if (part.dtype() == DType::f32) {
      draw_block(fill, first + done, count, reinterpret_cast<float*>(part.bytes().data()) + done);
      continue;
    }
    std::array<float, block_elements> drawn;
    draw_block(fill, first + done, count, drawn.data());
    std::array<double, block_elements> widened;
    std::copy_n(drawn.begin(), count, widened.begin());
    set_elements(part, done, std::span(widened).first(count));
  }
  if (fill.rarity != 0) replace_rare_elements(fill, first, part);
}

}  // namespace tensorcheck
