#pragma once

#include <span>
#include <vector>

#include "reference/operators/independence.h"
#include "reference/tensor/tensor.h"

namespace tensorcheck {

enum class Neighbourhood {
  across,  ///< The channels next to an element.
  within,  ///< The cells around it in its own channel.
};
constexpr const char* spellings(Neighbourhood) { return "across within"; }

/// Local response normalization of x [N, C, spatial...]:
///
///   y = x * (bias + alpha / n * the sum of x^2 over its neighbourhood)^-beta
///
/// The neighbourhood reaches (size - 1) / 2 cells to either side along each of its axes. n is
/// `size` to the power of their number, at the edges too.
struct LocalResponse {
  static constexpr const char* tag = "local_response";
  Neighbourhood neighbourhood = Neighbourhood::across;
  Int size = 5;
  double alpha = 1e-4F;
  double beta = 0.75;
  double bias = 1;

  std::vector<Int> axes(const Shape& x) const {
    return neighbourhood == Neighbourhood::across ? std::vector<Int>{1} : spatial_axes(x);
  }
  Int reach() const { return (size - 1) / 2; }

  bool operator==(const LocalResponse&) const = default;
};

template <class Io>
void fields(Io& io, LocalResponse& op) {
  io("neighbourhood", op.neighbourhood);
  io("size", op.size);
  io("alpha", op.alpha);
  io("beta", op.beta);
  io("bias", op.bias);
}

inline std::vector<Shape> result_shapes(const LocalResponse& op, std::span<const Shape> operands) {
  require(operands.size() == 1 && rank(operands[0]) >= 2,
          "a local response normalization takes one operand of rank 2 or more");
  require(op.size > 0 && op.size <= max_parameter, "the size of the neighbourhood is out of range");
  return {operands[0]};
}

inline Independence independence(const LocalResponse& op, std::span<const Shape> operands,
                                 const Shape& y) {
  return mixing_along(op.axes(y), operands, y);
}

}  // namespace tensorcheck
