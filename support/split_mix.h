#pragma once

// SplitMix64 (Steele, Lea and Flood, 2014), in pieces that vector code can take in.

#include <cstdint>

namespace tensorcheck::split_mix {

inline constexpr std::uint64_t increment = 0x9E3779B97F4A7C15;
inline constexpr std::uint64_t first_multiplier = 0xBF58476D1CE4E5B9;
inline constexpr std::uint64_t second_multiplier = 0x94D049BB133111EB;

inline std::uint64_t scrambled(std::uint64_t state) {
  state = (state ^ (state >> 30)) * first_multiplier;
  state = (state ^ (state >> 27)) * second_multiplier;
  return state ^ (state >> 31);
}

/// Output number `counter` of the generator that starts from `seed`.
inline std::uint64_t nth(std::uint64_t seed, std::uint64_t counter) {
  return scrambled(seed + (counter + 1) * increment);
}

/// A uniform integer below `count`, from the high bits of `random`.
inline std::uint64_t below(std::uint64_t count, std::uint64_t random) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<std::uint64_t>(Wide{random} * count >> 64);
}

}  // namespace tensorcheck::split_mix
