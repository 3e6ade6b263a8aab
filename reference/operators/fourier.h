#pragma once

#include <span>
#include <vector>

#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// The discrete Fourier transform over the last two dimensions of [N, H, W], never normalized.
/// Operands and results are (real, imaginary). Given the real part alone, it returns the first
/// W / 2 + 1 columns.
struct Fourier {
  static constexpr const char* tag = "fourier";
  bool inverse = false;
  bool operator==(const Fourier&) const = default;
};

std::vector<Shape> result_shapes(const Fourier& fourier, std::span<const Shape> operands);

}  // namespace tensorcheck
