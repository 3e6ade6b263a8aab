#pragma once

#include <span>
#include <vector>

#include "reference/operators/elementwise.h"
#include "reference/operators/independence.h"
#include "reference/operators/window.h"
#include "reference/tensor/tensor.h"

namespace tensorcheck {

enum class PoolKind {
  max,
  average,         ///< Divides by the number of real cells in the window.
  average_padded,  ///< Counts the padding too, but not a ceil-mode overhang beyond it.
};
constexpr const char* spellings(PoolKind) { return "max average average_padded"; }

/// Pools x [N, C, spatial...]. Global pooling is adaptive pooling to one cell.
struct Pool {
  static constexpr const char* tag = "pool";
  PoolKind kind = PoolKind::max;
  Shape kernel;
  Window window;
  bool ceil_mode = false;
  /// When set, the output's spatial sizes, in place of `kernel` and `window`: window i of n over
  /// s cells is [floor(i * s / n), ceil((i + 1) * s / n)).
  Shape adaptive;
  NanMode nan_mode = NanMode::propagate;
  bool operator==(const Pool&) const = default;
};

template <class Io>
void fields(Io& io, Pool& op) {
  io("kind", op.kind);
  io("kernel", op.kernel);
  io("window", op.window);
  io.unless_zero("ceil_mode", op.ceil_mode);
  io("adaptive", op.adaptive);
  io.unless_zero("nan_mode", op.nan_mode);
}

std::vector<Shape> result_shapes(const Pool& pool, std::span<const Shape> operands);
Independence independence(const Pool& pool, std::span<const Shape> operands, const Shape& y);

}  // namespace tensorcheck
