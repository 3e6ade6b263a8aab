#include "reference/fast/float_factor.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include "reference/fast/leeway.h"
#include "reference/kernels/fused.h"

namespace tensorcheck::fast {
namespace {

/// An 8-bit integer less this is a float, and 2^20 products of two sum exactly in f64.
constexpr double largest_zero_point = 0x1p15;

bool floats_hold(const KernelGraph& graph, const Node& product, DType dtype,
                 const Dequantize& step) {
  if (!graph.sums_integers(product) || step == Dequantize())
    return dtype == DType::f32 || bit_width(dtype) <= 16;
  return bit_width(dtype) <= 8 && graph.terms(product) <= 1 << 20 &&
         std::ranges::all_of(step.zero_point.values,
                             [](double zero) { return std::abs(zero) <= largest_zero_point; });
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

void dequantize(const Dequantize& step, const Shape& shape, std::span<float> numbers) {
  combine_with(step.zero_point, shape, numbers, std::minus());
  combine_with(step.scale, shape, numbers, std::multiplies());
}

/// `grid` is that of the dequantized elements.
StoredFactor as_stored(const Tensor& tensor, const Dequantize& step, double grid) {
  StoredFactor stored{Unfolding(step, grid)};
  if (step.zero_point.empty()) return stored;
  std::vector<float> shifts(tensor.size());
  dequantize(step, tensor.shape(), shifts);
  stored.unfolding.grid = std::min(grid, magnitude_range(std::exchange(shifts, {})).grid);
  const std::span<float> reach = stored.reach.emplace(tensor).own();
  combine_with(step.zero_point, tensor.shape(), reach,
               [](float number, float zero) { return std::abs(number) + std::abs(zero); });
  combine_with(step.scale, tensor.shape(), reach, std::multiplies());
  return stored;
}

bool has_finite_outliers(const MagnitudeScanner& scanner) {
  const MagnitudeRange range = scanner.magnitude_range();
  return range.least < scanner.least_ordinary() || range.largest > ordinary_range;
}

/// Whether each finite element of `tensor` is seen as just the number that it holds.
bool is_regular(const Tensor& tensor, std::span<const float> numbers, const Numerics& numerics) {
  if (!is_float(tensor.dtype())) return true;
  MagnitudeScanner scanner(numerics.subnormals == Subnormals::kept ? DType::f32 : tensor.dtype());
  scanner.add(numbers);
  return !has_finite_outliers(scanner);
}

/// The bits of the elements that might be irregular.
std::set<std::uint32_t> suspects_of(const FloatFactor& factor, const MagnitudeScanner& scanner) {
  const std::span<const float> numbers = factor.view.numbers();
  std::set<std::uint32_t> suspects;
  for (const Int offset : scanner.outliers())
    suspects.insert(std::bit_cast<std::uint32_t>(numbers[offset]));
  if (factor.most_ordinary == ordinary_range ||
      factor.magnitude_range.largest <= factor.most_ordinary)
    return suspects;
  for (const float number : numbers) {
    if (std::abs(number) > factor.most_ordinary)
      suspects.insert(std::bit_cast<std::uint32_t>(number));
  }
  return suspects;
}

/// Asks the reference what the operator sees in each of `suspects`, which are numbers of `dtype`.
void mark_irregular(FloatFactor& factor, const Call& call, const Node& product, DType dtype,
                    const std::set<std::uint32_t>& suspects) {
  if (suspects.empty()) return;
  std::vector<double> values;
  values.reserve(suspects.size());
  for (const std::uint32_t bits : suspects) values.push_back(std::bit_cast<float>(bits));
  const FusedArithmetic arithmetic(call.graph, call.numerics);
  BoundTensor seen = arithmetic.loaded(Tensor({dtype, {std::ssize(values)}}, values), DType::f32);
  if (factor.narrowing != FloatMath::strict) allow_narrowing(seen, factor.narrowing);
  seen = arithmetic.as_term_of(product, std::move(seen));
  for (Int i = 0; const std::uint32_t bits : suspects) {
    const Bound& bound = seen[i++];
    if (bound.finite() && bound.definite()) continue;
    factor.finite = factor.finite && bound.finite();
    factor.irregular.emplace(bits, bound);
  }
}

}  // namespace

Bound FloatFactor::seen(float element) const {
  return is_irregular(element)
             ? irregular.at(std::bit_cast<std::uint32_t>(element))
             : widened(Bound::exactly(element), narrowing_radius(element, narrowing));
}

std::optional<FloatFactor> factor_of(const Call& call, const Node& product, Int position) {
  if (position >= std::ssize(product.operands))
    return FloatFactor{FloatView(std::vector<float>{1}), {true, 1, 1, 1}};
  const KernelGraph& graph = call.graph;
  const Int argument = *graph.source_of(product.operands[position]);
  const Tensor& tensor = call.inputs[argument];
  const Dequantize step = graph.loading_of(product.operands[position]);
  if (!floats_hold(graph, product, tensor.dtype(), step)) return std::nullopt;

  FloatFactor factor{FloatView(tensor)};
  const bool changed = step != Dequantize();
  if (changed) {
    factor.has_hidden_irregular = !is_regular(tensor, factor.view.numbers(), call.numerics);
    dequantize(step, tensor.shape(), factor.view.own());
  }
  const DType dtype = changed ? DType::f32 : tensor.dtype();
  const bool scanned = !call.scanners.empty() && !changed;
  MagnitudeScanner scanner = scanned ? call.scanners[argument] : MagnitudeScanner(dtype);
  if (!scanned) scanner.add(factor.view.numbers());
  // The reference sees no operand in what has become subnormal by a scale.
  if (changed && has_finite_outliers(scanner)) return std::nullopt;
  // Nor in what has overflowed.
  const auto non_finite_in = [](std::span<const float> numbers) {
    return std::ranges::count_if(numbers, [](float number) { return !std::isfinite(number); });
  };
  if (changed && !scanner.magnitude_range().finite &&
      non_finite_in(factor.view.numbers()) != non_finite_in(FloatView(tensor).numbers()))
    return std::nullopt;
  factor.magnitude_range = scanner.magnitude_range();
  factor.least_ordinary = scanner.least_ordinary();
  factor.has_many_outliers =
      factor.magnitude_range.has_outliers() && std::ssize(scanner.outliers()) * 32 > tensor.size();
  if (graph.sums_integers(product)) return factor;

  if (is_product(*product.op())) factor.narrowing = call.numerics.factors;
  if (factor.narrowing == FloatMath::f16 || factor.narrowing == FloatMath::any)
    factor.most_ordinary = static_cast<float>(float_format(DType::f16).max_finite);
  mark_irregular(factor, call, product, dtype, suspects_of(factor, scanner));
  const auto is_changed = [&](ValueId value) { return graph.loading_of(value) != Dequantize(); };
  if (is_product(*product.op()) &&
      std::ranges::any_of(product.operands | std::views::take(2), is_changed))
    factor.stored = std::async(std::launch::deferred, as_stored, std::cref(tensor), step,
                               factor.magnitude_range.grid);
  return factor;
}

}  // namespace tensorcheck::fast
