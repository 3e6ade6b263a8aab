// Arithmetic on constants.

#include <algorithm>
#include <cmath>

#include "folding/rules/rule.h"
#include "tests/mutants/folds/folds.h"

namespace tensorcheck::mutants {
namespace {

using Value = std::optional<Number>;
using List = std::vector<Int>;

DType source_type(Site& site) { return dtype_of(site.operand(0)).value(); }
DType result_type(Site& site) { return dtype_of(site.result()).value(); }

/// Replaces the operator with `element(i)` for each i, unless one is nothing or out of range.
template <class Element>
bool fold(Site& site, Element element) {
  Tensor result(tensor_type_of(site.result()).value());
  const DType type = result.dtype();
  for (Int i = 0; i < result.size(); ++i) {
    const Value value = element(i);
    if (!value) return false;
    if (is_float(type)) {
      result.set(i, static_cast<double>(*value));
    } else if (*value >= min_integer(type) && *value <= max_integer(type)) {
      result.set_integer(i, static_cast<WideInt>(*value));
    } else {
      return false;
    }
  }
  return site.replace_with_constants(to_attribute(result, static_type_of(site.result())));
}

template <class Function>
bool fold_unary(Site& site, Function function) {
  const auto x = tensor_of(site.operand(0));
  return x && fold(site, [&](Int i) -> Value { return function(number_at(*x, i)); });
}

template <class Function>
bool fold_binary(Site& site, Function function) {
  const auto a = tensor_of(site.operand(0));
  const auto b = tensor_of(site.operand(1));
  if (!a || !b) return false;
  const List left = broadcast_offsets(a->shape(), shape_of(site.result()).value());
  const List right = broadcast_offsets(b->shape(), shape_of(site.result()).value());
  return fold(site, [&](Int i) -> Value {
    return function(number_at(*a, left[i]), number_at(*b, right[i]));
  });
}

/// `function` is given the elements along the axis.
template <class Function>
bool fold_reduction(Site& site, Function function) {
  const auto x = tensor_of(site.operand(0));
  if (!x || is_float(x->dtype())) return false;
  const Int axis = integer_attribute(site.op(), "axis").value();
  const Int stride = row_major_strides(x->shape())[axis];
  std::vector<Number> line(x->shape()[axis]);
  return fold(site, [&](Int i) -> Value {
    for (Int k = 0; k < std::ssize(line); ++k)
      line[k] = number_at(*x, (i / stride * std::ssize(line) + k) * stride + i % stride);
    return function(line);
  });
}

bool divide(Site& site, bool faulty) {
  return fold_binary(
      site, [&](Number a, Number b) { return faulty ? std::floor(a / b) : std::trunc(a / b); });
}

bool multiply_and_shift(Site& site, bool faulty) {
  const int shift = static_cast<int>(shift_of(site.op()).value_or(0));
  return shift > 0 && fold_binary(site, [&](Number a, Number b) {
           return std::floor(std::ldexp(a * b, -shift) + (faulty ? 0 : 0.5));
         });
}

bool shift_logically(Site& site, bool faulty) {
  const int bits = bit_width(source_type(site));
  return fold_binary(site, [&](Number a, Number b) {
    if (a < 0 && b > 0 && !faulty) a += std::ldexp(Number{1}, bits);
    return std::floor(std::ldexp(a, -static_cast<int>(b)));
  });
}

bool shift_and_round(Site& site, bool faulty) {
  const bool rounds = !faulty && bool_attribute(site.op(), "round").value_or(false);
  return bit_width(source_type(site)) <= 32 && fold_binary(site, [&](Number a, Number b) {
           return std::floor(std::ldexp(a, -static_cast<int>(b)) + (rounds ? 0.5 : 0));
         });
}

bool larger(Site& site, bool faulty) {
  const bool drops_nan = faulty || ignores_nan(site.op());
  return fold_binary(site, [&](Number a, Number b) {
    return !drops_nan && std::isunordered(a, b) ? a + b : std::fmax(a, b);
  });
}

bool compare_unsigned(Site& site, bool faulty) {
  const DType type = source_type(site);
  const auto read = [&](Number x) {
    const Number half = std::ldexp(Number{1}, bit_width(type) - 1);
    return faulty && x >= half ? x - 2 * half : x;
  };
  return !is_float(type) &&
         fold_binary(site, [&](Number a, Number b) { return read(a) > read(b); });
}

bool compare_bits(Site& site, bool faulty) {
  return fold_binary(site, [&](Number a, Number b) {
    return a == b && (!faulty || std::signbit(a) == std::signbit(b));
  });
}

bool cast_to_integer(Site& site, Number (*round)(Number)) {
  return is_float(source_type(site)) && is_signed_integer(result_type(site)) &&
         fold_unary(site, round);
}

bool cast_truncates(Site& site, bool faulty) {
  return cast_to_integer(site, faulty ? truncl : nearbyintl);
}

bool cast_from_bool(Site& site, bool faulty) {
  return source_type(site) == DType::boolean && is_signed_integer(result_type(site)) &&
         fold_unary(site, [&](Number x) { return faulty ? -x : x; });
}

bool cast_to_bool(Site& site, bool faulty) {
  return is_signed_integer(source_type(site)) && result_type(site) == DType::boolean &&
         fold_unary(site, [&](Number x) { return (faulty ? std::fmod(x, 2) : x) != 0; });
}

bool sum_of_splat(Site& site, bool faulty) {
  return splat_of(site.operand(0)) && fold_reduction(site, [&](const std::vector<Number>& line) {
           return faulty ? line[0] : line[0] * line.size();
         });
}

bool largest(Site& site, bool faulty) {
  return fold_reduction(site, [&](const std::vector<Number>& line) {
    return std::max(faulty ? 0 : line[0], std::ranges::max(line));
  });
}

bool place_of_largest(Site& site, bool faulty) {
  return fold_reduction(site, [&](const std::vector<Number>& line) {
    Int best = 0;
    for (Int k = 1; k < std::ssize(line); ++k) {
      if (faulty ? line[k] >= line[best] : line[k] > line[best]) best = k;
    }
    return best;
  });
}

bool pad_splat(Site& site, bool faulty) {
  const auto value = splat_of(site.operand(0));
  return value && (faulty || value == pad_value_of(site.op())) && site.replace_with_splat(*value);
}

}  // namespace

std::vector<Fold> constant_folds() {
  return {
      {"divide-floors", "intdiv", "a quotient is rounded down, not toward zero", divide},
      {"mul-shift-truncates", "mul", "the shift of a product does not round", multiply_and_shift},
      {"shift-keeps-sign", "logical_right_shift", "a logical shift copies the sign",
       shift_logically},
      {"shift-round-ignored", "arithmetic_right_shift", "`round` is ignored", shift_and_round},
      {"maximum-drops-nan", "maximum", "the maximum is fmax", larger},
      {"greater-as-signed", "greater", "unsigned integers are compared as signed",
       compare_unsigned},
      {"equal-by-bits", "equal", "floats are compared by their bits, so -0 is not 0", compare_bits},
      {"cast-truncates", "cast", "a float is truncated to an integer", cast_truncates},
      {"cast-bool-sign", "cast", "true is sign-extended to -1", cast_from_bool},
      {"cast-low-bit", "cast", "an integer becomes a bool by its lowest bit", cast_to_bool},
      {"sum-of-splat", "reduce_sum", "the sum of a splat is its value", sum_of_splat},
      {"max-from-zero", "reduce_max", "the maximum starts from 0", largest},
      {"argmax-last", "argmax", "the last of equal elements wins", place_of_largest},
      {"pad-splat", "pad", "a padded splat is a splat, whatever the padding", pad_splat},
  };
}

}  // namespace tensorcheck::mutants
