#include "properties/engine/draw.h"

#include <rapidcheck.h>

#include <numeric>

namespace tensorcheck::draw {
namespace {

thread_local rc::Random source;

}  // namespace

void draw_from(const rc::Random& random, const std::function<void()>& generator) {
  source = random;
  generator();
}

void draw_case(std::uint64_t seed, Int index, const std::function<void()>& generator) {
  draw_from(rc::Random(rc::Random::Key{seed, static_cast<std::uint64_t>(index), 0, 0}), generator);
}

std::uint64_t seed() { return source.split().next(); }

Int between(Int low, Int high) {
  // The number of a case decides how large it is, so RapidCheck's size stays at its full range.
  return rc::gen::inRange<Int>(low, high + 1)(source.split(), rc::kNominalSize).value();
}

std::vector<Int> permutation(Int count) {
  std::vector<Int> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (Int i = count - 1; i > 0; --i) std::swap(order[i], order[between(0, i)]);
  return order;
}

}  // namespace tensorcheck::draw
