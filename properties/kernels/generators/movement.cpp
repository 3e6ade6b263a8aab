// Concatenation and resampling.

#include "properties/kernels/generators/families.h"

namespace tensorcheck {

using namespace draw;

Problem draw_concat(const Stratum& stratum) {
  const Int count = Stratum::list_length();
  Stratum each = stratum;
  each.budget /= count;
  const Shape shape = each.shape(between(1, 5));
  const Concat op{rank(shape) > 1 && percent(40) ? 1 : between(0, rank(shape) - 1)};
  Problem problem{.op = op, .operands = {stratum.source(shape)}};
  const Int likeness = count > 4 && percent(50) ? 100 : 75;
  while (std::ssize(problem.operands) < count) {
    TensorSpec next = percent(likeness) ? problem.operands[0] : stratum.source(shape);
    if (percent(70))
      next.shape[op.axis] = percent(5) ? 0 : Stratum::sizes(1, 2 * shape[op.axis] + 4)[0];
    problem.operands.push_back(next);
  }
  stratum.add_results(problem, true);
  if (percent(50)) stratum.add_scales(problem, count, false);
  return problem;
}

Problem draw_resampling(const Stratum& stratum) {
  Stratum smaller = stratum;
  smaller.budget /= 4;
  Shape shape = smaller.shape(weighted<Int>({{25, 3}, {50, 4}, {25, 5}}));
  const Resample op{one_of(every<Interpolation>()), dims(shape, 2, rank(shape))};
  for (Int d = 2; d < rank(shape); ++d) {
    shape[d] = weighted<Int>({{30, (shape[d] + 1) / 2},
                              {15, shape[d] * 2},
                              {10, shape[d]},
                              {45, between(1, 2 * shape[d])}});
  }
  Problem problem{.op = op, .operands = {stratum.source(shape)}};
  stratum.add_results(problem, percent(40));
  stratum.add_post_ops(problem, true);
  return problem;
}

void simplify(const Concat& op, Variants& variants) {
  const Int count = std::ssize(variants.original().operands);
  for (const Int fewer : smaller_sizes(count)) {
    if (fewer >= 2) variants.add([&](Problem& problem) { problem.operands.resize(fewer); });
  }
  for (Int i = count - 1; i >= 0 && count > 2; --i) {
    variants.add([&](Problem& problem) { problem.operands.erase(problem.operands.begin() + i); });
  }
  for (Int d = 0; d < rank(variants.shape(0)); ++d) {
    if (d == op.axis) continue;
    variants.drop_dimension(
        d, [&](Problem& problem) { std::get<Concat>(problem.op).axis -= d < op.axis ? 1 : 0; });
    variants.resize_all(d);
  }
  for (Int i = 0; i < count; ++i) variants.resize({{i, op.axis}});
}

void simplify(const Resample& op, Variants& variants) {
  for (Int d = 0; d < rank(op.sizes) && rank(op.sizes) > 1; ++d) {
    variants.drop_dimension(d + 2, [&](Problem& problem) {
      Shape& sizes = std::get<Resample>(problem.op).sizes;
      sizes.erase(sizes.begin() + d);
    });
  }
  variants.shrink_elementwise(usual_max_rank);
  for (Int d = 0; d < rank(op.sizes); ++d) {
    for (const Int size : smaller_sizes(op.sizes[d]))
      variants.add_for<Resample>([&](Resample& edited) { edited.sizes[d] = size; });
  }
  variants.add_for<Resample>(
      [](Resample& edited) { edited.interpolation = Interpolation::nearest; });
}

}  // namespace tensorcheck
