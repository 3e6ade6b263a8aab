#include <algorithm>
#include <numeric>

#include "optimized/eigen/kernels.h"

namespace tensorcheck::eigen {
namespace {

/// Where the elements of a box lie in a tensor of shape `whole`.
std::vector<Int> box_offsets(const Shape& whole, const Index& start, const Shape& size) {
  std::vector<Int> offsets = strided_offsets(size, row_major_strides(whole));
  const Int first = flat_index(whole, start);
  for (Int& offset : offsets) offset += first;
  return offsets;
}

/// Resamples `x` to `y` one axis after another. The `adjoint` spreads each output of the operator
/// over the cells that it samples.
void resample(const Resample& op, Values x, bool adjoint, Values& y) {
  // The axes that shrink go first, so that no step is larger than both ends.
  std::vector<Int> axes(rank(y.shape) - 2);
  std::iota(axes.begin(), axes.end(), 2);
  std::ranges::stable_partition(axes, [&](Int d) { return y.shape[d] < x.shape[d]; });
  for (const Int d : axes) {
    Shape shape = x.shape;
    shape[d] = y.shape[d];
    Values resized(shape);
    const Int inner = element_count(dims(shape, d + 1, rank(shape)));
    const Int outputs = op.sizes[d - 2];
    const Int cells = adjoint ? shape[d] : x.shape[d];
    for (Int outer = 0; outer < element_count(dims(shape, 0, d)); ++outer) {
      const MatrixView from = x.matrix(outer, x.shape[d], inner);
      MatrixView to = resized.matrix(outer, shape[d], inner);
      for (Int o = 0; o < outputs; ++o) {
        const auto take = [&](float position, float weight) {
          const Int cell = std::clamp<Int>(std::lround(position), 0, cells - 1);
          to.row(adjoint ? cell : o) += weight * from.row(adjoint ? o : cell);
        };
        const float at = (static_cast<float>(o) + 0.5F) * static_cast<float>(cells) /
                             static_cast<float>(outputs) -
                         0.5F;
        if (op.interpolation == Interpolation::nearest) {
          take(at, 1);
          continue;
        }
        take(std::floor(at), 1 - (at - std::floor(at)));
        take(std::ceil(at), at - std::floor(at));
      }
    }
    x = std::move(resized);
  }
  y = std::move(x);
}

}  // namespace

void run(const Concat& op, const Operands& in, Values& y) {
  if (y.array.size() == 0) return;
  const Int rows = element_count(dims(y.shape, 0, op.axis));
  Int column = 0;
  for (const Values& x : in) {
    const Int columns = x.array.size() / rows;
    y.matrix(0, rows, y.array.size() / rows).middleCols(column, columns) =
        x.matrix(0, rows, columns);
    column += columns;
  }
}

void run(const Resample& op, const Operands& in, Values& y) { resample(op, in[0], false, y); }

void differentiate(const Resample& op, const Operands& in, Values& dx) {
  resample(op, in[0], true, dx);
}

void run(const Shuffle& op, const Operands& in, Values& y) {
  const Int size = op.group_size(y.shape);
  const Int inner = element_count(dims(y.shape, op.axis + 1, rank(y.shape)));
  const Int outer = element_count(dims(y.shape, 0, op.axis));
  if (y.array.size() == 0) return;
  y.array = in[0].array(strided_offsets({outer, size, op.groups, inner},
                                        {y.shape[op.axis] * inner, inner, size * inner, 1}));
}

void run(const Reshape&, const Operands& in, Values& y) { y.array = in[0].array; }

void run(const Transpose& op, const Operands& in, Values& y) {
  const std::vector<Int> strides = row_major_strides(in[0].shape);
  std::vector<Int> permuted(strides.size());
  std::ranges::transform(op.permutation, permuted.begin(), [&](Int d) { return strides[d]; });
  y.array = in[0].array(strided_offsets(y.shape, permuted));
}

void run(const Slice& op, const Operands& in, Values& y) {
  y.array = in[0].array(box_offsets(in[0].shape, op.start, y.shape));
}

void run(const Pad& op, const Operands& in, Values& y) {
  y.array.setConstant(in[1].array[0]);
  y.array(box_offsets(y.shape, op.before, in[0].shape)) = in[0].array;
}

void run(const Reverse& op, const Operands& in, Values& y) {
  const Int inner = element_count(dims(y.shape, op.axis + 1, rank(y.shape)));
  const Int length = y.shape[op.axis];
  for (Int outer = 0; outer < element_count(dims(y.shape, 0, op.axis)); ++outer)
    y.matrix(outer, length, inner) = in[0].matrix(outer, length, inner).colwise().reverse();
}

/// Each dimension is split in two, and the operand broadcasts along the outer one.
void run(const Tile& op, const Operands& in, Values& y) {
  Shape once;
  Shape repeated;
  for (Int d = 0; d < rank(y.shape); ++d) {
    once.insert(once.end(), {1, in[0].shape[d]});
    repeated.insert(repeated.end(), {op.multiples[d], in[0].shape[d]});
  }
  y.array = in[0].array(broadcast_offsets(once, repeated));
}

Step movement_step(const Operator& op) {
  return step_among<Concat, Resample, Shuffle, Reshape, Transpose, Slice, Pad, Reverse, Tile>(op);
}

}  // namespace tensorcheck::eigen
