#include "reference/operators/movement.h"

#include <algorithm>

#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

void require_one_for_each_dimension(const std::vector<Int>& list, const Shape& x,
                                    const char* what) {
  if (list.size() != x.size()) {
    throw ShapeError(std::string(what) + " has " + std::to_string(list.size()) +
                     " entries for an operand of rank " + std::to_string(x.size()));
  }
}

void require_representable(bool overflowed) {
  if (overflowed)
    throw LimitError("a size of the result overflows 64 bits, " + past_limit(Limit::elements));
}

}  // namespace

std::vector<Shape> result_shapes(const Reshape& reshape, std::span<const Shape> operands) {
  require(operands.size() == 1, "a reshape takes one operand");
  const Int count = element_count(operands[0]);
  Shape y = reshape.shape;
  if (const auto open = std::ranges::find(y, -1); open != y.end()) {
    require(std::ranges::count(y, -1) == 1, "only one size may be -1");
    *open = 1;
    *open = count / std::max<Int>(element_count(y), 1);
  }
  if (element_count(y) != count) {
    throw ShapeError("the " + std::to_string(count) + " elements of " + to_string(operands[0]) +
                     " do not fill " + to_string(reshape.shape));
  }
  return {y};
}

std::vector<Shape> result_shapes(const Transpose& transpose, std::span<const Shape> operands) {
  require(operands.size() == 1, "a transposition takes one operand");
  const Shape& x = operands[0];
  require_one_for_each_dimension(transpose.permutation, x, "the permutation");
  Shape y;
  for (const Int axis : transpose.permutation) {
    require(axis >= 0 && axis < rank(x) && std::ranges::count(transpose.permutation, axis) == 1,
            "the permutation must name each dimension once");
    y.push_back(x[axis]);
  }
  return {y};
}

std::vector<Shape> result_shapes(const Slice& slice, std::span<const Shape> operands) {
  require(operands.size() == 1, "a slice takes one operand");
  const Shape& x = operands[0];
  require_one_for_each_dimension(slice.start, x, "the start");
  require_one_for_each_dimension(slice.size, x, "the size");
  Shape y = slice.size;
  for (Int d = 0; d < rank(x); ++d) {
    const bool starts_inside = slice.start[d] >= 0 && slice.start[d] <= x[d];
    if (starts_inside && y[d] == -1) y[d] = x[d] - slice.start[d];
    if (!starts_inside || y[d] < 0 || y[d] > x[d] - slice.start[d]) {
      throw ShapeError("the slice leaves dimension " + std::to_string(d) + " of " + to_string(x));
    }
  }
  return {y};
}

std::vector<Shape> result_shapes(const Pad& pad, std::span<const Shape> operands) {
  require(operands.size() == 2, "padding takes an operand and a value");
  require(element_count(operands[1]) == 1, "the padding value must have one element");
  Shape y = operands[0];
  require_one_for_each_dimension(pad.before, y, "the leading padding");
  require_one_for_each_dimension(pad.after, y, "the trailing padding");
  for (Int d = 0; d < rank(y); ++d) {
    require(pad.before[d] >= 0 && pad.after[d] >= 0, "padding must not be negative");
    require_representable(__builtin_add_overflow(y[d], pad.before[d], &y[d]) ||
                          __builtin_add_overflow(y[d], pad.after[d], &y[d]));
  }
  return {y};
}

std::vector<Shape> result_shapes(const Reverse& reverse, std::span<const Shape> operands) {
  require(operands.size() == 1, "a reversal takes one operand");
  require(reverse.axis >= 0 && reverse.axis < rank(operands[0]), "the axis is out of range");
  return {operands[0]};
}

std::vector<Shape> result_shapes(const Tile& tile, std::span<const Shape> operands) {
  require(operands.size() == 1, "tiling takes one operand");
  Shape y = operands[0];
  require_one_for_each_dimension(tile.multiples, y, "the list of multiples");
  for (Int d = 0; d < rank(y); ++d) {
    require(tile.multiples[d] >= 0, "a multiple must not be negative");
    require_representable(__builtin_mul_overflow(y[d], tile.multiples[d], &y[d]));
  }
  return {y};
}

Independence independence(const Transpose& transpose, std::span<const Shape> operands,
                          const Shape& y) {
  Independence apart = mixing_along({}, operands, y);
  for (Int d = 0; d < rank(y); ++d) apart.operands[0][transpose.permutation[d]] = d;
  return apart;
}

}  // namespace tensorcheck
