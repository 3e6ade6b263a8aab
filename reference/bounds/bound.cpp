#include "reference/bounds/bound.h"

#include <algorithm>
#include <utility>

#include "reference/tensor/limits.h"

namespace tensorcheck {

void Bound::include(double number) {
  if (std::isnan(number)) nan = true;
  if (number < low || (number == low && std::signbit(number))) low = number;
  if (number > high || (number == high && !std::signbit(number))) high = number;
}

Bound hull(Bound a, const Bound& b) {
  if (b.has_numbers()) {
    a.include(b.low);
    a.include(b.high);
  }
  a.nan = a.nan || b.nan;
  a.unpredictable = a.unpredictable || b.unpredictable;
  return a;
}

Bound widened(Bound bound, double error) {
  if (error == 0) return bound;
  if (std::isnan(error)) error = infinity;
  if (std::isfinite(bound.low)) bound.low -= error;
  if (std::isfinite(bound.high)) bound.high += error;
  return bound;
}

bool informative(const Bound& bound, DType type) {
  if (bound.unpredictable) return false;
  if (is_float(type)) {
    const double largest = float_format(type).max_finite;
    const double least = float_format(type).has_sign ? -largest : ulp(0, type);
    return bound.low > least || bound.high < largest;
  }
  return bound.low > static_cast<double>(min_integer(type)) ||
         bound.high < static_cast<double>(max_integer(type));
}

bool accepts(const Bound& bound, const Tensor& actual, Int i) {
  if (bound.unpredictable) return true;
  if (bit_width(actual.dtype()) == 64 && !is_float(actual.dtype()) && bound.definite()) {
    return bound.integer_in(actual.dtype()) == actual.integer_at(i);
  }
  const double number = actual.at(i);
  return std::isnan(number) ? bound.nan : bound.contains(number);
}

std::string value_text(const Bound& bound, DType type) {
  Tensor value(TensorType{type, {}});
  if (is_float(type)) {
    value.set(0, bound.value);
  } else {
    value.set_integer(0, bound.integer);
  }
  return value.text_at(0);
}

std::string allowed_text(const Bound& bound, DType type) {
  if (bound.unpredictable) return "unpredictable";
  if (bound.definite() || !bound.has_numbers()) return "exact";
  // An end that was rounded outward would seem to allow the very value that it refuses.
  const auto end_text = [&](double end, double inward) {
    const double near = round_to(end, type);
    const bool outside = type == DType::f32 && (near - end) * inward < 0;
    return number_text(
        outside ? std::nextafter(static_cast<float>(near), static_cast<float>(inward)) : end, type);
  };
  return "[" + end_text(bound.low, infinity) + ", " + end_text(bound.high, -infinity) + "]" +
         (bound.nan ? " or nan" : "");
}

BoundTensor::BoundTensor(TensorType tensor_type) : type(std::move(tensor_type)) {
  const Int count = allocatable_count(type.shape);
  require_memory(static_cast<double>(count * sizeof(Bound)));
  elements.resize(count);
}

BoundTensor::BoundTensor(const Tensor& tensor) : type(tensor.type()) {
  require_memory(static_cast<double>(tensor.size() * sizeof(Bound)));
  elements.reserve(tensor.size());
  for (Int i = 0; i < tensor.size(); ++i) {
    elements.push_back(is_float(type.dtype) ? Bound::exactly(tensor.at(i))
                                            : Bound::exactly_integer(tensor.integer_at(i)));
  }
}

Tensor BoundTensor::values() const {
  Tensor tensor(type);
  for (Int i = 0; i < size(); ++i) {
    if (is_float(type.dtype)) {
      tensor.set(i, elements[i].value);
    } else {
      tensor.set_integer(i, elements[i].integer);
    }
  }
  return tensor;
}

}  // namespace tensorcheck
