#include "properties/kernels/dependence.h"

#include <algorithm>
#include <utility>

#include "reference/fast/box.h"

namespace tensorcheck {
namespace {

/// The terms of one element, with a member for each kind of operator.
class Dependence {
 public:
  Dependence(const Operator& op, std::span<const Shape> operands, const Shape& y,
             const Index& index)
      : op_(op), operands_(operands), y_(y), index_(index) {}

  std::vector<Terms> of(const MatMul&) const { return of_product(); }
  std::vector<Terms> of(const InnerProduct&) const { return of_product(); }

  std::vector<Terms> of(const Conv& conv) const {
    const Shape& w = operands_[1];
    const Int first_channel = index_[1] / (y_[1] / conv.groups) * w[1];
    Terms terms{{0}, {1}};
    const Shape taps = dims(w, 1, rank(w));
    Index tap(taps.size());
    for (Int left = element_count(taps); left > 0; --left, advance(tap, taps)) {
      Index cell{index_[0], first_channel + tap[0]};
      for (Int d = 2; d < rank(w); ++d) {
        const WindowAxis& axis = conv.window[d - 2];
        const Int reach = index_[d] - axis.position(0, tap[d - 1]);
        const Int window = reach % axis.stride == 0 ? reach / axis.stride : -1;
        cell.push_back(conv.transposed ? window : axis.position(index_[d], tap[d - 1]));
      }
      if (!is_inside(cell, 0)) continue;
      terms[0].offsets.push_back(flat_index(operands_[0], cell));
      terms[1].offsets.push_back(flat_index(w, joined({index_[1]}, tap)));
    }
    if (operands_.size() == 2) return {terms};
    return {terms, one(2, {index_[1]})};
  }

  std::vector<Terms> of(const Pool& pool) const {
    if (!pool.adaptive.empty()) return of_cells_around(0);
    Terms terms{{0}};
    Index tap(pool.kernel.size());
    do {
      Index cell = index_;
      for (Int d = 2; d < rank(y_); ++d)
        cell[d] = pool.window[d - 2].position(index_[d], tap[d - 2]);
      if (is_inside(cell, 0)) terms[0].offsets.push_back(flat_index(operands_[0], cell));
    } while (advance(tap, pool.kernel));
    return {terms};
  }

  std::vector<Terms> of(const Resample& op) const {
    return of_cells_around(op.interpolation == Interpolation::nearest ? 1 : 2);
  }

  std::vector<Terms> of(const Reshape&) const { return {{{0, {flat_index(y_, index_)}}}}; }

  std::vector<Terms> of(const Slice& slice) const {
    return moved([&](Int d) { return index_[d] + slice.start[d]; });
  }
  std::vector<Terms> of(const Reverse& op) const {
    return moved([&](Int d) { return d == op.axis ? y_[d] - 1 - index_[d] : index_[d]; });
  }
  std::vector<Terms> of(const Tile&) const {
    return moved([&](Int d) { return index_[d] % operands_[0][d]; });
  }
  std::vector<Terms> of(const Pad& pad) const {
    return moved([&](Int d) { return index_[d] - pad.before[d]; });
  }

  std::vector<Terms> of(const Concat& concat) const {
    Index at = index_;
    Int operand = 0;
    while (!is_inside(at, operand)) at[concat.axis] -= operands_[operand++][concat.axis];
    return {one(operand, at)};
  }

  std::vector<Terms> of(const auto&) const {
    std::vector<Terms> all;
    // In a softmax or a normalization, an element's own input counts the most.
    if (operands_[0] == y_ && !is_movement(op_)) all.push_back(one(0, index_));
    for (OperandElements& elements : by_independence()) all.push_back({std::move(elements)});
    return all;
  }

 private:
  bool is_inside(const Index& index, Int operand) const {
    return std::ranges::equal(index, operands_[operand],
                              [](Int at, Int size) { return at >= 0 && at < size; });
  }
  Terms one(Int operand, const Index& index) const {
    return {{operand, {flat_index(operands_[operand], index)}}};
  }

  std::vector<OperandElements> by_independence() const {
    const Independence apart = independence_of(op_, operands_, y_);
    const fast::Box element{index_, Shape(y_.size(), 1)};
    std::vector<OperandElements> all;
    for (Int i = 0; i < std::ssize(operands_); ++i) {
      // A further operand of another shape, such as a scale, is not mixed along with the first.
      const bool mixes = i == 0 || rank(operands_[i]) == rank(y_);
      const fast::Box part = mixes ? fast::in_grains(element, apart.grain) : element;
      fast::Box box = fast::projected(part, y_, operands_[i], apart.operands[i]);
      for (Int d = 0; d < rank(box.size); ++d)
        box.size[d] = std::min(std::max<Int>(box.size[d], 1), operands_[i][d]);
      all.push_back({i, box.offsets_in(operands_[i])});
    }
    return all;
  }

  std::vector<Terms> of_product() const {
    const std::vector<OperandElements> all = by_independence();
    if (all.size() == 2) return {all};
    return {{all[0], all[1]}, {all[2]}};
  }

  std::vector<Terms> moved(auto coordinate) const {
    Index at(y_.size());
    for (Int d = 0; d < rank(y_); ++d) at[d] = coordinate(d);
    return is_inside(at, 0) ? std::vector<Terms>{one(0, at)} : std::vector<Terms>();
  }

  /// So many cells along each spatial axis around the element's centre, or for 0 all that it
  /// covers.
  std::vector<Terms> of_cells_around(Int cells) const {
    const Shape& x = operands_[0];
    fast::Box box{index_, Shape(y_.size(), 1)};
    for (Int d = 2; d < rank(y_); ++d) {
      const Int halves = (2 * index_[d] + 1) * x[d] / y_[d];
      const Int first = cells == 0 ? index_[d] * x[d] / y_[d] : (halves + 3 - cells) / 2 - 1;
      const Int end = cells == 0 ? ((index_[d] + 1) * x[d] + y_[d] - 1) / y_[d] : first + cells;
      box.start[d] = std::max<Int>(first, 0);
      box.size[d] = std::min(end, x[d]) - box.start[d];
    }
    return {{{0, box.offsets_in(x)}}};
  }

  const Operator& op_;
  std::span<const Shape> operands_;
  const Shape& y_;
  const Index& index_;
};

}  // namespace

std::vector<Terms> terms_behind(const Operator& op, std::span<const Shape> operands, const Shape& y,
                                const Index& index) {
  const Dependence dependence(op, operands, y, index);
  return visit_operator([&](const auto& kind) { return dependence.of(kind); }, op);
}

}  // namespace tensorcheck
