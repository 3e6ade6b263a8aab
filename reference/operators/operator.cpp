#include "reference/operators/operator.h"

#include <array>

namespace tensorcheck {

std::vector<Shape> infer_shapes(const Operator& op, std::span<const Shape> operands) {
  const auto rule = [&](const auto& kind) { return result_shapes(kind, operands); };
  return std::visit(
      Overloaded{[&](const KernelOperator& kernel) { return std::visit(rule, kernel); }, rule}, op);
}

std::string operator_name(const Operator& op) {
  // In the order of the alternatives.
  static constexpr std::array kernels{
      "conv", "pool", "matmul",        "inner_product", "unary",  "binary", "select",
      "cast", "sum",  "normalization", "softmax",       "reduce", "concat", "resample"};
  static constexpr std::array others{"",
                                     "reshape",
                                     "transpose",
                                     "slice",
                                     "pad",
                                     "reverse",
                                     "tile",
                                     "argmax",
                                     "gather",
                                     "scatter",
                                     "table",
                                     "rescale",
                                     "shifted_product",
                                     "fixed_point_average",
                                     "resize",
                                     "fourier",
                                     "remainder"};
  static_assert(kernels.size() == std::variant_size_v<KernelOperator>);
  static_assert(others.size() == std::variant_size_v<Operator>);
  if (const auto* unary = kernel_if<Unary>(op)) return name(unary->function);
  if (const auto* binary = kernel_if<Binary>(op)) return name(binary->function);
  const auto* kernel = std::get_if<KernelOperator>(&op);
  return kernel != nullptr ? kernels[kernel->index()] : others[op.index()];
}

bool is_movement(const Operator& op) {
  return std::holds_alternative<Reshape>(op) || std::holds_alternative<Transpose>(op) ||
         std::holds_alternative<Slice>(op) || std::holds_alternative<Pad>(op) ||
         std::holds_alternative<Reverse>(op) || std::holds_alternative<Tile>(op) ||
         kernel_if<Concat>(op) != nullptr;
}

}  // namespace tensorcheck
