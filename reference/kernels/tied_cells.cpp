#include "reference/kernels/tied_cells.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/kernels/fused.h"
#include "reference/kernels/windows.h"

namespace tensorcheck {

/// Where the elements of one plane of dy may go.
struct TiedCells::Routes {
  explicit Routes(Int cells) : parents(cells), terms(cells) {
    std::iota(parents.begin(), parents.end(), 0);
  }

  /// The first cell of its group.
  Int root_of(Int cell) {
    while (parents[cell] != cell) cell = parents[cell] = parents[parents[cell]];
    return cell;
  }

  void add(Int from, const std::vector<Int>& cells, bool is_certain) {
    if (cells.empty()) return;
    passed.push_back({from, cells[0], is_certain});
    has_ties = has_ties || cells.size() > 1;
    for (const Int cell : cells) {
      ++terms[cell];
      const Int one = root_of(cells[0]);
      const Int another = root_of(cell);
      parents[std::max(one, another)] = std::min(one, another);
    }
  }

  struct Passed {
    Int from;
    Int cell;  ///< One of those that may get it.
    /// Kernels may find no maximum in a window that is not finite.
    bool is_certain;
  };

  std::vector<Int> parents;
  std::vector<Int> terms;  ///< How many elements each cell may get.
  std::vector<Passed> passed;
  bool has_ties = false;
};

/// By one group.
struct TiedCells::Received {
  double value = 0;
  double radius = 0;
  double magnitude = 0;
  Int cells = 0;
  Int terms = 0;       ///< Of all cells.
  Int most_terms = 0;  ///< Of one.
};

std::optional<TiedCells> TiedCells::of(const KernelGraph& graph, const std::vector<Tensor>& inputs,
                                       const Numerics& numerics) {
  const TensorType& dx = graph.arguments[graph.main_output()].type;
  const Node* const node = graph.writer_of(graph.stored_in(graph.main_output()));
  const auto* gradient = node == nullptr ? nullptr : std::get_if<Gradient>(node->op());
  if (gradient == nullptr || !is_float(dx.dtype) || element_count(dx.shape) == 0)
    return std::nullopt;
  std::vector<const Tensor*> operands;
  for (const ValueId operand : node->operands) {
    const std::optional<Int> argument = graph.loaded_from(operand);
    if (!argument || !is_float(inputs[*argument].dtype())) return std::nullopt;
    operands.push_back(&inputs[*argument]);
  }

  TiedCells ties(FusedArithmetic(graph, numerics).arithmetic_at(*node), dx, *operands[0]);
  const auto* pool = std::get_if<Pool>(&gradient->of);
  const auto* resample = std::get_if<Resample>(&gradient->of);
  if (pool != nullptr && pool->kind == PoolKind::max) {
    ties.x_ = operands[1];
    ties.axes_ = cells_of_windows(*pool, dx.shape, operands[0]->shape());
  } else if (resample != nullptr && resample->interpolation == Interpolation::nearest) {
    ties.axes_ = nearest_cells(*resample, dx.shape, ties.arithmetic_);
  }
  const auto has_choices = [](const AxisCells& axis) {
    return std::ranges::any_of(axis, [](const auto& cells) { return cells.size() > 1; });
  };
  return std::ranges::any_of(ties.axes_, has_choices) ? std::optional(ties) : std::nullopt;
}

TiedCells::TiedCells(const Arithmetic& arithmetic, const TensorType& dx, const Tensor& dy)
    : arithmetic_(arithmetic), dx_(dx.shape), stored_(dx.dtype), dy_(&dy) {
  const bool flushes = arithmetic.numerics().subnormals != Subnormals::kept;
  for (const DType type : {arithmetic.type(), stored_, arithmetic.accumulator().value_or(stored_),
                           arithmetic.intermediate().value_or(stored_)}) {
    underflow_ = std::max(underflow_, flushes ? float_format(type).min_normal : ulp(0, type));
    largest_ = std::min(largest_, float_format(type).max_finite);
  }
}

Bound TiedCells::element(const Tensor& tensor, Int i) const {
  return admitted(Bound::exactly(tensor.at(i)), tensor.dtype(), arithmetic_.numerics());
}

auto TiedCells::routes_in(Int plane) const -> Routes {
  const Int size = element_count(dx_) / planes();
  std::vector<Bound> x;
  for (Int i = 0; x_ != nullptr && i < size; ++i) x.push_back(element(*x_, plane * size + i));
  const auto is_finite = [&](Int cell) { return x.empty() || x[cell].finite(); };

  Routes routes(size);
  const Shape windows = dims(dy_->shape(), 2, rank(dx_));
  const Int count = element_count(windows);
  Index window(windows.size());
  std::vector<Int> cells;
  std::vector<Int> outer;
  for (Int p = 0; p < count; ++p, advance(window, windows)) {
    cells.assign(1, 0);
    for (Int d = 0; d < rank(windows); ++d) {
      outer.swap(cells);
      cells.clear();
      for (const Int row : outer) {
        for (const Int i : axes_[d][window[d]]) cells.push_back(row * dx_[d + 2] + i);
      }
    }
    if (x_ != nullptr) keep_maxima(cells, x.data());
    routes.add(plane * count + p, cells, std::ranges::all_of(cells, is_finite));
  }
  return routes;
}

/// The shares of an element add up to it, and their magnitudes to its own. Each is rounded twice if
/// it comes from a reciprocal, once for each term of its cell, and as that is stored; each time it
/// may underflow. So the error is at most gamma of those roundings times the sum of |dy|.
std::optional<Bound> TiedCells::total_of(const Received& group) const {
  double each = arithmetic_.unit_roundoff();
  for (const std::optional<DType> narrow : {arithmetic_.accumulator(), arithmetic_.intermediate()})
    each += narrow ? arithmetic_.roundoff_to(*narrow) : 0;
  const auto steps = static_cast<double>(3 * group.terms + group.cells);
  // Adding up dy and dx in f64 takes fewer steps than that.
  const double roundoff = static_cast<double>(group.most_terms + 2) * each +
                          arithmetic_.roundoff_to(stored_) + steps * 0x1p-53;
  const double underflow = steps * underflow_;
  const double error =
      group.radius + underflow + compounded(roundoff) * (group.magnitude + underflow);
  if (!(group.magnitude + error <= largest_)) return std::nullopt;
  return widened(Bound::exactly(group.value), error);
}

TiedGroups TiedCells::groups_in(Int plane) const {
  Routes routes = routes_in(plane);
  if (!routes.has_ties) return {};
  const Int size = std::ssize(routes.terms);
  std::vector<Received> by_root(size);
  for (Int cell = 0; cell < size; ++cell) {
    Received& group = by_root[routes.root_of(cell)];
    ++group.cells;
    group.terms += routes.terms[cell];
    group.most_terms = std::max(group.most_terms, routes.terms[cell]);
  }
  for (const auto& [from, cell, is_certain] : routes.passed) {
    Received& group = by_root[routes.root_of(cell)];
    if (group.cells == 1) continue;
    const Bound dy = element(*dy_, from);
    group.value += dy.value;
    group.radius += dy.radius();
    group.magnitude += is_certain && dy.finite() ? dy.magnitude() : infinity;
  }

  TiedGroups groups{std::vector<Int>(size, TiedGroups::no_group)};
  for (Int cell = 0; cell < size; ++cell) {
    groups.group_of[cell] = groups.group_of[routes.root_of(cell)];
    if (by_root[cell].cells < 2) continue;
    if (const std::optional<Bound> total = total_of(by_root[cell])) {
      groups.group_of[cell] = std::ssize(groups.totals);
      groups.totals.push_back(*total);
    }
  }
  return groups;
}

}  // namespace tensorcheck
