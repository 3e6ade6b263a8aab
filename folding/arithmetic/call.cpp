#include "folding/arithmetic/call.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "support/text.h"

namespace tensorcheck {

Int Call::axis() const {
  const Int axis = known(integer_attribute(op, "axis"));
  need(axis >= 0 && axis < rank(inputs[0].shape()));
  return axis;
}

Int Call::zero_point(std::string_view name, unsigned operand) const {
  const Number value = known(zero_point_of(op, name, operand));
  need(is_float(inputs[0].dtype()) ? value == 0 : std::abs(value) <= 0x1p16);
  return static_cast<Int>(value);
}

std::span<const Evaluator> all_evaluators() {
  static const std::vector<Evaluator> all = [] {
    std::vector<Evaluator> evaluators;
    for (const auto family : {elementwise_evaluators, movement_evaluators, reduction_evaluators,
                              product_evaluators, scaling_evaluators}) {
      std::ranges::copy(family(), std::back_inserter(evaluators));
    }
    return evaluators;
  }();
  return all;
}

std::string operator_names(std::span<const Evaluator> evaluators) {
  std::vector<std::string> names;
  for (const Evaluator& evaluator : evaluators) names.emplace_back(evaluator.operators);
  return join(names, " ");
}

void evaluate(Call& call) {
  static const auto by_name = [] {
    std::map<std::string, void (*)(Call&), std::less<>> map;
    for (const Evaluator& evaluator : all_evaluators()) {
      for (const auto& name : split(evaluator.operators, ' ')) {
        map["tosa." + name] = evaluator.evaluate;
      }
    }
    return map;
  }();
  const auto found = by_name.find(name_of(call.op));
  need(found != by_name.end() && call.inputs[0].size() > 0 && call.result().size() > 0);
  call.budget.spend_on_elements(call.result().size());
  found->second(call);
}

bool is_splat(const Tensor& tensor) {
  const std::span<const std::byte> bytes = tensor.bytes();
  return std::equal(bytes.begin() + byte_size(tensor.dtype()), bytes.end(), bytes.begin());
}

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

Number larger(Number a, Number b, bool ignore_nan) {
  if (std::isnan(a)) return ignore_nan ? b : a;
  if (std::isnan(b)) return ignore_nan ? a : b;
  if (a == b) return std::signbit(a) ? b : a;
  return a > b ? a : b;
}

Number smaller(Number a, Number b, bool ignore_nan) {
  if (std::isnan(a) || std::isnan(b)) return larger(a, b, ignore_nan);
  if (a == b) return std::signbit(a) ? a : b;
  return a < b ? a : b;
}

Int scale_32(WideInt value, Int multiplier, Int shift, bool double_round) {
  need(multiplier >= 0 && shift >= 2 && shift <= 62);
  const WideInt half = WideInt{1} << (shift - 1);
  need(value >= -half && value < half && saturate(value, DType::s32) == value);
  const Int second_half = double_round && shift > 31 ? (value >= 0 ? 1 : -1) * (Int{1} << 30) : 0;
  return static_cast<Int>((value * multiplier + half + second_half) >> shift);
}

}  // namespace tensorcheck
