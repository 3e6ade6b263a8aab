#include <algorithm>
#include <cmath>

#include "folding/rules/rule.h"
#include "ir/quantization.h"

namespace tensorcheck {
namespace {

bool pass_through_casts(Site& site) {
  const auto is_cast = [](mlir::Operation* user) {
    return name_of(user) == "quantfork.qcast" || name_of(user) == "stablehlo.uniform_quantize";
  };
  // The body of a reduction has no room for casts.
  const auto outside_bodies = [](mlir::Operation* op) {
    return name_of(op->getParentOp()) == "func.func";
  };
  if (site.op()->getNumResults() != 1 || dtype_of(site.result()) != DType::f32 ||
      !dense_of(site.result()) || llvm::any_of(site.result().getUsers(), is_cast) ||
      !llvm::all_of(site.result().getUsers(), outside_bodies)) {
    return false;
  }
  std::optional<Tensor> tensor = splat_tensor_of(site.result());
  if (!tensor) tensor = tensor_of(site.result());
  if (!tensor) return false;
  // The outermost step may lie beyond the largest element, and must not overflow.
  const double largest = float_format(DType::f32).max_finite / 2;
  const std::vector<double> values = tensor->values();
  const auto fits = [&](double x) { return std::abs(x) <= largest; };
  if (values.empty() || !std::ranges::all_of(values, fits)) return false;

  const auto [low, high] = std::ranges::minmax(values);
  mlir::RankedTensorType real = static_type_of(site.result());
  const mlir::Type stored =
      real.clone(to_element_type(type_for_range(low, high, DType::s8), real.getContext()));
  const mlir::Value constant = site.create_constant(dense_of(site.result()));
  mlir::Operation* const quantized = site.create("quantfork.qcast", constant, stored);
  return site.replace(site.create("quantfork.dcast", quantized->getResults(), real));
}

}  // namespace

std::vector<Rule> stablehlo_rules() {
  return {
      constant_operator_rule("stablehlo-constant-operator", "stablehlo"),
      {{"quantize-constant", PassKind::stablehlo_prepare_quantize, Exactness::lossy,
        "passes an f32 constant through qcast and dcast, in the i8 type that spans its range, "
        "unless "
        "any element is NaN, infinite or above half the largest f32"},
       "constant",
       pass_through_casts},
  };
}

}  // namespace tensorcheck
