// Reductions, and the operators that move elements.

#include <algorithm>
#include <limits>

#include "ir/tosa/lowering.h"

namespace tensorcheck {
namespace {

/// MLIR lets a scalar have an axis 0.
bool is_scalar_axis(const TosaSite& site) {
  if (!site.shape().empty() || site.integer("axis") != 0) return false;
  site.extension("of a scalar");
  return true;
}

/// Gives each size that MLIR leaves open the one spelling, -1.
Shape with_open_sizes(const TosaSite& site, Shape sizes) {
  std::ranges::replace(sizes, std::numeric_limits<Int>::min(), -1);
  if (std::ranges::count(sizes, -1) > 0) site.extension("with a size of -1");
  return sizes;
}

void require_indices(const TosaSite& site) {
  require(!is_float(site.dtype(1)), "the indices must be integers");
  if (site.dtype(1) != DType::s32) site.extension("with indices of " + name(site.dtype(1)));
}

}  // namespace

Results lower_reduce(const TosaSite& site, ReduceKind kind) {
  if (is_scalar_axis(site)) return site.operands;
  const Reduce reduce{.kind = kind, .axes = {site.integer("axis")}, .nan_mode = site.nan_mode()};
  const bool widens = kind == ReduceKind::sum && site.dtype() == DType::bf16;
  return {site.builder.apply(reduce, site.operands, {},
                             widens ? std::optional(DType::f32) : std::nullopt)};
}

Results lower_argmax(const TosaSite& site) {
  require(!is_float(site.result_type()), "the result must hold integers");
  const ArgMax argmax{site.integer("axis"), site.nan_mode()};
  return {
      site.builder.cast(site.builder.apply(argmax, site.operands, DType::s32), site.result_type())};
}

Results lower_concat(const TosaSite& site) {
  return {site.builder.apply(Concat{site.integer("axis")}, site.operands)};
}

Results lower_pad(const TosaSite& site) {
  const std::vector<Int> amounts = site.list("padding", 1, 2 * rank(site.shape()));
  if (std::ranges::count(amounts, -1) > 0) throw Unsupported("a padding of -1 is left open");
  Pad pad;
  for (std::size_t i = 0; i < amounts.size(); ++i) {
    (i % 2 == 0 ? pad.before : pad.after).push_back(amounts[i]);
  }
  const DType type = site.dtype();
  std::optional<ValueId> value =
      site.operands.size() == 3 ? site.operands[2] : site.zero_point("input_zp", 3, type, type);
  if (!value) value = site.builder.integer(type, 0);
  require(site.builder.dtype(*value) == type, "the padding value must have the operand's type");
  return {site.builder.apply(pad, {site.operands[0], *value})};
}

Results lower_reshape(const TosaSite& site) {
  return {site.builder.reshape(site.operands[0], with_open_sizes(site, site.list("new_shape", 1)))};
}

Results lower_reverse(const TosaSite& site) {
  if (is_scalar_axis(site)) return site.operands;
  return {site.builder.apply(Reverse{site.integer("axis")}, site.operands)};
}

Results lower_slice(const TosaSite& site) {
  require(site.operands.size() != 2, "it takes a start and a size");
  const Slice slice{site.list("start", 1), with_open_sizes(site, site.list("size", 2))};
  if (std::ranges::count(slice.start, -1) > 0) throw Unsupported("a start of -1 is left open");
  return {site.builder.apply(slice, {site.operands[0]})};
}

Results lower_tile(const TosaSite& site) {
  const Shape x = site.shape();
  Tile tile{with_open_sizes(site, site.list("multiples", 1, rank(x)))};
  const std::optional<Shape>& y = site.results[0].shape;
  for (Int d = 0; d < rank(x); ++d) {
    if (tile.multiples[d] != -1) continue;
    if (!y || rank(*y) != rank(x) || (*y)[d] == dynamic_size || x[d] == 0) {
      throw Unsupported("a multiple of -1 is left open");
    }
    tile.multiples[d] = (*y)[d] / x[d];
  }
  return {site.builder.apply(tile, {site.operands[0]})};
}

Results lower_transpose(const TosaSite& site) {
  return {site.builder.apply(Transpose{site.list("perms", 1)}, {site.operands[0]})};
}

Results lower_gather(const TosaSite& site) {
  require_indices(site);
  return {site.builder.apply(Gather{}, site.operands)};
}

Results lower_scatter(const TosaSite& site) {
  require_indices(site);
  require(site.dtype(2) == site.dtype(0), "the updates must have the type of the values");
  return {site.builder.apply(Scatter{}, site.operands)};
}

}  // namespace tensorcheck
