#pragma once

// Random choices for generators, which work only inside `draw_case` or `draw_from`. They come from
// RapidCheck's generators, but not through `rc::gen::exec`, whose state all threads share.

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <utility>
#include <vector>

#include "reference/tensor/shape.h"

namespace rc {
class Random;
}

namespace tensorcheck::draw {

/// Runs `generator` with the randomness of case `index` of a campaign.
void draw_case(std::uint64_t seed, Int index, const std::function<void()>& generator);

/// Runs `generator` with the randomness that RapidCheck hands to an `rc::Gen`.
void draw_from(const rc::Random& random, const std::function<void()>& generator);

/// Uniform, both ends included.
Int between(Int low, Int high);
std::uint64_t seed();
inline bool percent(Int chance) { return between(0, 99) < chance; }
std::vector<Int> permutation(Int count);

template <class T>
T one_of(const std::vector<T>& choices) {
  return choices[between(0, std::ssize(choices) - 1)];
}

template <class T>
T one_of(std::initializer_list<T> choices) {
  return choices.begin()[between(0, std::ssize(choices) - 1)];
}

/// Each choice follows its weight.
template <class T>
T weighted(std::initializer_list<std::pair<Int, T>> choices) {
  Int total = 0;
  for (const auto& choice : choices) total += choice.first;
  Int point = between(0, total - 1);
  const auto* chosen = choices.begin();
  for (; point >= chosen->first; ++chosen) point -= chosen->first;
  return chosen->second;
}

}  // namespace tensorcheck::draw
