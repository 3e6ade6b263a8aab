#include "reference/operators/operator.h"

#include <algorithm>

namespace tensorcheck {
namespace {

template <class Op>
concept Elementwise = Op::elementwise;

}  // namespace

std::vector<Shape> infer_shapes(const Operator& op, std::span<const Shape> operands) {
  return visit_operator([&](const auto& kind) { return result_shapes(kind, operands); }, op);
}

std::string operator_name(const Operator& op) {
  if (const auto* unary = kernel_if<Unary>(op)) return name(unary->function);
  if (const auto* binary = kernel_if<Binary>(op)) return name(binary->function);
  if (const auto* word = std::get_if<WordOperation>(&op)) return name(word->function);
  return visit_operator([](const auto& kind) { return json_tag(kind); }, op);
}

bool is_movement(const Operator& op) {
  return std::holds_alternative<Reshape>(op) || std::holds_alternative<Transpose>(op) ||
         std::holds_alternative<Slice>(op) || std::holds_alternative<Pad>(op) ||
         std::holds_alternative<Reverse>(op) || std::holds_alternative<Tile>(op) ||
         kernel_if<Concat>(op) != nullptr;
}

bool is_elementwise(const Operator& op) {
  return visit_operator([]<class Op>(const Op&) { return Elementwise<Op>; }, op);
}

bool is_comparison(const Operator& op) {
  const auto* binary = kernel_if<Binary>(op);
  return binary != nullptr && binary->function >= BinaryFunction::ge &&
         binary->function <= BinaryFunction::ne;
}

bool gives_integers(const Operator& op) {
  const auto* sort = std::get_if<Sort>(&op);
  return is_comparison(op) || std::holds_alternative<Truncate>(op) ||
         (sort != nullptr && sort->gives_places);
}

bool is_product(const Operator& op) {
  return kernel_if<Conv>(op) != nullptr || kernel_if<MatMul>(op) != nullptr ||
         kernel_if<InnerProduct>(op) != nullptr || std::holds_alternative<LayerGradient>(op);
}

Independence independence_of(const Operator& op, std::span<const Shape> operands, const Shape& y) {
  const auto rule = [&]<class Op>(const Op& kind) {
    if constexpr (requires { independence(kind, operands, y); }) {
      return independence(kind, operands, y);
    } else if constexpr (Elementwise<Op>) {
      return mixing_along({}, operands, y);
    } else {
      Independence whole{.grain = y};
      for (const Shape& operand : operands) whole.operands.emplace_back(operand.size(), no_axis);
      return whole;
    }
  };
  return visit_operator(rule, op);
}

Int terms_of(const Operator& op, std::span<const Shape> operands, const Shape& y) {
  const Shape& x = operands[0];
  const auto per = [](Int count, Int among) { return count / std::max<Int>(among, 1); };
  if (const auto* matmul = kernel_if<MatMul>(op)) return x[rank(x) - (matmul->transpose_a ? 2 : 1)];
  if (const auto* pool = kernel_if<Pool>(op); pool != nullptr && pool->adaptive.empty())
    return element_count(pool->kernel);
  if (const auto* response = kernel_if<LocalResponse>(op)) {
    Int neighbours = 1;
    for (const Int d : response->axes(x)) neighbours *= std::clamp<Int>(x[d], 1, response->size);
    return neighbours;
  }
  if (const auto* gradient = std::get_if<LayerGradient>(&op)) {
    return gradient->of_weights ? per(std::max<Int>(element_count(x), 1), y[0])
                                : per(element_count(operands[1]), y[1]);
  }
  if (is_product(op)) return per(element_count(operands[1]), operands[1][0]);
  return std::max<Int>(per(element_count(x), element_count(y)), 1);
}

}  // namespace tensorcheck
