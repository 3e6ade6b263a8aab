#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>

#include "folding/arithmetic/call.h"

namespace tensorcheck {
namespace {

bool on_floats(const Call& call) { return is_float(call.inputs[0].dtype()); }

/// For each element of the result, the element of an operand that is broadcast to it.
std::vector<Int> sources(Call& call, unsigned operand) {
  const Shape& from = call.inputs[operand].shape();
  const Shape& to = call.result().shape();
  need(rank(from) <= rank(to) && std::equal(from.rbegin(), from.rend(), to.rbegin(),
                                            [](Int a, Int b) { return a == b || a == 1; }));
  return broadcast_offsets(from, to);
}

/// Calls `body(i, a, b)` with the flat indices of each result element and of its two operands.
void for_each_pair(Call& call, const std::function<void(Int, Int, Int)>& body) {
  need(call.inputs[0].dtype() == call.inputs[1].dtype());
  const std::vector<Int> a = sources(call, 0);
  const std::vector<Int> b = sources(call, 1);
  for (Int i = 0; i < call.result().size(); ++i) body(i, a[i], b[i]);
}

void map_floats(Call& call, double (*function)(double)) {
  need(on_floats(call) && call.inputs[0].type() == call.result().type());
  for (Int i = 0; i < call.result().size(); ++i)
    call.result().set(i, function(call.inputs[0].at(i)));
}

void map_integers(Call& call, const std::function<WideInt(WideInt)>& function) {
  need(!on_floats(call) && call.inputs[0].shape() == call.result().shape());
  for (Int i = 0; i < call.result().size(); ++i) {
    store_integer(call.result(), i, function(call.inputs[0].integer_at(i)));
  }
}

/// f64 has more than twice the precision of the narrower floats, so that rounding a sum or a
/// product first to f64 and then to the type gives the correctly rounded result.
void zip_floats(Call& call, double (*function)(double, double)) {
  need(on_floats(call) && is_float(call.result().dtype()));
  for_each_pair(call, [&](Int i, Int a, Int b) {
    call.result().set(i, function(call.inputs[0].at(a), call.inputs[1].at(b)));
  });
}

void zip_integers(Call& call, const std::function<WideInt(WideInt, WideInt)>& function) {
  need(!on_floats(call));
  for_each_pair(call, [&](Int i, Int a, Int b) {
    store_integer(call.result(), i,
                  function(call.inputs[0].integer_at(a), call.inputs[1].integer_at(b)));
  });
}

void zip_numbers(Call& call, const std::function<Number(Number, Number)>& function) {
  for_each_pair(call, [&](Int i, Int a, Int b) {
    store_number(call.result(), i,
                 function(number_at(call.inputs[0], a), number_at(call.inputs[1], b)));
  });
}

template <class Operation>
void arithmetic(Call& call) {
  if (on_floats(call)) {
    zip_floats(call, [](double a, double b) { return Operation()(a, b); });
  } else {
    zip_integers(call, Operation());
  }
}

void mul(Call& call) {
  const Int shift = known(shift_of(call.op));
  if (on_floats(call)) {
    need(shift == 0);
    zip_floats(call, [](double a, double b) { return a * b; });
    return;
  }
  const bool wraps = shift == 0 && call.result().dtype() == DType::s32;
  zip_integers(call, [&](WideInt a, WideInt b) {
    WideInt product = 0;
    need(!__builtin_mul_overflow(a, b, &product));
    if (shift > 0) return ((product >> (shift - 1)) + 1) >> 1;
    return wraps ? wrap(product, DType::s32) : product;
  });
}

void divide(Call& call) {
  zip_integers(call, [](WideInt a, WideInt b) {
    need(b != 0);
    return a / b;
  });
}

void pow(Call& call) {
  zip_floats(call, [](double a, double b) {
    need(std::isfinite(a) && std::isfinite(b) && (a > 0 || (a == 0 && b > 0)));
    return std::pow(a, b);
  });
}

template <Number (*Choose)(Number, Number, bool)>
void extremum(Call& call) {
  const bool ignore_nan = ignores_nan(call.op);
  zip_numbers(call, [&](Number a, Number b) { return Choose(a, b, ignore_nan); });
}

/// The bits of `value` as a number without sign.
WideInt bits_of(WideInt value, DType type) { return value & ((WideInt{1} << bit_width(type)) - 1); }

void shift(Call& call, const std::function<WideInt(WideInt, int)>& function) {
  const DType type = call.inputs[0].dtype();
  zip_integers(call, [&](WideInt value, WideInt count) {
    need(count >= 0 && count < bit_width(type));
    return wrap(function(value, static_cast<int>(count)), type);
  });
}

void shift_left(Call& call) {
  shift(call, [](WideInt value, int count) { return value << count; });
}

void shift_right_logical(Call& call) {
  shift(call,
        [&](WideInt value, int count) { return bits_of(value, call.inputs[0].dtype()) >> count; });
}

void shift_right_arithmetic(Call& call) {
  // Nothing says whether the top bit of an unsigned number counts as a sign.
  need(is_signed_integer(call.inputs[0].dtype()));
  const bool round = call.flag("round");
  shift(call, [&](WideInt value, int count) {
    return (value >> count) + (round && count > 0 ? (value >> (count - 1)) & 1 : 0);
  });
}

void bitwise_not(Call& call) {
  map_integers(call, [&](WideInt x) { return wrap(~x, call.inputs[0].dtype()); });
}

void count_leading_zeros(Call& call) {
  const DType type = call.inputs[0].dtype();
  map_integers(call, [&](WideInt x) {
    return bit_width(type) - WideInt(std::bit_width(static_cast<std::uint64_t>(bits_of(x, type))));
  });
}

void abs(Call& call) {
  if (on_floats(call)) {
    map_floats(call, [](double x) { return std::abs(x); });
  } else {
    map_integers(call, [](WideInt x) { return x < 0 ? -x : x; });
  }
}

void negate(Call& call) {
  const Int input_zp =
      call.zero_point("input_zp", 1) + integer_attribute(call.op, "input1_zp").value_or(0);
  const Int output_zp = call.zero_point("output_zp", 2);
  if (on_floats(call)) {
    map_floats(call, [](double x) { return -x; });
    return;
  }
  const DType type = call.inputs[0].dtype();
  need(is_signed_integer(type));
  map_integers(call, [&](WideInt x) {
    // Narrow types work in 32 bits and saturate; the others overflow.
    const WideInt value = output_zp - (x - input_zp);
    return bit_width(type) < 32 ? saturate(value, type) : value;
  });
}

void clamp(Call& call) {
  const ClampRange range = known(range_of(call.op));
  const bool ignore_nan = ignores_nan(call.op);
  need(call.inputs[0].type() == call.result().type());
  for (Int i = 0; i < call.result().size(); ++i) {
    const Number x = number_at(call.inputs[0], i);
    store_number(call.result(), i,
                 smaller(larger(x, range.low, ignore_nan), range.high, ignore_nan));
  }
}

void select(Call& call) {
  const std::array from{sources(call, 0), sources(call, 1), sources(call, 2)};
  for (Int i = 0; i < call.result().size(); ++i) {
    const int chosen = call.inputs[0].at(from[0][i]) != 0 ? 1 : 2;
    store_number(call.result(), i, number_at(call.inputs[chosen], from[chosen][i]));
  }
}

/// A 64-bit integer in 53 bits, the last of which is set if any was lost. Rounding that to a
/// narrower float equals rounding the integer itself.
double rounded_to_odd(WideInt value) {
  const auto magnitude = static_cast<std::uint64_t>(value < 0 ? -value : value);
  const int lost = std::max(static_cast<int>(std::bit_width(magnitude)) - 53, 0);
  const std::uint64_t kept = magnitude >> lost;
  const double result = std::ldexp(kept | std::uint64_t{kept << lost != magnitude}, lost);
  return value < 0 ? -result : result;
}

void cast(Call& call) {
  const Tensor& input = call.inputs[0];
  Tensor& result = call.result();
  need(input.shape() == result.shape());
  for (Int i = 0; i < result.size(); ++i) {
    need(is_float(result.dtype()) || !std::isnan(input.at(i)));
    if (result.dtype() == DType::boolean) {
      result.set_integer(i, input.at(i) != 0 ? 1 : 0);
    } else if (is_float(result.dtype())) {
      const bool rounds_once = on_floats(call) || result.dtype() == DType::f64;
      result.set(i, rounds_once ? input.at(i) : rounded_to_odd(input.integer_at(i)));
    } else if (on_floats(call)) {
      const double whole = std::nearbyint(std::clamp(input.at(i), -0x1p100, 0x1p100));
      result.set_integer(i, saturate(static_cast<WideInt>(whole), result.dtype()));
    } else {
      result.set_integer(i, input.integer_at(i));
    }
  }
}

// clang-format off
constexpr auto elementwise_table = std::to_array<Evaluator>({
    {"add", arithmetic<std::plus<>>},
    {"sub", arithmetic<std::minus<>>},
    {"mul", mul},
    {"div int_div intdiv", divide},
    {"pow", pow},
    {"maximum", extremum<larger>},
    {"minimum", extremum<smaller>},
    {"equal", [](Call& call) { zip_numbers(call, std::equal_to()); }},
    {"greater", [](Call& call) { zip_numbers(call, std::greater()); }},
    {"greater_equal", [](Call& call) { zip_numbers(call, std::greater_equal()); }},
    {"bitwise_and logical_and", [](Call& call) { zip_integers(call, std::bit_and()); }},
    {"bitwise_or logical_or", [](Call& call) { zip_integers(call, std::bit_or()); }},
    {"bitwise_xor logical_xor", [](Call& call) { zip_integers(call, std::bit_xor()); }},
    {"logical_left_shift", shift_left},
    {"logical_right_shift", shift_right_logical},
    {"arithmetic_right_shift", shift_right_arithmetic},
    {"bitwise_not", bitwise_not},
    {"logical_not", [](Call& call) { map_integers(call, std::logical_not()); }},
    {"clz", count_leading_zeros},
    {"abs", abs},
    {"negate", negate},
    {"ceil", [](Call& call) { map_floats(call, std::ceil); }},
    {"floor", [](Call& call) { map_floats(call, std::floor); }},
    {"exp", [](Call& call) { map_floats(call, std::exp); }},
    {"log", [](Call& call) { map_floats(call, std::log); }},
    {"sin", [](Call& call) { map_floats(call, std::sin); }},
    {"cos", [](Call& call) { map_floats(call, std::cos); }},
    {"tanh", [](Call& call) { map_floats(call, std::tanh); }},
    {"erf", [](Call& call) { map_floats(call, std::erf); }},
    {"reciprocal", [](Call& call) { map_floats(call, [](double x) { return 1 / x; }); }},
    {"rsqrt", [](Call& call) { map_floats(call, [](double x) { return 1 / std::sqrt(x); }); }},
    {"sigmoid", [](Call& call) { map_floats(call, [](double x) { return 1 / (1 + std::exp(-x)); }); }},
    {"clamp", clamp},
    {"select", select},
    {"cast", cast},
});
// clang-format on

}  // namespace

std::span<const Evaluator> elementwise_evaluators() { return elementwise_table; }

}  // namespace tensorcheck
