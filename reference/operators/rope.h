#pragma once

#include <span>
#include <vector>

#include "reference/tensor/names.h"
#include "reference/tensor/shape.h"

namespace tensorcheck {

/// Which two of R elements make pair i.
enum class Pairing {
  adjacent,  ///< 2i and 2i + 1.
  halves,    ///< i and i + R / 2.
};
constexpr const char* spellings(Pairing) { return "adjacent halves"; }

/// Rotary position embedding. Of the first R elements in each row of x [..., T, D], pair i goes
/// from (a, b) to (a cos - b sin, a sin + b cos), by the angle position * base^(-2i / R).
///
/// Operands: x and the positions, which broadcast to [..., T]. Or x, cos and sin, two tables of one
/// shape that broadcasts to [..., T, R / 2].
struct Rope {
  static constexpr const char* tag = "rope";
  Pairing pairing = Pairing::adjacent;
  Int rotated = 0;  ///< R, where 0 stands for D. The other elements are copied.
  double base = 10000;

  Int rotated_in(const Shape& x) const { return rotated != 0 ? rotated : x.back(); }
  bool operator==(const Rope&) const = default;
};

template <class Io>
void fields(Io& io, Rope& op) {
  io("pairing", op.pairing);
  io.unless_zero("rotated", op.rotated);
  io("base", op.base);
}

std::vector<Shape> result_shapes(const Rope& rope, std::span<const Shape> operands);

}  // namespace tensorcheck
