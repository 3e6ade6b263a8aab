#include <algorithm>
#include <cstring>

#include "folding/arithmetic/operators.h"

namespace tensorcheck {
namespace {

void copy_elements(const Tensor& from, Int source, Tensor& to, Int target, Int count = 1) {
  need(from.dtype() == to.dtype());
  const std::size_t width = byte_size(to.dtype());
  std::memcpy(&to.bytes()[target * width], &from.bytes()[source * width], count * width);
}

/// The elements of `y`, as indices i of `walk`, are those of `x` at `first` + i · `strides`.
void read_strided(const Tensor& x, Int first, const Shape& walk, const std::vector<Int>& strides,
                  Tensor& y) {
  const std::vector<Int> offsets = strided_offsets(walk, strides);
  for (Int i = 0; i < y.size(); ++i) copy_elements(x, first + offsets[i], y, i);
}

/// Copies all of `piece` into `y`, with its first element at `corner`.
void write_box(const Tensor& piece, const Index& corner, Tensor& y) {
  const std::vector<Int> offsets = strided_offsets(piece.shape(), row_major_strides(y.shape()));
  const Int first = flat_index(y.shape(), corner);
  for (Int i = 0; i < piece.size(); ++i) copy_elements(piece, i, y, first + offsets[i]);
}

/// For values [N, K, C] and indices [N, W]: the row of values that each index names.
std::vector<Int> indexed_rows(const Tensor& values, const Tensor& indices) {
  const Int length = values.shape()[1];
  std::vector<Int> rows;
  for (Int i = 0; i < indices.size(); ++i) {
    const WideInt k = indices.integer_at(i);
    need(k >= 0 && k < length);
    rows.push_back(i / indices.shape()[1] * length + static_cast<Int>(k));
  }
  return rows;
}

}  // namespace

void fold(const Reshape& /*op*/, const Inputs& in, Tensor& y) {
  copy_elements(*in[0], 0, y, 0, y.size());
}

void fold(const Transpose& op, const Inputs& in, Tensor& y) {
  const std::vector<Int> strides = row_major_strides(in[0]->shape());
  std::vector<Int> steps;
  steps.reserve(strides.size());
  for (const Int axis : op.permutation) steps.push_back(strides[axis]);
  read_strided(*in[0], 0, y.shape(), steps, y);
}

void fold(const Reverse& op, const Inputs& in, Tensor& y) {
  std::vector<Int> steps = row_major_strides(y.shape());
  const Int last = (y.shape()[op.axis] - 1) * steps[op.axis];
  steps[op.axis] = -steps[op.axis];
  read_strided(*in[0], last, y.shape(), steps, y);
}

void fold(const Slice& op, const Inputs& in, Tensor& y) {
  const Shape& from = in[0]->shape();
  read_strided(*in[0], flat_index(from, op.start), y.shape(), row_major_strides(from), y);
}

void fold(const Tile& /*op*/, const Inputs& in, Tensor& y) {
  const Shape& from = in[0]->shape();
  Index index(from.size());
  for (Int i = 0; i < y.size(); ++i, advance(index, y.shape())) {
    Int source = 0;
    for (Int d = 0; d < rank(from); ++d) source = source * from[d] + index[d] % from[d];
    copy_elements(*in[0], source, y, i);
  }
}

void fold(const Pad& op, const Inputs& in, Tensor& y) {
  need(std::ranges::all_of(joined(op.before, op.after), [](Int cells) { return cells >= 0; }));
  for (Int i = 0; i < y.size(); ++i) copy_elements(*in[1], 0, y, i);
  write_box(*in[0], op.before, y);
}

void fold(const Concat& op, const Inputs& in, Tensor& y) {
  Index corner(y.shape().size());
  for (const Tensor* piece : in) {
    write_box(*piece, corner, y);
    corner[op.axis] += piece->shape()[op.axis];
  }
}

void fold(const Select& /*op*/, const Inputs& in, Tensor& y) {
  std::vector<std::vector<Int>> at;
  for (const Tensor* operand : in) at.push_back(broadcast_offsets(operand->shape(), y.shape()));
  for (Int i = 0; i < y.size(); ++i) {
    const int taken = in[2]->at(at[2][i]) != 0 ? 0 : 1;
    copy_elements(*in[taken], at[taken][i], y, i);
  }
}

void fold(const Gather& /*op*/, const Inputs& in, Tensor& y) {
  const std::vector<Int> rows = indexed_rows(*in[0], *in[1]);
  const Int channels = y.shape()[2];
  for (Int i = 0; i < std::ssize(rows); ++i)
    copy_elements(*in[0], rows[i] * channels, y, i * channels, channels);
}

void fold(const Scatter& /*op*/, const Inputs& in, Tensor& y) {
  std::vector<Int> rows = indexed_rows(*in[0], *in[1]);
  const Int channels = y.shape()[2];
  copy_elements(*in[0], 0, y, 0, y.size());
  for (Int i = 0; i < std::ssize(rows); ++i)
    copy_elements(*in[2], i * channels, y, rows[i] * channels, channels);
  std::ranges::sort(rows);
  need(std::ranges::adjacent_find(rows) == rows.end());
}

}  // namespace tensorcheck
