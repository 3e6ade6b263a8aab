#pragma once

#include <span>
#include <vector>

#include "reference/operators/elementwise.h"
#include "reference/operators/independence.h"

namespace tensorcheck {

/// With s the sum of |x|^p, the four norms are max(s, epsilon)^(1/p), (s + epsilon)^(1/p), and
/// those two without the root. On bool, `min` is "all" and `max` is "any".
enum class ReduceKind { sum, mean, product, max, min, norm_max, norm_sum, power_max, power_sum };
constexpr const char* spellings(ReduceKind) {
  return "sum mean product max min norm_max norm_sum power_max power_sum";
}
constexpr bool is_norm(ReduceKind kind) { return kind >= ReduceKind::norm_max; }

/// Combines the elements along `axes`, which stay in the result with size 1.
struct Reduce {
  static constexpr const char* tag = "reduce";
  ReduceKind kind = ReduceKind::sum;
  std::vector<Int> axes;
  double p = 2;
  double epsilon = 0;
  NanMode nan_mode = NanMode::propagate;
  bool operator==(const Reduce&) const = default;
};

template <class Io>
void fields(Io& io, Reduce& op) {
  io("kind", op.kind);
  io("axes", op.axes);
  io("p", op.p);
  io.unless_zero("epsilon", op.epsilon);
  io.unless_zero("nan_mode", op.nan_mode);
}

std::vector<Shape> result_shapes(const Reduce& reduce, std::span<const Shape> operands);
Independence independence(const Reduce& reduce, std::span<const Shape> operands, const Shape& y);

}  // namespace tensorcheck
