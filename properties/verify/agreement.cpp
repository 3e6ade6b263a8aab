#include "properties/verify/agreement.h"

#include <algorithm>
#include <utility>

#include "properties/verify/nodes.h"
#include "reference/fast/programs/overlap.h"
#include "reference/fast/programs/vector_kernels.h"

namespace tensorcheck {
namespace {

bool comparable(const Bound& a, const Bound& b, bool finite) {
  return !a.unpredictable && !b.unpredictable && (!finite || (a.finite() && b.finite()));
}

inline bool exclude_each_other(const Bound& a, const Bound& b, DType type) {
  if (a.nan && b.nan) return false;
  if (!is_float(type) && a.definite() && b.definite())
    return a.integer_in(type) != b.integer_in(type);
  return !a.has_numbers() || !b.has_numbers() || a.high < b.low || b.high < a.low;
}

}  // namespace

double scale_of(const BoundsView& tensor) {
  const DType type = tensor.type.dtype;
  double scale = is_float(type) ? float_format(type).min_normal : 1;
  if (tensor.stretch() != nullptr)
    return std::max(scale, fast::largest_value(*tensor.stretch(), tensor.size()));
  for (Int i = 0; i < tensor.size(); ++i) {
    const Bound element = tensor[i];
    if (!element.unpredictable && std::isfinite(element.value)) {
      scale = std::max(scale, std::abs(element.value));
    }
  }
  return scale;
}

Bound settled(const Bound& bound, DType type) {
  if (bound.unpredictable) return bound;
  return is_float(type) ? Bound::exactly(round_to(bound.value, type))
                        : Bound::exactly_integer(bound.integer_in(type));
}

StoredBounds settled(const StoredBounds& bounds, DType type) {
  if (bounds.packed() != nullptr && is_float(type))
    return StoredBounds(fast::settled(*bounds.packed(), type));
  BoundTensor tensor = unpacked(bounds);
  for (Bound& element : tensor.elements) element = settled(element, type);
  return StoredBounds(std::move(tensor));
}

void keep_values(StoredBounds& bounds) {
  const DType type = bounds.type().dtype;
  bounds = settled(bounds, is_float(type) ? DType::f64 : type);
}

void Agreement::add_wrong(Int element, Int elements) {
  if (wrong++ == 0) first_wrong = element;
  is_wrong.resize(elements);
  is_wrong[element] = true;
}

bool contradicts(const Bound& source, const Bound& rewritten, DType type, bool finite) {
  return comparable(source, rewritten, finite) && exclude_each_other(source, rewritten, type);
}

Agreement agreement(const BoundsView& source, const BoundsView& rewritten, bool finite) {
  const DType type = source.type.dtype;
  const double scale = scale_of(source);
  if (source.stretch() != nullptr && rewritten.stretch() != nullptr) {
    if (const auto found = fast::overlap(*source.stretch(), *rewritten.stretch(), source.size(),
                                         finite, scale / 2)) {
      return {.judged = found->narrow,
              .newly_unpredictable = found->newly_unpredictable,
              .blur = found->widest / scale,
              .gap = found->furthest / scale};
    }
  }
  Agreement result;
  double widest = 0;
  double furthest = 0;
  for (Int i = 0; i < source.size(); ++i) {
    const Bound a = source[i];
    const Bound b = rewritten[i];
    if (b.unpredictable && !a.unpredictable) ++result.newly_unpredictable;
    if (!comparable(a, b, finite)) continue;
    if (exclude_each_other(a, b, type)) result.add_wrong(i, source.size());
    const double wider = std::max(width(a), width(b));
    result.judged += wider < scale / 2 ? 1 : 0;
    widest = std::max(widest, wider);
    if (std::isfinite(a.value) && std::isfinite(b.value))
      furthest = std::max(furthest, std::abs(a.value - b.value));
  }
  result.blur = widest / scale;
  result.gap = furthest / scale;
  return result;
}

Mismatch mismatch_of(std::string tensor, const BoundsView& source, const BoundsView& rewritten,
                     const Agreement& found) {
  const Int i = found.first_wrong;
  const DType type = source.type.dtype;
  return {.tensor = std::move(tensor),
          .index = unflatten(source.shape(), i),
          .expected = value_text(source[i], type),
          .actual = value_text(rewritten[i], type),
          .bound = allowed_text(source[i], type),
          .wrong = found.wrong,
          .elements = source.size(),
          .map = map_errors(source.shape(), found.is_wrong)};
}

double largest_rounding_gap(DType type, DType coarsest) {
  return is_float(type) ? std::pow(float_format(coarser(type, coarsest)).unit_roundoff, 2.0 / 3)
                        : 0;
}

}  // namespace tensorcheck
