#include "reference/fast/spot_check.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "reference/fast/fresh_seed.h"
#include "reference/fast/product_bounds.h"
#include "reference/fast/together.h"

namespace tensorcheck::fast {
namespace {

constexpr Int judged_spots = 48;
constexpr Int most_unusual_spots = 3;
/// Each has twice the elements of the one before.
constexpr Int most_rounds = 6;

/// What some elements have shown.
struct Spots {
  bool informative = false;
  Int judged = 0;  ///< Together.
  Int unusual = 0;

  /// It stops counting at `most_judged`.
  void add(const BoundTensor& bounds, Int i, const Tensor& output, const Index& index,
           Int most_judged) {
    informative = informative || tensorcheck::informative(bounds[i], output.dtype());
    const std::optional<double> usual = usual_error(bounds, i);
    if (!usual || judged == most_judged) return;
    ++judged;
    const double actual = output.at(flat_index(output.shape(), index));
    unusual += std::abs(actual - bounds[i].value) <= *usual ? 0 : 1;
  }
};

}  // namespace

bool passes_spot_check(const Call& call, const Product& product, const Tensor& output,
                       bool together) {
  const Tile tile(product.contraction, Box::whole(output.shape()));
  const Int wanted = together && product.shows_its_sums ? judged_spots : 0;
  Spots spots;
  for (Int round = 0, count = std::max<Int>(wanted, 4); round < most_rounds; ++round, count *= 2) {
    const bool takes_all = count >= output.size();
    std::vector<Int> elements(std::min(count, output.size()));
    const std::uint64_t seed = fresh_seed();
    for (Int i = 0; i < std::ssize(elements); ++i)
      elements[i] = takes_all ? i : split_mix::below(output.size(), split_mix::nth(seed, i));
    const BoundTensor bounds = bounds_of(call, product, tile, elements, wanted > 0);
    if (takes_all) spots = {};
    for (Int i = 0; i < bounds.size(); ++i)
      spots.add(bounds, i, output, tile.index_of(elements[i]),
                takes_all && wanted > 0 ? count : wanted);
    if (takes_all) return spots.informative && 2 * spots.unusual <= spots.judged;
    if (spots.informative && spots.judged == wanted) return spots.unusual <= most_unusual_spots;
  }
  return false;
}

}  // namespace tensorcheck::fast
