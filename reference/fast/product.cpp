#include "reference/fast/product.h"

#include <algorithm>
#include <cmath>

#include "reference/kernels/fused.h"

namespace tensorcheck::fast {
namespace {

// With scales within 2^20 of 1, three of them leave a number within 2^60 of 1 normal and finite,
// so only the elements beyond that can be irregular.
constexpr double scale_range = 0x1p20;
static_assert(MagnitudeScanner::ordinary_range <= 0x1p60);
/// An 8-bit integer less this is a float, and 2^20 products of two sum exactly in f64.
constexpr double largest_zero_point = 0x1p15;

bool fits_floats(const Problem& problem) {
  if (problem.compute_type() != DType::f32) return false;
  for (const Argument& argument : problem.arguments()) {
    if (element_count(argument.type.shape) == 0) return false;
    const bool factor = argument.read && (argument.role == Role::operand ? argument.index < 2
                                                                         : problem.is_backward());
    if (factor && argument.type.dtype != DType::f32 && bit_width(argument.type.dtype) > 16)
      return false;
  }
  for (const TensorSpec& operand : problem.operands) {
    const auto extreme = [](double scale) {
      return scale != 0 && (std::abs(scale) > scale_range || std::abs(scale) < 1 / scale_range);
    };
    if (std::ranges::any_of(operand.scale.values, extreme)) return false;
    if (operand.zero_point.empty()) continue;
    if (!is_8bit(operand.dtype) || operand.zero_point.mask != 0 || problem.terms() > 1 << 20 ||
        std::abs(operand.zero_point.values[0]) > largest_zero_point)
      return false;
  }
  return true;
}

/// Asks the reference what the operator sees in each element that might be irregular.
void mark_irregular(FloatFactor& factor, const Call& call, Int argument,
                    const std::vector<Int>& suspects) {
  std::vector<double> values;
  values.reserve(suspects.size());
  for (const Int offset : suspects) values.push_back(factor.view.numbers()[offset]);
  const BoundTensor seen = as_operand(
      call.problem, argument, Tensor({call.inputs[argument].dtype(), {std::ssize(values)}}, values),
      call.numerics);
  for (Int i = 0; i < seen.size(); ++i) {
    if (seen[i].finite() && seen[i].definite()) continue;
    factor.finite = factor.finite && seen[i].finite();
    factor.irregular_offsets.push_back(suspects[i]);
    factor.irregular_bounds.push_back(seen[i]);
  }
  for (const Int offset : factor.irregular_offsets) factor.view.own()[offset] = std::nanf("");
}

FloatFactor factor_of(const Call& call, std::optional<Int> argument) {
  if (!argument) return {FloatView(std::vector<float>{1}), {true, 1, 1, 1}};
  const Tensor& tensor = call.inputs[*argument];
  FloatFactor factor{FloatView(tensor)};
  const bool shifted = *argument < 2 && !call.problem.operands[*argument].zero_point.empty();
  if (shifted) {
    const auto zero = static_cast<float>(call.problem.operands[*argument].zero_point.values[0]);
    for (float& number : factor.view.own()) number -= zero;
  }
  const bool scanned = !call.scanners.empty() && !shifted;
  MagnitudeScanner scanner = scanned ? call.scanners[*argument] : MagnitudeScanner(tensor.dtype());
  if (!scanned) scanner.add(factor.view.numbers());
  factor.magnitude_range = scanner.magnitude_range();
  if (is_float(tensor.dtype()) && !scanner.outliers().empty())
    mark_irregular(factor, call, *argument, scanner.outliers());
  return factor;
}

}  // namespace

Bound FloatFactor::at(Int offset) const {
  if (const float number = view.numbers()[offset]; !std::isnan(number))
    return Bound::exactly(number);
  return irregular_bounds[std::ranges::lower_bound(irregular_offsets, offset) -
                          irregular_offsets.begin()];
}

double Product::largest_sum() const {
  return static_cast<double>(contraction.terms()) * dense.magnitude_range.largest *
         gathered.magnitude_range.largest;
}

std::vector<Product> products_of(const Call& call) {
  const Problem& problem = call.problem;
  if (!problem.is_product() || !fits_floats(problem)) return {};
  const bool forward = !problem.is_backward();
  const Arithmetic arithmetic(forward && problem.is_integer_product() ? DType::s32 : DType::f32,
                              call.numerics);
  std::vector<Product> products;
  for (const Contraction& contraction : contractions_of(problem)) {
    Product& product =
        products.emplace_back(Product{contraction, arithmetic, factor_of(call, contraction.dense),
                                      factor_of(call, contraction.gathered)});
    // Under TOSA's rules, one such element reaches every output of a convolution.
    if (call.numerics.accuracy == Accuracy::tosa && !product.gathered.finite) return {};
    product.steps = forward ? steps_of(call) : std::vector<Step>();
    product.bare = product.steps && problem.post_ops.empty() && !rescales_its_sums(problem);
    product.shows_its_sums =
        shows_its_sums(problem, problem.arguments()[contraction.output].type.dtype);
  }
  return products;
}

}  // namespace tensorcheck::fast
