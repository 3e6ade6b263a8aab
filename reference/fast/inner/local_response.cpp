// The factors and sums of reference/kernels/local_response.cpp, for whole tensors.

#include <algorithm>
#include <cmath>
#include <vector>

#include "reference/fast/inner/any_order.h"
#include "reference/fast/inner/kernels.h"
#include "reference/fast/inner/mapped.h"

namespace tensorcheck::fast {
namespace {

/// Each element gets the one so far after it along `axis`, or else zero.
InnerAnyOrder shifted(const InnerAnyOrder& x, Int axis, Int distance) {
  std::vector<Int> sources(x.shape()[axis]);
  for (Int i = 0; i < std::ssize(sources); ++i)
    sources[i] = i + distance < std::ssize(sources) ? i + distance : -1;
  return x.moved_by([&](const Numbers& numbers) { return taken_along(numbers, axis, sources); });
}

InnerAnyOrder sums_around(const LocalResponse& op, InnerAnyOrder sums) {
  for (const Int axis : op.axes(sums.shape())) {
    const InnerAnyOrder terms = sums;
    for (Int distance = std::min(op.reach(), terms.shape()[axis] - 1); distance > 0; --distance)
      sums = sums + shifted(terms, axis, -distance) + shifted(terms, axis, distance);
  }
  return sums;
}

InnerAnyOrder weight_of_squares(const LocalResponse& op, const Inner& x) {
  const double cells = std::pow(static_cast<double>(op.size), op.axes(x.shape()).size());
  return InnerAnyOrder(x.constant(op.alpha)) * InnerAnyOrder(1 / x.constant(cells));
}

Inner energies_of(const LocalResponse& op, const Inner& x) {
  const InnerAnyOrder factor(x);
  return (sums_around(op, weight_of_squares(op, x) * factor * factor) +
          InnerAnyOrder(x.constant(op.bias)))
      .bound();
}

/// By the cheapest of the forms that are allowed.
InnerAnyOrder damping_by(const Inner& energy, double beta) {
  const Inner damping =
      beta == 0.75 ? sqrt(1 / (sqrt(energy) * energy)) : pow(energy, energy.constant(-beta));
  const double least =
      usable_share * std::pow(f32_min_normal, 1 / std::max(std::abs(beta) + 1, 3.0));
  return InnerAnyOrder(mapped(damping, energy, [=](Ends own, Ends of) {
    const bool leaves_range = (of.low < least) | (of.high * least > 1) | is_unpredictable(of.low);
    return Ends{leaves_range ? unpredictable_end : own.low, own.high};
  }));
}

}  // namespace

Inner compute(const LocalResponse& op, const InnerOperands& in, const Shape& /*shape*/) {
  return (InnerAnyOrder(in[0]) * damping_by(energies_of(op, in[0]), op.beta)).bound();
}

Inner differentiate(const LocalResponse& op, const InnerOperands& in, const Shape& /*shape*/) {
  const InnerAnyOrder x(in[1]);
  const Inner energies = energies_of(op, in[1]);
  const InnerAnyOrder direct = InnerAnyOrder(in[0]) * damping_by(energies, op.beta);
  const InnerAnyOrder weight =
      InnerAnyOrder(in[1].constant(-2 * op.beta)) * weight_of_squares(op, in[1]);
  return (direct + weight * x * sums_around(op, direct * x * InnerAnyOrder(1 / energies))).bound();
}

}  // namespace tensorcheck::fast
