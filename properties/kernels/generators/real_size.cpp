#include "properties/kernels/generators/real_size.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "properties/engine/draw.h"
#include "properties/kernels/free_sizes.h"
#include "properties/kernels/generators/families.h"

namespace tensorcheck {
namespace {

using namespace draw;

constexpr Int longest_size = Int{1} << 20;

struct Growing {
  Int position;  ///< Among the free sizes.
  double pace;   ///< Its size is 2^(pace * level).
};

bool set_size(Primitive& primitive, Int position, Int value) {
  return try_size(primitive, free_sizes(primitive).at(position), value);
}

/// Sets the sizes that stay behind to 1 where they would only take the others' room.
std::vector<Growing> choose_sizes(Primitive& primitive, Growth growth) {
  const std::vector<FreeSize> sizes = free_sizes(primitive);
  const Int count = std::ssize(sizes);
  const bool does_without_batch =
      count - std::ranges::count(sizes, FreeSize::Kind::batch, &FreeSize::kind) >= 3;
  std::vector<Growing> chosen;
  for (const Int position : permutation(count)) {
    const bool spare = does_without_batch && sizes[position].kind == FreeSize::Kind::batch;
    const bool grows =
        growth == Growth::all
            ? !spare
            : std::ssize(chosen) < (growth == Growth::two ? 2 : 1) && !(spare && percent(70));
    const Int spread = growth == Growth::all ? 4 : 60;
    if (grows) chosen.push_back({position, 1 + static_cast<double>(between(0, spread)) / 100});
    // A convolution with one channel in a group has other free sizes than it had.
    const bool may_vanish = sizes[position].kind != FreeSize::Kind::channels;
    if (sizes[position].value == 0 || (!grows && may_vanish && (spare || percent(50))))
      set_size(primitive, position, 1);
  }
  return chosen;
}

/// Only a product is judged quickly enough to have the most every time.
double draw_budget(const Primitive& primitive, Growth growth) {
  if (growth == Growth::all && (primitive.is_product() || percent(20))) return 0x1p28;
  if (growth == Growth::two && primitive.is_product()) return one_of({0x1p26, 0x1p27, 0x1p27});
  return one_of({0x1p24, 0x1p24, 0x1p25, 0x1p26});
}

}  // namespace

Int at_an_edge(Int size) {
  const auto power = static_cast<Int>(std::bit_floor(static_cast<std::uint64_t>(size)));
  const Int block = one_of<Int>({1, 1, 16, 64, std::max<Int>(power / 4, 1), power});
  return size <= block ? size : size / block * block + one_of<Int>({-1, 0, 0, 1, 1});
}

std::optional<Int> real_size_turn(Int index) {
  // One takes as long as some hundred others. So the small ones have the first word, a run as short
  // as a GoogleTest property still has some of each kind, and they do not take over a long one.
  struct Phase {
    Int begin;
    Int period;
  };
  constexpr std::array<Phase, 3> phases{{{105, 13}, {300, 53}, {4964, 997}}};
  Int earlier = 0;
  for (std::size_t i = 0; i < phases.size() && index >= phases.at(i).begin; ++i) {
    const auto [begin, period] = phases.at(i);
    if (i + 1 < phases.size() && index >= phases.at(i + 1).begin) {
      earlier += (phases.at(i + 1).begin - begin) / period;
    } else if ((index - begin) % period == 0) {
      return earlier + (index - begin) / period;
    }
  }
  return std::nullopt;
}

void enlarge(Primitive& primitive, Growth growth, double most_cost) {
  if (const auto own = generator_of(family_of(primitive)).enlarge) return own(primitive, growth);
  const double budget = std::min(most_cost, draw_budget(primitive, growth));
  const std::vector<Growing> chosen = choose_sizes(primitive, growth);
  const auto fits = [&](Primitive& grown, double level) {
    return std::ranges::all_of(chosen, [&](const Growing& size) {
      const Int value = std::min(static_cast<Int>(std::exp2(size.pace * level)), longest_size);
      return value <= free_sizes(grown).at(size.position).value ||
             (set_size(grown, size.position, value) && cost_of(grown) <= budget);
    });
  };
  double level = 0;
  for (int bit = 4; bit > -6; --bit) {
    const double step = std::ldexp(1, bit);
    Primitive grown = primitive;
    if (!fits(grown, level + step)) continue;
    primitive = std::move(grown);
    level += step;
  }
  for (const Growing& size : chosen)
    set_size(primitive, size.position, at_an_edge(free_sizes(primitive).at(size.position).value));
}

}  // namespace tensorcheck
