#include "properties/verify/agreement.h"

#include <algorithm>

#include "properties/verify/nodes.h"

namespace tensorcheck {
namespace {

bool comparable(const Bound& a, const Bound& b, bool finite) {
  return !a.unpredictable && !b.unpredictable && (!finite || (a.finite() && b.finite()));
}

}  // namespace

double width(const Bound& bound) { return bound.low < bound.high ? bound.high - bound.low : 0; }

double scale_of(const BoundTensor& tensor) {
  const DType type = tensor.type.dtype;
  double scale = is_float(type) ? float_format(type).min_normal : 1;
  for (const Bound& element : tensor.elements) {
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

void keep_values(BoundTensor& tensor) {
  const DType type = is_float(tensor.type.dtype) ? DType::f64 : tensor.type.dtype;
  for (Bound& element : tensor.elements) element = settled(element, type);
}

void Agreement::add_wrong(Int element, Int elements) {
  if (wrong++ == 0) first_wrong = element;
  is_wrong.resize(elements);
  is_wrong[element] = true;
}

bool contradicts(const Bound& source, const Bound& rewritten, DType type, bool finite) {
  if (!comparable(source, rewritten, finite) || (source.nan && rewritten.nan)) return false;
  if (!is_float(type) && source.definite() && rewritten.definite()) {
    return source.integer_in(type) != rewritten.integer_in(type);
  }
  return !source.has_numbers() || !rewritten.has_numbers() || source.high < rewritten.low ||
         rewritten.high < source.low;
}

Agreement agreement(const BoundTensor& source, const BoundTensor& rewritten, bool finite) {
  const DType type = source.type.dtype;
  const double scale = scale_of(source);
  Agreement result;
  for (Int i = 0; i < source.size(); ++i) {
    const Bound& a = source[i];
    const Bound& b = rewritten[i];
    if (b.unpredictable && !a.unpredictable) ++result.newly_unpredictable;
    if (!comparable(a, b, finite)) continue;
    if (contradicts(a, b, type, finite)) result.add_wrong(i, source.size());
    const double blur = std::max(width(a), width(b)) / scale;
    if (blur < 0.5) ++result.judged;
    result.blur = std::max(result.blur, blur);
    if (std::isfinite(a.value) && std::isfinite(b.value)) {
      result.gap = std::max(result.gap, std::abs(a.value - b.value) / scale);
    }
  }
  return result;
}

Mismatch mismatch_of(std::string tensor, const BoundTensor& source, const BoundTensor& rewritten,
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
