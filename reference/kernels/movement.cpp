#include "reference/kernels/graph_kernels.h"

namespace tensorcheck {
namespace {

/// `source(d, i)` is the index along dimension d of x for index i of y, or -1 for none.
template <class Source>
std::vector<Int> separable_offsets(const Shape& x, const Shape& y, Source source) {
  if (allocatable_count(y) == 0) return {};
  std::vector<Int> offsets{0};
  for (Int d = 0; d < rank(y); ++d) {
    std::vector<Int> longer;
    longer.reserve(offsets.size() * y[d]);
    for (const Int outer : offsets) {
      for (Int i = 0; i < y[d]; ++i) {
        const Int inner = source(d, i);
        longer.push_back(outer < 0 || inner < 0 || inner >= x[d] ? -1 : outer * x[d] + inner);
      }
    }
    offsets = std::move(longer);
  }
  return offsets;
}

}  // namespace

std::vector<Int> source_offsets(const Operator& movement, const Shape& x, const Shape& y) {
  if (const auto* transpose = std::get_if<Transpose>(&movement)) {
    const std::vector<Int> strides = row_major_strides(x);
    std::vector<Int> permuted;
    permuted.reserve(strides.size());
    for (const Int axis : transpose->permutation) permuted.push_back(strides[axis]);
    return strided_offsets(y, permuted);
  }
  if (const auto* slice = std::get_if<Slice>(&movement)) {
    return separable_offsets(x, y, [&](Int d, Int i) { return slice->start[d] + i; });
  }
  if (const auto* pad = std::get_if<Pad>(&movement)) {
    return separable_offsets(x, y, [&](Int d, Int i) { return i - pad->before[d]; });
  }
  if (const auto* reverse = std::get_if<Reverse>(&movement)) {
    return separable_offsets(x, y,
                             [&](Int d, Int i) { return d == reverse->axis ? x[d] - 1 - i : i; });
  }
  if (std::holds_alternative<Tile>(movement)) {
    return separable_offsets(x, y, [&](Int d, Int i) { return i % x[d]; });
  }
  return strided_offsets(y, row_major_strides(y));
}

}  // namespace tensorcheck
