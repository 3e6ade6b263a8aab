#include "properties/values/fill.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <tuple>
#include <utility>

#include "properties/values/overlays.h"
#include "properties/values/quick_fill.h"
#include "support/set_elements.h"
#include "support/split_mix.h"
#include "support/vector_code.h"

namespace tensorcheck {
namespace {

constexpr Int block_elements = 512;
constexpr Int double_bias = 1023;
using Block = std::array<double, block_elements>;

using split_mix::below;

/// The same in a form that vector code has.
std::uint64_t below(std::uint32_t count, std::uint64_t random) {
  return ((random >> 32) * count + ((random & 0xFFFFFFFF) * count >> 32)) >> 32;
}

bool is_same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

bool is_quick(const Fill& fill) {
  return fill.distribution == Distribution::quick_integers ||
         fill.distribution == Distribution::quick_reals;
}

void validate(const Fill& fill) {
  const bool needs_values = fill.distribution == Distribution::literal || fill.rarity != 0;
  require(!needs_values || !fill.values.empty(), "a fill has no values to choose from");
  require(fill.low <= fill.high && std::isfinite(fill.high - fill.low),
          "a fill's range is empty or infinite");
  require(fill.distribution != Distribution::integers || fill.high - fill.low < 0x1p63,
          "a fill's range of integers is too wide");
  require(fill.sparsity >= 0 && fill.rarity >= 0 && fill.spread >= 0 && fill.spread <= 1100,
          "a fill's sparsity, rarity or spread is out of range");
  require(!is_quick(fill) || has_quick_form(fill),
          "a fill's numbers are out of range for a quick distribution");
  require(fill.stretches.empty() || (fill.rows.length > 0 && fill.rows.stride > 0),
          "a fill with stretches needs the length and the stride of its rows");
}

/// Elements `first` and on of a recipe that is not literal. `Count` holds each of its counts.
template <class Count>
void draw_block(const Fill& fill, Int first, Int count, Block& block) {
  std::array<std::uint64_t, block_elements> random;
  // This is mix(fill.seed, first + i), with one multiplication fewer.
  std::uint64_t state = fill.seed + first * split_mix::increment;
  for (Int i = 0; i < count; ++i, state += split_mix::increment) random[i] = mix(state, 0);
  const double low = fill.low;
  const double range = fill.high - fill.low;
  if (fill.distribution == Distribution::integers) {
    const Count choices = static_cast<Count>(range) + 1;
    const double step = fill.step;
    for (Int i = 0; i < count; ++i)
      block[i] = (low + static_cast<double>(below(choices, random[i]))) * step;
  } else {
    for (Int i = 0; i < count; ++i)
      block[i] = low + range * static_cast<double>(random[i] >> 11) * 0x1p-53;
    const Count shifts = fill.spread + 1;
    for (Int i = 0; i < count && shifts > 1; ++i) {
      const std::uint64_t shift = below(shifts, mix(random[i], 4));
      if constexpr (sizeof(Count) < sizeof(std::uint64_t)) {
        block[i] *= std::bit_cast<double>((double_bias - shift) << 52);
      } else {
        block[i] = std::ldexp(block[i], -static_cast<int>(shift));
      }
    }
  }
  if (const Count sparsity = fill.sparsity; sparsity != 0) {
    for (Int i = 0; i < count; ++i)
      block[i] = below(sparsity, mix(random[i], 3)) == 0 ? block[i] : 0;
  }
  if (const Count rarity = fill.rarity; rarity != 0) {
    std::array<std::uint8_t, block_elements> rare;
    for (Int i = 0; i < count; ++i) rare[i] = below(rarity, mix(random[i], 1)) == 0 ? 1 : 0;
    for (const void* next = rare.data();
         (next = std::memchr(
              next, 1, rare.data() + count - static_cast<const std::uint8_t*>(next))) != nullptr;) {
      const Int i = static_cast<const std::uint8_t*>(next) - rare.data();
      block[i] = fill.values[below(fill.values.size(), mix(random[i], 2))];
      rare[i] = 0;
    }
  }
}

void fill_block(const Fill& fill, Int first, Int count, Block& block) {
  constexpr Int small = Int{1} << 31;
  if (fill.distribution == Distribution::literal) {
    for (Int i = 0; i < count; ++i) block[i] = fill.values[(first + i) % fill.values.size()];
  } else if (fill.spread < double_bias && fill.sparsity < small && fill.rarity < small &&
             (fill.distribution == Distribution::reals || fill.high - fill.low < small)) {
    vectorized<draw_block<std::uint32_t>>(fill, first, count, block);
  } else {
    draw_block<std::uint64_t>(fill, first, count, block);
  }
}

void draw_in_blocks(const Fill& fill, Int first, Tensor& part) {
  Block block;
  for (Int done = 0; done < part.size(); done += block_elements) {
    const Int count = std::min(block_elements, part.size() - done);
    fill_block(fill, first + done, count, block);
    set_elements(part, done, std::span(block).first(count));
  }
}

}  // namespace

bool Stretch::operator==(const Stretch& other) const {
  return begin == other.begin && end == other.end && is_same(value, other.value);
}

bool Fill::operator==(const Fill& other) const {
  const auto rest = [](const Fill& fill) {
    return std::tie(fill.distribution, fill.seed, fill.low, fill.high, fill.step, fill.spread,
                    fill.sparsity, fill.rarity, fill.stretches, fill.rows, fill.nans);
  };
  return rest(*this) == rest(other) && std::ranges::equal(values, other.values, is_same);
}

Fill Fill::literal(std::vector<double> values) { return {.values = std::move(values)}; }

Fill Fill::integers(std::uint64_t seed, double low, double high, double step) {
  return {Distribution::integers, seed, low, high, step};
}

Fill Fill::reals(std::uint64_t seed, double low, double high, Int spread) {
  return {.distribution = Distribution::reals,
          .seed = seed,
          .low = low,
          .high = high,
          .spread = spread};
}

Fill Fill::mixed_with(std::vector<double> choices, Int one_in) const {
  Fill fill = *this;
  fill.values = std::move(choices);
  fill.rarity = one_in;
  return fill;
}

Fill Fill::quickened() const {
  Fill fill = *this;
  if (!has_quick_form(fill)) return fill;
  if (distribution == Distribution::integers) fill.distribution = Distribution::quick_integers;
  if (distribution == Distribution::reals) fill.distribution = Distribution::quick_reals;
  return fill;
}

Fill Fill::fitted_to(DType type) const {
  if (type == DType::e8m0) return integers(seed, 1, 1).mixed_with({0.25, 0.5, 1, 2, 4}, 1);
  Fill fill = *this;
  if (!is_float(type) && distribution == Distribution::integers) {
    fill.step = 1;
    fill.high = std::min(high, static_cast<double>(max_integer(type)));
    fill.low = std::clamp(low, static_cast<double>(min_integer(type)), fill.high);
  } else if (type == DType::f4_e2m1 && distribution == Distribution::reals) {
    const double largest = float_format(type).max_finite;
    fill.low = low < 0 ? -largest : std::min(low, 1.0);
    fill.high = high > 0 ? largest : std::max(high, -1.0);
    fill.spread = 1;
  }
  return fill;
}

bool Fill::sign_symmetric() const {
  return (distribution == Distribution::reals || distribution == Distribution::quick_reals) &&
         low == -high && rarity == 0 && stretches.empty();
}

Tensor materialize(const Fill& fill, const TensorType& type) {
  return Tensor::from_parts(type, [&](Int first, Tensor& part) { materialize(fill, first, part); });
}

void materialize(const Fill& fill, Int first, Tensor& part) {
  if (part.size() == 0) return;
  validate(fill);
  is_quick(fill) ? draw_quickly(fill, first, part) : draw_in_blocks(fill, first, part);
  lay_stretches(fill, first, part);
  vary_nans(fill, first, part);
}

std::uint64_t mix(std::uint64_t seed, std::uint64_t counter) {
  return split_mix::nth(seed, counter);
}

std::vector<double> edges_of_rounding(DType type) {
  const double all_whole = 0.5 / float_format(type).unit_roundoff;
  std::vector<double> edges;
  for (const double edge : {0.5 - ulp(0.25, type), all_whole / 2 + 0.5, all_whole / 2 + 1,
                            all_whole - 0.5, all_whole + 1})
    edges.insert(edges.end(), {edge, -edge});
  return edges;
}

std::vector<double> special_values(DType type, const Numerics& numerics) {
  if (!is_float(type)) {
    const auto least = static_cast<double>(min_integer(type));
    const auto most = static_cast<double>(max_integer(type));
    return {0, 1, -1, least, least + 1, most, most - 1};
  }
  const FloatFormat& format = float_format(type);
  // Ties and limits of the integer types, then ties of bf16 and f16, and f16's limit.
  std::vector<double> magnitudes{0,
                                 0.5,
                                 1,
                                 1.5,
                                 2.5,
                                 127.5,
                                 128.5,
                                 255.5,
                                 1 + 0x1p-8,
                                 1 + 0x3p-8,
                                 1 + 0x1p-11,
                                 65504,
                                 format.min_normal,
                                 format.max_finite};
  if (format.max_finite > 0x1p31) magnitudes.insert(magnitudes.end(), {65520, 0x1p31});
  std::erase_if(magnitudes, [&](double magnitude) { return magnitude > format.max_finite; });
  if (numerics.subnormals != Subnormals::unspecified) {
    magnitudes.insert(magnitudes.end(), {ulp(0, type), format.min_normal / 2});
  }
  if (numerics.non_finite && format.has_infinity)
    magnitudes.push_back(std::numeric_limits<double>::infinity());
  std::vector<double> values;
  for (const double magnitude : magnitudes) values.insert(values.end(), {magnitude, -magnitude});
  if (!format.has_sign) std::erase_if(values, [](double value) { return value <= 0; });
  if (numerics.non_finite && format.has_nan)
    values.push_back(std::numeric_limits<double>::quiet_NaN());
  return values;
}

}  // namespace tensorcheck
