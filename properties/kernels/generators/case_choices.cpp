#include "properties/kernels/generators/case_choices.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "properties/values/fill.h"

namespace tensorcheck {
namespace {

using namespace draw;

Int edge_size() {
  switch (weighted<int>({{20, 0}, {28, 1}, {12, 2}, {27, 3}, {10, 4}, {3, 5}})) {
    case 0: return 1;
    case 1: return between(2, 4);
    case 2: return between(5, 12);
    case 3:
      return one_of<Int>({4, 8, 8, 16, 16, 16, 24, 32, 32, 48, 64, 128}) +
             one_of<Int>({-1, 0, 0, 1});
    case 4: return between(13, 72);
    default: return between(73, percent(30) ? 5000 : 400);
  }
}

Layout channel_blocked(Int rank, Int block) {
  return rank < 3 || rank > 5 ? Layout() : Layout{.blocks = {{1, block}}};
}

Layout arbitrary_layout(Int rank, bool may_be_any) {
  Layout layout;
  switch (weighted<int>({{25, 0}, {20, 1}, {40, 2}, {8, 3}, {may_be_any ? 7 : 0, 4}})) {
    case 0: break;
    case 1: layout = Layout::channels_last(rank); break;
    case 2: layout.order = permutation(rank); break;
    case 3: return channel_blocked(rank, one_of<Int>({4, 8, 16}));
    default: return {.any = true};
  }
  if (rank > 0 && percent(25)) {
    layout.gaps.assign(rank, 0);
    // A gap inside the innermost dimension suits next to no kernel, so it is rare.
    const Int position = between(0, percent(15) ? rank - 1 : std::max<Int>(rank - 2, 0));
    layout.gaps[layout.full_order(rank)[position]] = one_of<Int>({1, 1, 3, 8, 16});
  }
  return layout.normalized();
}

}  // namespace

std::pair<Int, Int> CaseChoices::in_turn(Int kinds, Int variants) const {
  if (!turn) return {between(0, kinds - 1), between(0, variants - 1)};
  // Each lap starts elsewhere, so that no kind keeps step with the values or the budgets.
  const Int lap = *turn / kinds;
  const Int kind = (*turn + static_cast<Int>(mix(0, lap) % kinds)) % kinds;
  return {kind, (lap + kind) % variants};
}

Shape CaseChoices::sizes(Int count, Int limit) {
  Shape shape(count);
  for (Int& size : shape) size = edge_size();
  const auto product = [&] {
    double total = 1;
    for (const Int size : shape) total *= static_cast<double>(size);
    return total;
  };
  while (product() > static_cast<double>(std::max<Int>(limit, 1))) {
    Int& size = shape[between(0, count - 1)];
    const Int other = edge_size();
    size = other < size ? other : (size + 1) / 2;
  }
  return shape;
}

Int CaseChoices::list_length() {
  return weighted<Int>({{52, 2}, {22, 3}, {14, between(4, 10)}, {12, between(11, 72)}});
}

Shape CaseChoices::shape(Int rank) const {
  // An element with its bound costs about as much as this many multiplications.
  constexpr Int element_cost = 32;
  Shape result = sizes(rank, budget / element_cost);
  if (between(0, 199) == 0) result[0] = 0;
  return result;
}

Layout CaseChoices::layout(Int rank, bool may_be_any) const {
  if (style == LayoutStyle::mixed || percent(6)) return arbitrary_layout(rank, may_be_any);
  if (style == LayoutStyle::any && may_be_any) return {.any = true};
  if (style == LayoutStyle::blocked) return channel_blocked(rank, block);
  return style == LayoutStyle::channels_last ? Layout::channels_last(rank) : Layout();
}

TensorSpec CaseChoices::source(const Shape& shape, bool may_be_any) const {
  return {dtype, shape, layout(rank(shape), may_be_any)};
}

DType CaseChoices::float_dtype() const {
  std::vector<DType> floats;
  std::ranges::copy_if(dtypes, std::back_inserter(floats), is_float);
  return is_float(dtype) || floats.empty() ? dtype : one_of(floats);
}

DType CaseChoices::mostly(DType usual) const { return percent(75) ? usual : one_of(dtypes); }

void CaseChoices::add_results(Primitive& primitive, bool independent) const {
  primitive.derive_results();
  TensorSpec& result = primitive.results[0];
  result.dtype = independent ? mostly(dtype) : dtype;
  result.layout = primitive.operands[0].layout;
  if (result.shape != primitive.operands[0].shape) result.layout.gaps.clear();
  if (percent(20)) result.layout = {.any = true};
  if (independent && percent(35)) result.layout = layout(rank(result.shape), true);
}

double CaseChoices::factor() const {
  if (exact || percent(30)) return one_of({0.25, 0.5, 1.0, 2.0});
  return static_cast<float>(static_cast<double>(between(5, 300)) / 100);
}

Coefficients CaseChoices::scale(Int mask) const {
  // Five values repeat out of step with every vector width.
  Coefficients scales{std::vector<double>(mask == 0 ? 1 : 5), mask};
  for (double& value : scales.values) value = factor();
  return scales;
}

Coefficients CaseChoices::zero_point(Int mask) {
  Coefficients zero_points{std::vector<double>(mask == 0 ? 1 : 3), mask};
  for (double& value : zero_points.values) value = one_of({-2.0, -1.0, 1.0, 1.0, 2.0, 5.0});
  return zero_points;
}

Int CaseChoices::mask(Int rank) {
  const Int all = (Int{1} << rank) - 1;
  return weighted<Int>(
      {{15, 0}, {20, 0b10 & all}, {10, (all + 1) / 2}, {15, all}, {40, between(0, all)}});
}

Int CaseChoices::function_count() const {
  return static_cast<Int>(all_forms ? UnaryFunction::sign : UnaryFunction::mish) + 1;
}

Unary CaseChoices::function() const {
  return function(static_cast<UnaryFunction>(between(0, function_count() - 1)));
}

Unary CaseChoices::function(UnaryFunction chosen) const {
  using F = UnaryFunction;
  Unary op{chosen};
  const auto signed_factor = [&] { return factor() * one_of({1, 1, -1}); };
  switch (op.function) {
    case F::relu: op.alpha = percent(50) ? 0 : signed_factor(); break;
    case F::elu:
    case F::swish:
    case F::soft_relu: op.alpha = percent(40) ? 1 : signed_factor(); break;
    case F::clip:
    case F::clip_v2: return {op.function, one_of({0.0, -factor()}), one_of({6.0, factor()})};
    case F::pow:
      return {op.function, signed_factor(), one_of({0.0, 0.5, 1.0, 1.5, 2.0, 3.0, -1.0, factor()})};
    case F::hard_swish:
    case F::hard_sigmoid:
      if (percent(40)) return {op.function, 1.0F / 6, 0.5};
      [[fallthrough]];
    case F::linear: return {op.function, signed_factor(), signed_factor()};
    default: break;
  }
  return op;
}

BinaryFunction CaseChoices::binary_function() {
  using F = BinaryFunction;
  return percent(50) ? one_of({F::add, F::mul})
                     : static_cast<F>(between(0, static_cast<Int>(F::ne)));
}

void CaseChoices::add_post_ops(Primitive& primitive, bool with_sum) const {
  const TensorSpec& result = primitive.results[0];
  const Int dimensions = rank(result.shape);
  for (Int left = weighted<Int>({{50, 0}, {30, 1}, {13, 2}, {7, 3}}); left > 0; --left) {
    if (with_sum && !primitive.has_sum_post_op() && percent(25)) {
      const bool shifted = !is_float(result.dtype) && percent(25);
      primitive.post_ops.emplace_back(
          SumPostOp{percent(50) ? 1 : factor(), shifted ? between(1, 3) : 0});
    } else if (percent(40)) {
      // A function that rounds would blur every error before it, so these two come most often.
      const Unary plain = percent(60) ? Unary() : Unary{UnaryFunction::linear, factor(), 1};
      primitive.post_ops.emplace_back(percent(50) ? plain : function());
    } else if (primitive.is_product() && percent(15)) {
      primitive.post_ops.emplace_back(prelu_post_op(mask(dimensions), result.shape));
    } else {
      Layout own = percent(50) ? Layout() : percent(50) ? result.layout : layout(dimensions, true);
      if (percent(90)) own.gaps.clear();
      primitive.post_ops.emplace_back(
          BinaryPostOp{binary_function(), mostly(DType::f32), mask(dimensions), own});
    }
  }
}

void CaseChoices::add_scales(Primitive& primitive, Int operands, bool with_result) const {
  const bool quantized = !is_float(dtype) || !is_float(primitive.results[0].dtype);
  if (!percent(quantized ? 55 : 8)) return;
  for (Int i = 0; i < operands; ++i) {
    if (percent(65)) primitive.operands[i].scale = scale();
  }
  if (with_result && percent(50)) primitive.results[0].scale = scale();
}

void CaseChoices::maybe_in_place(Primitive& primitive) {
  const TensorSpec& source = primitive.operands[0];
  TensorSpec& result = primitive.results[0];
  if (!percent(20) || source.type() != result.type() || source.layout.any ||
      primitive.has_sum_post_op())
    return;
  result.layout = source.layout;
  primitive.in_place = true;
}

}  // namespace tensorcheck
