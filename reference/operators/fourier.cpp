#include "reference/operators/fourier.h"

namespace tensorcheck {

std::vector<Shape> result_shapes(const Fourier&, std::span<const Shape> operands) {
  require(operands.size() == 1 || operands.size() == 2,
          "a Fourier transform takes a real part and an optional imaginary part");
  Shape y = operands[0];
  require(rank(y) == 3, "a Fourier transform needs operands of rank 3");
  require(operands.back() == y, "the real and imaginary parts must have one shape");
  if (operands.size() == 1) y[2] = y[2] / 2 + 1;
  return {y, y};
}

}  // namespace tensorcheck
