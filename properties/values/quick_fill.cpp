#include "properties/values/quick_fill.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>

#include "support/set_elements.h"
#include "support/split_mix.h"
#include "support/vector_code.h"

namespace tensorcheck {
namespace {

constexpr Int quick_block_elements = 256;
constexpr std::uint32_t float_bias = 127;
/// Elements are replaced in stretches that have this many each. So many leave about as many sums
/// without one as independent draws would.
constexpr Int replaced_in_stretch = 8;

/// Word `j` of the block that has this key. Vector units multiply 32 bits much faster than 64. The
/// shifts and multipliers are those of a hash of low bias, found with Wellons's Hash Prospector.
std::uint32_t word(std::uint64_t key, std::uint32_t j) {
  std::uint32_t x = static_cast<std::uint32_t>(key) + j * 0x9E3779B9;
  x = (x ^ x >> 16) * 0x21F0AAAD;
  x = ((x ^ x >> 15) + static_cast<std::uint32_t>(key >> 32)) * 0x735A2D97;
  return x ^ x >> 15;
}

/// Calls `use` with each position of a block and a nearly uniform integer below `count`, which is
/// well below 2^16. One word serves two positions.
template <class Use>
void for_each_small_draw(std::uint64_t key, std::uint32_t count, Use use) {
  constexpr std::uint32_t half = quick_block_elements / 2;
  for (std::uint32_t j = 0; j < half; ++j) {
    const std::uint32_t both = word(key, j);
    use(j, static_cast<std::int32_t>((both & 0xFFFF) * count >> 16));
    use(j + half, static_cast<std::int32_t>((both >> 16) * count >> 16));
  }
}

std::uint32_t choices_of(const Fill& fill) {
  return static_cast<std::uint32_t>(fill.high - fill.low) + 1;
}

float chosen(float low, std::int32_t choice, float step) {
  return (low + static_cast<float>(choice)) * step;
}

void draw_quick_block(const Fill& fill, Int block, float* __restrict to) {
  const std::uint64_t key = mix(fill.seed, block);
  const auto low = static_cast<float>(fill.low);
  if (fill.distribution == Distribution::quick_integers) {
    const auto step = static_cast<float>(fill.step);
    for_each_small_draw(key, choices_of(fill),
                        [&](Int j, std::int32_t choice) { to[j] = chosen(low, choice, step); });
    return;
  }
  // Counting from zero keeps the mantissas of small numbers full. Odd counts are symmetric.
  if (fill.low == -fill.high) {
    const auto unit = static_cast<float>(fill.high * 0x1p-31);
    for (std::uint32_t j = 0; j < quick_block_elements; ++j)
      to[j] = static_cast<float>(static_cast<std::int32_t>(word(key, j) | 1)) * unit;
  } else {
    const auto unit = static_cast<float>((fill.high - fill.low) * 0x1p-31);
    for (std::uint32_t j = 0; j < quick_block_elements; ++j)
      to[j] = low + static_cast<float>(static_cast<std::int32_t>(word(key, j) >> 1 | 1)) * unit;
  }
  if (fill.spread == 0) return;
  for_each_small_draw(mix(key, 0), fill.spread + 1, [&](Int j, std::int32_t shift) {
    to[j] *= std::bit_cast<float>((float_bias - shift) << 23);
  });
}

void draw_floats(const Fill& fill, Int first, std::span<float> to) {
  while (!to.empty()) {
    const Int skipped = first % quick_block_elements;
    const Int count = std::min(quick_block_elements - skipped, std::ssize(to));
    std::array<float, quick_block_elements> spare;
    const bool whole = count == quick_block_elements;
    draw_quick_block(fill, first / quick_block_elements, whole ? to.data() : spare.data());
    if (!whole) std::copy_n(&spare[skipped], count, to.begin());
    first += count;
    to = to.subspan(count);
  }
}

void draw_converted(const Fill& fill, Int first, Tensor& part) {
  constexpr Int step = 8 * quick_block_elements;
  for (Int done = 0; done < part.size(); done += step) {
    const Int count = std::min(step, part.size() - done);
    std::array<float, step> drawn;
    vectorized<draw_floats>(fill, first + done, std::span(drawn).first(count));
    std::array<double, step> widened;
    std::copy_n(drawn.begin(), count, widened.begin());
    set_elements(part, done, std::span(widened).first(count));
  }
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

bool is_quick(const Fill& fill) {
  return fill.distribution == Distribution::quick_integers ||
         fill.distribution == Distribution::quick_reals;
}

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

Tensor quick_choices(const Fill& fill, DType dtype) {
  std::vector<double> numbers(choices_of(fill));
  for (std::int32_t i = 0; i < std::ssize(numbers); ++i)
    numbers[i] = chosen(static_cast<float>(fill.low), i, static_cast<float>(fill.step));
  return {{dtype, {std::ssize(numbers)}}, numbers};
}

void draw_quickly(const Fill& fill, Int first, Tensor& part) {
  if (part.dtype() == DType::f32) {
    vectorized<draw_floats>(fill, first,
                            std::span(reinterpret_cast<float*>(part.bytes().data()), part.size()));
  } else {
    draw_converted(fill, first, part);
  }
  if (fill.rarity != 0) replace_rare_elements(fill, first, part);
}

}  // namespace tensorcheck
