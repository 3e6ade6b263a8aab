#include "reference/fast/product.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "reference/kernels/fused.h"

namespace tensorcheck::fast {
namespace {

// With scales within 2^20 of 1, three of them leave a number within 2^60 of 1 normal and finite,
// so only the elements beyond that can be irregular.
constexpr double scale_range = 0x1p20;
static_assert(ordinary_range <= 0x1p60);

bool has_moderate_scales(const KernelGraph& graph) {
  const auto is_extreme = [](double scale) {
    return scale != 0 && (std::abs(scale) > scale_range || std::abs(scale) < 1 / scale_range);
  };
  Int scales = 0;
  for (const Node& node : graph.body.nodes) {
    const auto* step = std::get_if<Dequantize>(node.op());
    if (step == nullptr || step->scale.empty()) continue;
    if (++scales > 3 || std::ranges::any_of(step->scale.values, is_extreme)) return false;
  }
  return true;
}

/// The chain must start with a contraction.
bool fits_floats(const KernelGraph& graph, const Chain& chain) {
  const auto is_loaded = [&](ValueId value) { return graph.loaded_from(value).has_value(); };
  const auto is_step = [&](const Node* node) {
    return is_float(graph.types[node->results[0]].dtype) &&
           std::ranges::all_of(node->operands | std::views::drop(1), is_loaded);
  };
  const std::vector<ValueId>& operands = chain.head->operands;
  const bool sums_are_real = is_float(graph.types[chain.head->results[0]].dtype);
  return std::ranges::all_of(operands | std::views::drop(2), is_loaded) &&
         std::ranges::all_of(chain.steps, is_step) &&
         (sums_are_real || (operands.size() == 2 && !chain.steps.empty()));
}

/// Under such a contract, a post-op makes anything of an operand that is not finite, and so does
/// each further step but a power.
bool overflow_voids(const Chain& chain, const Numerics& numerics) {
  bool has_post_op = false;
  for (const Node* node : chain.steps) {
    const auto* unary = kernel_if<Unary>(*node->op());
    const auto* binary = kernel_if<Binary>(*node->op());
    if ((unary != nullptr && unary->function == UnaryFunction::pow) ||
        (binary != nullptr && binary->function == BinaryFunction::pow))
      return false;
    has_post_op = has_post_op || unary != nullptr || binary != nullptr ||
                  std::holds_alternative<Accumulate>(*node->op());
  }
  return has_post_op && !numerics.non_finite;
}

std::optional<Broadcast> bias_of(const Call& call, const Chain& chain) {
  const auto step = std::ranges::find_if(
      chain.steps, [](const Node* node) { return kernel_if<Cast>(*node->op()) == nullptr; });
  const bool in_head = chain.head->operands.size() == 3;
  if (!in_head && (step == chain.steps.end() || !std::holds_alternative<AddBias>(*(*step)->op())))
    return std::nullopt;
  const Node& node = in_head ? *chain.head : **step;
  const Int position = std::ssize(node.operands) - 1;
  return Broadcast{FloatView(call.inputs[*call.graph.loaded_from(node.operands[position])]),
                   broadcast_strides(lined_up(call.graph, node, position),
                                     call.graph.types[node.results[0]].shape)};
}

/// Once some element of a factor is not definite, `Sum` counts the terms that are zero too.
bool may_count_zeros(const Product& product) {
  const auto has_radii = [](const FloatFactor& factor) {
    return factor.narrowing != FloatMath::strict ||
           std::ranges::any_of(factor.irregular | std::views::values, &Bound::finite);
  };
  return product.is_dequantized() || has_radii(product.dense) || has_radii(product.gathered);
}

std::optional<Product> product_to(const Call& call, Int output) {
  const KernelGraph& graph = call.graph;
  const Chain chain = graph.chain_to(output);
  const std::optional<Contraction> contraction = contraction_of(graph, output);
  if (!contraction || !fits_floats(graph, chain)) return std::nullopt;
  const Node& head = *chain.head;
  const Arithmetic arithmetic(graph.types[head.results[0]].dtype, call.numerics);
  // The gradient of a bias has the grid of its own terms, and few of those often sum exactly.
  if (arithmetic.accumulator() && !is_product(*head.op())) return std::nullopt;
  std::optional<FloatFactor> dense = factor_of(call, head, contraction->dense);
  std::optional<FloatFactor> gathered = factor_of(call, head, 1 - contraction->dense);
  if (!dense || !gathered) return std::nullopt;
  // Under TOSA's rules, one such element reaches every output of a convolution.
  if (call.numerics.accuracy == Accuracy::tosa && !gathered->finite) return std::nullopt;

  Product product{chain,
                  *contraction,
                  arithmetic,
                  std::move(*dense),
                  std::move(*gathered),
                  bias_of(call, chain)};
  product.bare = only_adds_bias(chain);
  product.overflow_voids = overflow_voids(chain, call.numerics);
  product.shows_its_sums =
      graph.arguments[output].type.dtype == DType::f32 && !arithmetic.is_integer() &&
      keeps_errors_of_sums(chain) &&
      FusedArithmetic(graph, call.numerics).has_only_own_errors(graph.stored_in(output));
  product.has_full_bounds = has_moderate_scales(graph) && !product.dense.has_hidden_irregular &&
                            !product.gathered.has_hidden_irregular;
  // Only the bounds that have cleared a narrow sum can show that they say something.
  if (arithmetic.accumulator() && (!product.has_full_bounds || may_count_zeros(product)))
    return std::nullopt;
  return product;
}

}  // namespace

double Product::largest_sum() const {
  return static_cast<double>(contraction.terms()) * dense.magnitude_range.largest *
         gathered.magnitude_range.largest;
}

std::vector<Product> products_of(const Call& call) {
  const KernelGraph& graph = call.graph;
  const auto is_empty = [](const Argument& argument) {
    return element_count(argument.type.shape) == 0;
  };
  if (graph.regroups || graph.compute_type() != DType::f32 ||
      std::ranges::any_of(graph.arguments, is_empty))
    return {};
  std::vector<Product> products;
  for (Int output = 0; output < std::ssize(graph.arguments); ++output) {
    if (!graph.arguments[output].written) continue;
    std::optional<Product> product = product_to(call, output);
    if (!product) return {};
    products.push_back(std::move(*product));
  }
  return products;
}

}  // namespace tensorcheck::fast
