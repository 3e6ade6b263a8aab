#include <algorithm>
#include <cmath>

#include "folding/arithmetic/operators.h"

namespace tensorcheck {

void store_integer(Tensor& tensor, Int i, WideInt value) {
  need(!is_float(tensor.dtype()) && saturate(value, tensor.dtype()) == value);
  tensor.set_integer(i, value);
}

void store_number(Tensor& tensor, Int i, Number value) {
  if (is_float(tensor.dtype())) {
    tensor.set(i, static_cast<double>(value));
  } else {
    need(std::abs(value) < 0x1p100);
    store_integer(tensor, i, static_cast<WideInt>(value));
  }
}

WideInt saturate(WideInt value, DType type) {
  return std::clamp(value, min_integer(type), max_integer(type));
}

WideInt exact_product(WideInt a, WideInt b) {
  WideInt product = 0;
  need(!__builtin_mul_overflow(a, b, &product));
  return product;
}

Number larger(Number a, Number b, NanMode nan_mode) {
  if (std::isnan(a)) return nan_mode == NanMode::ignore ? b : a;
  if (std::isnan(b)) return nan_mode == NanMode::ignore ? a : b;
  if (a == b) return std::signbit(a) ? b : a;
  return a > b ? a : b;
}

Number smaller(Number a, Number b, NanMode nan_mode) {
  if (std::isnan(a) || std::isnan(b)) return larger(a, b, nan_mode);
  if (a == b) return std::signbit(a) ? a : b;
  return a < b ? a : b;
}

}  // namespace tensorcheck
