#include "reference/operators/resample.h"

namespace tensorcheck {

std::vector<Shape> result_shapes(const Resample& resample, std::span<const Shape> operands) {
  require(operands.size() == 1, "resampling takes one operand");
  const Shape& x = operands[0];
  require(rank(x) == rank(resample.sizes) + 2, "resampling needs a size for each spatial axis");
  for (Int d = 2; d < rank(x); ++d) {
    require(x[d] > 0 && resample.sizes[d - 2] > 0, "resampling needs positive spatial sizes");
  }
  return {joined({x[0], x[1]}, resample.sizes)};
}

}  // namespace tensorcheck
