#include "reference/fast/product.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <set>

#include "reference/bounds/sum.h"
#include "reference/kernels/fused.h"

namespace tensorcheck::fast {
namespace {

// With scales within 2^20 of 1, three of them leave a number within 2^60 of 1 normal and finite,
// so only the elements beyond that can be irregular.
constexpr double scale_range = 0x1p20;
static_assert(ordinary_range <= 0x1p60);
/// An 8-bit integer less this is a float, and 2^20 products of two sum exactly in f64.
constexpr double largest_zero_point = 0x1p15;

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

/// Whether every number of `dtype`, less a zero point and scaled, is an ordinary float.
bool dequantizes_exactly(const Dequantize& step, DType dtype) {
  if (bit_width(dtype) > 8 || dtype == DType::e8m0 || (is_float(dtype) && !step.zero_point.empty()))
    return false;
  double steps = 1 << (is_float(dtype) ? float_format(dtype).precision : bit_width(dtype));
  double shift = 0;
  for (const double zero : step.zero_point.values) shift = std::max(shift, std::abs(zero));
  steps += shift;
  return shift <= largest_zero_point && std::ranges::all_of(step.scale.values, [&](double scale) {
           return steps * std::abs(scale) <= 0x1p24 * grid_of(scale);
         });
}

bool floats_hold(const KernelGraph& graph, const Node& product, ValueId factor) {
  const DType dtype = graph.arguments[*graph.source_of(factor)].type.dtype;
  const Dequantize step = graph.loading_of(factor);
  if (step == Dequantize()) return dtype == DType::f32 || bit_width(dtype) <= 16;
  return graph.terms(product) <= 1 << 20 && dequantizes_exactly(step, dtype);
}

/// Replaces each of `numbers`, which have `shape`, by `combine(it, its coefficient)`.
template <class Combine>
void combine_with(const Coefficients& coefficients, const Shape& shape, std::span<float> numbers,
                  Combine combine) {
  if (coefficients.empty()) return;
  const Tensor stored = coefficients.stored(shape, DType::f32);
  const FloatView view(stored);
  const std::vector<Int> strides = broadcast_strides(stored.shape(), shape);
  const Shape groups =
      joined(Shape(rank(shape) - rank(coefficients.groups), 1), coefficients.groups);
  const Int length = shape.back();
  const Int group = strides.back() == 0 ? length : groups.back();
  const Shape outer = dims(shape, 0, rank(shape) - 1);
  Index index(outer.size());
  for (; !numbers.empty(); numbers = numbers.subspan(length), advance(index, outer)) {
    const float* others = view.numbers().data();
    for (Int d = 0; d < rank(outer); ++d) others += index[d] / groups[d] * strides[d];
    if (group == 1) {
      for (Int i = 0; i < length; ++i) numbers[i] = combine(numbers[i], others[i]);
      continue;
    }
    for (Int first = 0; first < length; first += group, ++others) {
      const float other = *others;
      for (float& number : numbers.subspan(first, std::min(group, length - first)))
        number = combine(number, other);
    }
  }
}

/// Whether the elements of a factor that is scaled are just the numbers that they hold.
bool is_regular(const Call& call, ValueId factor) {
  const Tensor& tensor = call.inputs[*call.graph.source_of(factor)];
  if (!is_float(tensor.dtype()) || call.graph.loaded_from(factor)) return true;
  MagnitudeScanner scanner(call.numerics.subnormals == Subnormals::kept ? DType::f32
                                                                        : tensor.dtype());
  scanner.add(FloatView(tensor).numbers());
  return scanner.outliers().empty();
}

/// The chain must start with a contraction.
bool fits_floats(const KernelGraph& graph, const Chain& chain) {
  const auto is_loaded = [&](ValueId value) { return graph.loaded_from(value).has_value(); };
  const auto is_held = [&](ValueId value) { return floats_hold(graph, *chain.head, value); };
  const auto is_step = [&](const Node* node) {
    return is_float(graph.types[node->results[0]].dtype) &&
           std::ranges::all_of(node->operands | std::views::drop(1), is_loaded);
  };
  const std::vector<ValueId>& operands = chain.head->operands;
  const bool sums_are_real = is_float(graph.types[chain.head->results[0]].dtype);
  return std::ranges::all_of(operands | std::views::take(2), is_held) &&
         std::ranges::all_of(operands | std::views::drop(2), is_loaded) &&
         std::ranges::all_of(chain.steps, is_step) &&
         (sums_are_real || (operands.size() == 2 && !chain.steps.empty()));
}

/// Asks the reference what the operator sees in each element that might be irregular.
void mark_irregular(FloatFactor& factor, const Call& call, const Node& product, Int argument,
                    const std::vector<Int>& suspects) {
  std::set<std::uint32_t> distinct;
  for (const Int offset : suspects)
    distinct.insert(std::bit_cast<std::uint32_t>(factor.view.numbers()[offset]));
  std::vector<double> values;
  values.reserve(distinct.size());
  for (const std::uint32_t bits : distinct) values.push_back(std::bit_cast<float>(bits));
  const FusedArithmetic arithmetic(call.graph, call.numerics);
  const BoundTensor seen = arithmetic.as_term_of(
      product,
      arithmetic.loaded(Tensor({call.inputs[argument].dtype(), {std::ssize(values)}}, values),
                        DType::f32));
  for (Int i = 0; const std::uint32_t bits : distinct) {
    const Bound& bound = seen[i++];
    if (bound.finite() && bound.definite()) continue;
    factor.finite = factor.finite && bound.finite();
    factor.irregular.emplace(bits, bound);
  }
}

/// Operand `position` of `product`, or all ones where it has none.
FloatFactor factor_of(const Call& call, const Node& product, Int position) {
  if (position >= std::ssize(product.operands))
    return {FloatView(std::vector<float>{1}), {true, 1, 1, 1}};
  const Int argument = *call.graph.source_of(product.operands[position]);
  const Tensor& tensor = call.inputs[argument];
  FloatFactor factor{FloatView(tensor)};
  const Dequantize step = call.graph.loading_of(product.operands[position]);
  const bool changed = step != Dequantize();
  if (changed) {
    combine_with(step.zero_point, tensor.shape(), factor.view.own(), std::minus());
    combine_with(step.scale, tensor.shape(), factor.view.own(), std::multiplies());
  }
  const bool scanned = !call.scanners.empty() && !changed;
  MagnitudeScanner scanner = scanned ? call.scanners[argument] : MagnitudeScanner(tensor.dtype());
  if (!scanned) scanner.add(factor.view.numbers());
  factor.magnitude_range = scanner.magnitude_range();
  factor.least_ordinary = scanner.least_ordinary();
  factor.has_many_outliers =
      factor.magnitude_range.has_outliers() && std::ssize(scanner.outliers()) * 32 > tensor.size();
  if (is_float(tensor.dtype()) && !changed && !scanner.outliers().empty())
    mark_irregular(factor, call, product, argument, scanner.outliers());
  return factor;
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

}  // namespace

Bound FloatFactor::seen(float element) const {
  return is_irregular(element) ? irregular.at(std::bit_cast<std::uint32_t>(element))
                               : Bound::exactly(element);
}

double Product::largest_sum() const {
  return static_cast<double>(contraction.terms()) * dense.magnitude_range.largest *
         gathered.magnitude_range.largest;
}

std::vector<Product> products_of(const Call& call) {
  const KernelGraph& graph = call.graph;
  const auto is_empty = [](const Argument& argument) {
    return element_count(argument.type.shape) == 0;
  };
  if (graph.regroups || call.numerics.declares_precision() || graph.compute_type() != DType::f32 ||
      !has_moderate_scales(graph) || std::ranges::any_of(graph.arguments, is_empty))
    return {};
  std::vector<Product> products;
  for (Int output = 0; output < std::ssize(graph.arguments); ++output) {
    if (!graph.arguments[output].written) continue;
    const Chain chain = graph.chain_to(output);
    const std::optional<Contraction> contraction = contraction_of(graph, output);
    if (!contraction || !fits_floats(graph, chain)) return {};
    const Node& head = *chain.head;
    if (!std::ranges::all_of(head.operands | std::views::take(2),
                             [&](ValueId factor) { return is_regular(call, factor); }))
      return {};
    Product& product = products.emplace_back(
        Product{chain, *contraction, Arithmetic(graph.types[head.results[0]].dtype, call.numerics),
                factor_of(call, head, contraction->dense),
                factor_of(call, head, 1 - contraction->dense), bias_of(call, chain)});
    // Under TOSA's rules, one such element reaches every output of a convolution.
    if (call.numerics.accuracy == Accuracy::tosa && !product.gathered.finite) return {};
    product.bare = only_adds_bias(chain);
    product.overflow_voids = overflow_voids(chain, call.numerics);
    product.shows_its_sums =
        graph.arguments[output].type.dtype == DType::f32 && !product.arithmetic.is_integer() &&
        keeps_errors_of_sums(chain) &&
        FusedArithmetic(graph, call.numerics).has_only_own_errors(graph.stored_in(output));
  }
  return products;
}

}  // namespace tensorcheck::fast
