#include "properties/values/fill.h"

#include <cmath>
#include <limits>
#include <utility>

namespace tensorcheck {
namespace {

/// A uniform integer below `count`, from the high bits of `random`.
std::uint64_t below(std::uint64_t count, std::uint64_t random) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<std::uint64_t>(Wide{random} * count >> 64);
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
}

double element(const Fill& fill, Int i) {
  if (fill.distribution == Distribution::literal) return fill.values[i % fill.values.size()];
  const std::uint64_t random = mix(fill.seed, i);
  if (fill.rarity != 0 && below(fill.rarity, mix(random, 1)) == 0) {
    return fill.values[below(fill.values.size(), mix(random, 2))];
  }
  if (fill.sparsity != 0 && below(fill.sparsity, mix(random, 3)) != 0) return 0;
  if (fill.distribution == Distribution::integers) {
    const auto count = static_cast<std::uint64_t>(fill.high - fill.low) + 1;
    return (fill.low + static_cast<double>(below(count, random))) * fill.step;
  }
  const double uniform =
      fill.low + (fill.high - fill.low) * static_cast<double>(random >> 11) * 0x1p-53;
  if (fill.spread == 0) return uniform;
  return std::ldexp(uniform, -static_cast<int>(below(fill.spread + 1, mix(random, 4))));
}

}  // namespace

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

bool Fill::sign_symmetric() const {
  return distribution == Distribution::reals && low == -high && rarity == 0;
}

Tensor materialize(const Fill& fill, const TensorType& type) {
  Tensor tensor(type);
  if (tensor.size() > 0) validate(fill);
  for (Int i = 0; i < tensor.size(); ++i) tensor.set(i, element(fill, i));
  return tensor;
}

// SplitMix64 (Steele, Lea and Flood, 2014), with the counter in place of its running state.
std::uint64_t mix(std::uint64_t seed, std::uint64_t counter) {
  std::uint64_t z = seed + (counter + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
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
  if (numerics.subnormals != Subnormals::unspecified) {
    magnitudes.insert(magnitudes.end(), {ulp(0, type), format.min_normal / 2});
  }
  if (numerics.non_finite) magnitudes.push_back(std::numeric_limits<double>::infinity());
  std::vector<double> values;
  for (const double magnitude : magnitudes) values.insert(values.end(), {magnitude, -magnitude});
  if (numerics.non_finite) values.push_back(std::numeric_limits<double>::quiet_NaN());
  return values;
}

}  // namespace tensorcheck
