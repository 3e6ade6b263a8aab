#include <algorithm>
#include <array>
#include <cstring>

#include "folding/arithmetic/call.h"

namespace tensorcheck {
namespace {

void copy_elements(const Tensor& from, Int source, Tensor& to, Int target, Int count = 1) {
  need(from.dtype() == to.dtype());
  const std::size_t width = byte_size(to.dtype());
  std::memcpy(&to.bytes()[target * width], &from.bytes()[source * width], count * width);
}

/// Fills the result from the first input: index i reads the element `first` + i · `strides`.
void read_strided(Call& call, Int first, const Shape& walk, const std::vector<Int>& strides) {
  const std::vector<Int> offsets = strided_offsets(walk, strides);
  for (Int i = 0; i < call.result().size(); ++i) {
    copy_elements(call.inputs[0], first + offsets[i], call.result(), i);
  }
}

/// Copies all of `piece` into the result, with its first element at `corner`.
void write_box(Call& call, const Tensor& piece, const Index& corner) {
  const Shape& shape = call.result().shape();
  need(rank(piece.shape()) == rank(shape) && piece.size() > 0);
  for (Int axis = 0; axis < rank(shape); ++axis) {
    need(corner[axis] >= 0 && corner[axis] + piece.shape()[axis] <= shape[axis]);
  }
  const Int first = flat_index(shape, corner);
  const std::vector<Int> offsets = strided_offsets(piece.shape(), row_major_strides(shape));
  for (Int i = 0; i < piece.size(); ++i) copy_elements(piece, i, call.result(), first + offsets[i]);
}

void reshape(Call& call) {
  need(call.inputs[0].size() == call.result().size());
  copy_elements(call.inputs[0], 0, call.result(), 0, call.result().size());
}

void transpose(Call& call) {
  const Shape& shape = call.inputs[0].shape();
  const std::vector<Int> strides = row_major_strides(shape);
  Shape walk;
  std::vector<Int> steps;
  for (const Int axis : known(permutation_of(call.op, rank(shape)))) {
    walk.push_back(shape[axis]);
    steps.push_back(strides[axis]);
  }
  need(walk == call.result().shape());
  read_strided(call, 0, walk, steps);
}

void reverse(Call& call) {
  const Shape& shape = call.inputs[0].shape();
  const Int axis = call.axis();
  need(shape == call.result().shape());
  std::vector<Int> steps = row_major_strides(shape);
  const Int last = (shape[axis] - 1) * steps[axis];
  steps[axis] = -steps[axis];
  read_strided(call, last, shape, steps);
}

void slice(Call& call) {
  const Shape& shape = call.inputs[0].shape();
  const std::vector<Int> start = call.list(parameter::start, rank(shape));
  Shape size = call.list(parameter::size, rank(shape));
  for (Int axis = 0; axis < rank(shape); ++axis) {
    if (size[axis] == -1) size[axis] = shape[axis] - start[axis];
    need(start[axis] >= 0 && start[axis] + size[axis] <= shape[axis]);
  }
  need(size == call.result().shape());
  read_strided(call, flat_index(shape, start), size, row_major_strides(shape));
}

void tile(Call& call) {
  const Shape& shape = call.inputs[0].shape();
  const Shape& tiled = call.result().shape();
  const std::vector<Int> multiples = call.list(parameter::multiples, rank(shape));
  need(rank(tiled) == rank(shape));
  Index index(rank(shape));
  for (Int axis = 0; axis < rank(shape); ++axis) need(tiled[axis] == shape[axis] * multiples[axis]);
  for (Int i = 0; i < call.result().size(); ++i, advance(index, tiled)) {
    Int source = 0;
    for (Int axis = 0; axis < rank(shape); ++axis) {
      source = source * shape[axis] + index[axis] % shape[axis];
    }
    copy_elements(call.inputs[0], source, call.result(), i);
  }
}

void concat(Call& call) {
  const Int axis = call.axis();
  need(rank(call.inputs[0].shape()) == rank(call.result().shape()));
  Index corner(rank(call.result().shape()));
  Int count = 0;
  for (const Tensor& piece : call.inputs) {
    write_box(call, piece, corner);
    corner[axis] += piece.shape()[axis];
    count += piece.size();
  }
  need(count == call.result().size());
}

void pad(Call& call) {
  Shape shape = call.inputs[0].shape();
  const std::vector<Int> padding = call.list(parameter::padding, 2 * rank(shape));
  Index corner;
  for (Int axis = 0; axis < rank(shape); ++axis) {
    corner.push_back(padding[2 * axis]);
    shape[axis] += padding[2 * axis] + padding[2 * axis + 1];
  }
  need(shape == call.result().shape());
  const Number value = known(pad_value_of(call.op));
  for (Int i = 0; i < call.result().size(); ++i) store_number(call.result(), i, value);
  write_box(call, call.inputs[0], corner);
}

/// For values [N, K, C] and indices [N, W]: the row of values that each index names.
std::vector<Int> indexed_rows(const Tensor& values, const Tensor& indices, const Shape& moved) {
  const Shape& shape = values.shape();
  need(rank(shape) == 3 && rank(indices.shape()) == 2 && indices.shape()[0] == shape[0] &&
       !is_float(indices.dtype()) && moved == joined(indices.shape(), {shape[2]}));
  std::vector<Int> rows;
  for (Int i = 0; i < indices.size(); ++i) {
    const WideInt k = indices.integer_at(i);
    need(k >= 0 && k < shape[1]);
    rows.push_back(i / indices.shape()[1] * shape[1] + static_cast<Int>(k));
  }
  return rows;
}

void gather(Call& call) {
  const auto rows = indexed_rows(call.inputs[0], call.inputs[1], call.result().shape());
  const Int channels = call.result().shape()[2];
  for (Int i = 0; i < std::ssize(rows); ++i) {
    copy_elements(call.inputs[0], rows[i] * channels, call.result(), i * channels, channels);
  }
}

void scatter(Call& call) {
  auto rows = indexed_rows(call.inputs[0], call.inputs[1], call.inputs[2].shape());
  need(call.inputs[0].type() == call.result().type());
  call.result() = call.inputs[0];
  const Int channels = call.result().shape()[2];
  for (Int i = 0; i < std::ssize(rows); ++i) {
    copy_elements(call.inputs[2], i * channels, call.result(), rows[i] * channels, channels);
  }
  std::ranges::sort(rows);
  need(std::ranges::adjacent_find(rows) == rows.end());
}

constexpr auto movement_table = std::to_array<Evaluator>({
    {"reshape identity", reshape},
    {"transpose", transpose},
    {"reverse", reverse},
    {"slice", slice},
    {"tile", tile},
    {"concat", concat},
    {"pad", pad},
    {"gather", gather},
    {"scatter", scatter},
});

}  // namespace

std::span<const Evaluator> movement_evaluators() { return movement_table; }

}  // namespace tensorcheck
