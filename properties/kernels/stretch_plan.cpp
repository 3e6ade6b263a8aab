#include "properties/kernels/stretch_plan.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

namespace tensorcheck {
namespace {

enum class Structure { none, prefix, suffix, block, window, whole, constant, needle };

/// One for each row in turn. The length shares no factor with a vector's width.
constexpr std::array structures{Structure::prefix,   Structure::none,   Structure::constant,
                                Structure::window,   Structure::needle, Structure::suffix,
                                Structure::prefix,   Structure::block,  Structure::none,
                                Structure::constant, Structure::whole,  Structure::needle,
                                Structure::none};

class Choices {
 public:
  explicit Choices(std::uint64_t seed) : seed_(seed) {}

  Int below(Int count) { return static_cast<Int>(mix(seed_, drawn_++) % count); }
  double one_of(const std::vector<double>& values) { return values[below(std::ssize(values))]; }

  /// A place within a row, mostly where a kernel's block ends, and often the last such place.
  Int border(Int length) {
    if (length <= 2) return 1;
    const Int block = Int{1} << below(std::bit_width(static_cast<std::uint64_t>(length - 1)));
    const Int blocks = (length - 1) / block;
    const Int place = block * (below(2) == 0 ? blocks : 1 + below(blocks));
    return std::clamp<Int>(place + (below(4) == 0 ? below(3) - 1 : 0), 1, length - 1);
  }

 private:
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

/// A batch normalization pools the rows of a channel, which must therefore get one stretch.
Int stretch_count(const KernelGraph& graph, const Shape& shape) {
  const auto* norm = kernel_if<Normalization>(*graph.main_node().op());
  const bool pools = norm != nullptr && norm->kind == NormKind::batch && rank(shape) > 2;
  Int count = std::ssize(structures);
  while (pools && shape[1] % count != 0) --count;
  return count;
}

void lay_out_stretches(Fill& fill, Rows rows, std::span<const Structure> kinds, Int count,
                       const std::vector<double>& masks, const std::vector<double>& needles) {
  Choices choices(~fill.seed);
  fill.rows = rows;
  const Int length = rows.length;
  const Int first = choices.below(std::ssize(kinds));
  for (Int row = 0; row < count; ++row) {
    const Int one = choices.border(length);
    const auto [low, high] = std::minmax({one, choices.border(length)});
    const double mask = choices.one_of(masks);
    const Int place = std::array{Int{0}, length - 1, one - 1, one % length}.at(choices.below(4));
    Stretch& stretch = fill.stretches.emplace_back();
    switch (kinds[(first + row) % kinds.size()]) {
      case Structure::none: break;
      case Structure::prefix: stretch = {0, high, mask}; break;
      case Structure::suffix: stretch = {one, length, mask}; break;
      case Structure::block: stretch = {low, high, mask}; break;
      case Structure::window: stretch = {std::max(high, low + 1), low, mask}; break;
      case Structure::whole: stretch = {0, length, mask}; break;
      // Their sums round, so that a variance by cancellation may come out below zero.
      case Structure::constant:
        stretch = {0, length, choices.one_of({0, 1, 0.1, -3.3, 100.1, -300.7, 1000.1})};
        break;
      case Structure::needle: stretch = {place, place + 1, choices.one_of(needles)}; break;
    }
  }
}

}  // namespace

Rows rows_of(const KernelGraph& graph, Int argument) {
  const Shape& shape = graph.arguments[argument].type.shape;
  const auto along = [&](Int first, Int last) {
    return Rows{std::max<Int>(element_count(dims(shape, first, last)), 1),
                std::max<Int>(element_count(dims(shape, last, rank(shape))), 1)};
  };
  const Rows innermost = along(std::max<Int>(rank(shape) - 1, 0), rank(shape));
  const std::optional<Use> use = graph.use_of(argument);
  if (!use || use->position != 0) return innermost;
  return visit_operator(
      Overloaded{[&](const Softmax& op) { return along(op.axis, op.axis + 1); },
                 [&](const Pool&) { return along(2, rank(shape)); },
                 [&](const Reduce& op) {
                   if (op.axes.empty()) return innermost;
                   Int first = op.axes.back();
                   while (std::ranges::count(op.axes, first - 1) > 0) --first;
                   return along(first, op.axes.back() + 1);
                 },
                 [&](const Normalization& norm) {
                   if (norm.kind == NormKind::layer) return innermost;
                   if (norm.kind == NormKind::group)
                     return Rows{std::max<Int>(along(1, rank(shape)).length / norm.groups, 1), 1};
                   return rank(shape) > 2 ? along(2, rank(shape)) : along(0, 1);
                 },
                 [&](const auto&) { return innermost; }},
      *use->node->op());
}

Rows rows_along(const Shape& shape, Int axis) {
  return {std::max<Int>(shape[axis], 1),
          std::max<Int>(element_count(dims(shape, axis + 1, rank(shape))), 1)};
}

void plan_stretches(Fill& fill, const KernelGraph& graph, Int argument,
                    const std::vector<double>& masks, const std::vector<double>& needles) {
  lay_out_stretches(fill, rows_of(graph, argument), structures,
                    stretch_count(graph, graph.arguments[argument].type.shape), masks, needles);
}

void plan_stretches(Fill& fill, Rows rows, const std::vector<double>& masks,
                    const std::vector<double>& needles) {
  lay_out_stretches(fill, rows, structures, std::ssize(structures), masks, needles);
}

void plan_masks(Fill& fill, Rows rows, const std::vector<double>& masks) {
  using enum Structure;
  constexpr std::array kinds{prefix, suffix, window, none,   prefix, block,  suffix, window, prefix,
                             suffix, block,  window, prefix, none,   suffix, block,  whole};
  // A row of one element has nothing to spare.
  if (rows.length > 1) lay_out_stretches(fill, rows, kinds, std::ssize(kinds), masks, masks);
}

void plan_needles(Fill& fill, Rows rows, const std::vector<double>& needles) {
  Choices choices(~fill.seed);
  fill.rows = rows;
  const Int length = rows.length;
  for (Int left = std::array<Int, 4>{1, 3, 7, 13}.at(choices.below(4)); left > 0; --left) {
    const Int border = choices.border(length);
    const Int place = std::array{Int{0},     length - 1,      length - 1,
                                 border - 1, border % length, choices.below(length)}
                          .at(choices.below(6));
    // A pair at the end has its second at the start.
    const Int end = length > 2 && choices.below(3) == 0 ? (place + 1) % length + 1 : place + 1;
    fill.stretches.push_back({place, end, choices.one_of(needles)});
  }
}

void refit_stretches(Fill& fill, const Shape& before, const Shape& after) {
  for (Int axis = 0; axis < rank(before) && rank(before) == rank(after); ++axis) {
    if (fill.stretches.empty() || rows_along(before, axis) != fill.rows) continue;
    fill.rows = rows_along(after, axis);
    for (Stretch& stretch : fill.stretches) {
      if (stretch.begin == stretch.end) continue;
      // What was at the end stays there.
      stretch.begin = std::min(stretch.begin, fill.rows.length - 1);
      stretch.end = std::min(stretch.end, fill.rows.length);
    }
    return;
  }
}

}  // namespace tensorcheck
