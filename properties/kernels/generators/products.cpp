// Matrix products and inner products, and what they share with convolutions.

#include <algorithm>

#include "properties/kernels/generators/families.h"

namespace tensorcheck {
namespace {

using namespace draw;

void quantize(const CaseChoices& choices, Primitive& primitive) {
  const bool matmul = choices.family == Family::matmul;
  choices.add_scales(primitive, 2, true);
  Coefficients& weight_scale = primitive.operands[1].scale;
  const Int channels = matmul ? Int{1} << (rank(primitive.results[0].shape) - 1) : 0b10;
  if (!weight_scale.empty() && percent(60)) weight_scale = choices.scale(channels);
  if (is_float(choices.dtype) || !percent(choices.family == Family::ip ? 5 : 35)) return;
  if (percent(70)) primitive.operands[0].zero_point = CaseChoices::zero_point();
  if (matmul && percent(40)) primitive.operands[1].zero_point = CaseChoices::zero_point();
  if (percent(50))
    primitive.results[0].zero_point =
        CaseChoices::zero_point(!matmul && percent(25) ? channels : 0);
}

Layout weights_layout(const CaseChoices& choices, Int rank) {
  // Most convolution kernels take only a layout of their own choice.
  if (percent(choices.family == Family::ip ? 45 : 75)) return {.any = true};
  if (choices.style == LayoutStyle::blocked) return {};
  return choices.family != Family::ip && choices.style == LayoutStyle::channels_last
             ? Layout::from_tag("xba", rank)
             : choices.layout(rank, true);
}

/// The batch dimensions go anywhere but innermost, and the rows stay contiguous unless
/// `may_transpose`.
Layout matrix_layout(const CaseChoices& choices, Int rank, bool may_transpose) {
  if (choices.style == LayoutStyle::any && percent(70)) return {.any = true};
  if (choices.all_forms && percent(20)) return choices.layout(rank, true);
  const bool wild = choices.style == LayoutStyle::mixed || choices.style == LayoutStyle::blocked;
  Layout layout{.order = Layout().full_order(rank)};
  if (may_transpose && percent(choices.style == LayoutStyle::plain ? 10 : 35))
    std::swap(layout.order[rank - 1], layout.order[rank - 2]);
  if (wild && percent(50)) {
    const std::vector<Int> outer = layout.order;
    const std::vector<Int> shuffled = permutation(rank - 1);
    for (Int d = 0; d < rank - 1; ++d) layout.order[d] = outer[shuffled[d]];
  }
  if (wild && percent(30)) {
    layout.gaps.assign(rank, 0);
    layout.gaps[layout.order[between(0, rank - 2)]] = one_of<Int>({1, 4, 8, 16});
  }
  return layout.normalized();
}

/// Kernels split a sum into blocks of some hundred terms, and a narrow accumulator shows only after
/// thousands. Sizes that are drawn one by one seldom get there.
void maybe_lengthen_sums(Shape& mnk, Int budget) {
  if (budget < 1024 || !percent(16)) return;
  const Int terms = between(257, std::min<Int>(budget, 8192));
  mnk = joined(CaseChoices::sizes(2, budget / terms), {terms});
}

Primitive draw_matmul(const CaseChoices& choices) {
  const Int batch_rank = weighted<Int>({{30, 0}, {35, 1}, {25, 2}, {10, 3}});
  Shape batch(batch_rank);
  for (Int& size : batch) size = weighted<Int>({{20, 1}, {45, 2}, {25, 3}, {10, between(4, 9)}});
  Shape mnk;
  do {
    mnk = CaseChoices::sizes(3, choices.budget / element_count(batch));
  } while (mnk[0] * mnk[1] > 1 && element_count(batch) * mnk[0] * mnk[1] > choices.budget / 8);
  maybe_lengthen_sums(mnk, choices.budget / element_count(batch));
  if (percent(3)) mnk[between(0, 2)] = 0;
  const Int all = (Int{1} << batch_rank) - 1;
  const Int a_mask = percent(80) ? all : between(0, all);
  const Int b_mask = (percent(55) ? all : between(0, all)) | (all & ~a_mask);
  const MatMul op{choices.all_forms && percent(30), choices.all_forms && percent(30)};
  const Shape result = joined(batch, {mnk[0], mnk[1]});
  return draw_product(
      choices, op,
      joined(masked(batch, a_mask), op.transpose_a ? Shape{mnk[2], mnk[0]} : Shape{mnk[0], mnk[2]}),
      joined(masked(batch, b_mask), op.transpose_b ? Shape{mnk[1], mnk[2]} : Shape{mnk[2], mnk[1]}),
      masked(result, percent(60) ? Int{2} << batch_rank : CaseChoices::mask(rank(result))));
}

void simplify_matmul(Variants& variants) {
  const auto& op = variants.op<MatMul>();
  const Int last = rank(variants.shape(0)) - 1;
  const Int operands = std::ssize(variants.original().operands);
  for (Int i = 1; i < operands; ++i) {
    if (rank(variants.shape(i)) != last + 1) return;
  }
  for (Int d = 0; d < last - 1; ++d) variants.drop_dimension(d);
  for (Int d = 0; d < last - 1; ++d) variants.resize_all(d);
  const Int a_rows = op.transpose_a ? last : last - 1;
  const Int b_rows = op.transpose_b ? last : last - 1;
  const auto other = [&](Int d) { return 2 * last - 1 - d; };
  std::vector<OperandAxis> m{{0, a_rows}};
  std::vector<OperandAxis> n{{1, other(b_rows)}};
  if (operands == 3) {
    m.push_back({2, last - 1});
    n.push_back({2, last});
  }
  variants.resize({{0, other(a_rows)}, {1, b_rows}});
  variants.resize(m);
  variants.resize(n);
  variants.undo_broadcast(0, last - 1);
  variants.undo_broadcast(1, last - 1);
}

void fit_matmul(const Fitting& fitting) {
  fitting.primitive.derive_results();
  const Shape result = fitting.primitive.results[0].shape;
  const bool broadcasts = fitting.scope.has(Feature::broadcast);
  for (const Int operand : {0, 1}) {
    if (!broadcasts) std::copy_n(result.begin(), rank(result) - 2, fitting.shape(operand).begin());
  }
  const Int columns = Int{1} << (rank(result) - 1);
  fitting.set_bias(
      masked(result, broadcasts && percent(40) ? CaseChoices::mask(rank(result)) : columns));
}

void add_matmul_features(FeatureSet& features) {
  const auto& matmul = features.op<MatMul>();
  features.add_broadcasts(2);
  features.add_if(matmul.transpose_a || matmul.transpose_b, "transposed");
  features.add_if(element_count(dims(features.result(), 0, rank(features.result()) - 2)) > 1,
                  "batch>1");
  features.add_size("m", features.result()[rank(features.result()) - 2]);
  features.add_size("n", features.result().back());
  features.add_size("k", features.primitive.terms());
}

void add_matmul_sizes(SizeList& sizes) {
  const auto& op = sizes.op<MatMul>();
  for (Int d = -3; d >= -rank(sizes.primitive.results[0].shape); --d)
    sizes.add(FreeSize::Kind::batch, {{0, d}, {1, d}, {2, d}}, true);
  sizes.add(FreeSize::Kind::extent, {{0, op.transpose_a ? -1 : -2}, {2, -2}}, true);
  sizes.add(FreeSize::Kind::extent, {{1, op.transpose_b ? -2 : -1}, {2, -1}}, true);
  sizes.add(FreeSize::Kind::extent, {{0, op.transpose_a ? -2 : -1}, {1, op.transpose_b ? -1 : -2}});
}

Primitive draw_inner_product(const CaseChoices& choices) {
  Shape plane(weighted<Int>({{55, 0}, {15, 1}, {20, 2}, {10, 3}}));
  for (Int& size : plane) size = between(1, 4);
  Shape sizes;
  do {
    sizes = CaseChoices::sizes(3, choices.budget / element_count(plane));
  } while (sizes[0] * sizes[1] > choices.budget / 8);
  maybe_lengthen_sums(sizes, choices.budget / element_count(plane));
  return draw_product(choices, InnerProduct(), joined({sizes[0], sizes[2]}, plane),
                      joined({sizes[1], sizes[2]}, plane), {sizes[1]});
}

void simplify_inner_product(Variants& variants) {
  const Int dimensions = rank(variants.shape(0));
  for (Int d = 2; d < dimensions; ++d) variants.drop_dimension(d);
  variants.resize({{0, 0}});
  for (Int d = 1; d < dimensions; ++d) variants.resize({{0, d}, {1, d}});
  variants.resize({{1, 0}}, [](Primitive& primitive) {
    if (primitive.has_bias()) primitive.operands[2].shape = {primitive.operands[1].shape[0]};
  });
}

void fit_inner_product(const Fitting& fitting) { fitting.set_bias({fitting.shape(1)[0]}); }

void add_inner_product_features(FeatureSet& features) {
  features.add_if(features.source()[0] > 1, "batch>1");
  features.add_size("ic", features.source()[1]);
  features.add_size("oc", features.result()[1]);
}

void add_inner_product_sizes(SizeList& sizes) {
  sizes.add(FreeSize::Kind::batch, {{0, 0}});
  for (Int d = 1; d < rank(sizes.source()); ++d)
    sizes.add(FreeSize::Kind::channels, {{0, d}, {1, d}});
  sizes.add(FreeSize::Kind::channels, {{1, 0}, {2, 0}});
}

}  // namespace

Primitive draw_product(const CaseChoices& choices, const PrimitiveOperator& op, const Shape& x,
                       const Shape& w, const Shape& bias) {
  const bool matmul = choices.family == Family::matmul;
  const bool integer = !is_float(choices.dtype);
  Primitive primitive{.op = op};
  if (!integer && !matmul) {
    primitive.pass = weighted<Pass>({{35, Pass::inference},
                                     {15, Pass::training},
                                     {25, Pass::backward_data},
                                     {25, Pass::backward_weights}});
  }
  // s32 exists only as the result of 8-bit products.
  const DType source_type = choices.dtype == DType::s32 ? DType::u8 : choices.dtype;
  const auto layout = [&](const Shape& shape, bool operand) {
    return matmul ? matrix_layout(choices, rank(shape), operand)
                  : choices.layout(rank(shape), true);
  };
  const auto written_type = [&] {
    return integer ? one_of(choices.dtypes)
                   : one_of({choices.dtype, choices.mostly(choices.dtype), DType::f32});
  };
  const auto float_type = [&] { return one_of({choices.dtype, DType::f32}); };
  primitive.operands = {{source_type, x, layout(x, true)},
                        {integer ? DType::s8 : source_type, w,
                         matmul ? layout(w, true) : weights_layout(choices, rank(w))}};
  if (primitive.pass != Pass::backward_data && percent(45)) {
    primitive.operands.push_back({integer ? choices.mostly(DType::f32) : float_type(), bias});
  }
  primitive.derive_results();
  TensorSpec& result = primitive.results[0];
  result.layout = layout(result.shape, false);
  if (primitive.is_backward()) {
    result.dtype = choices.dtype;
    primitive.operands[primitive.pass == Pass::backward_data ? 0 : 1].dtype = float_type();
    return primitive;
  }
  result.dtype = choices.dtype == DType::s32    ? DType::s32
                 : choices.all_forms || integer ? written_type()
                                                : float_type();
  quantize(choices, primitive);
  choices.add_post_ops(primitive, true);
  return primitive;
}

std::vector<FamilyGenerator> product_generators() {
  return {
      {.family = Family::matmul,
       .weight = 5,
       .draw = draw_matmul,
       .fit = fit_matmul,
       .simplify = simplify_matmul,
       .add_features = add_matmul_features,
       .add_free_sizes = add_matmul_sizes},
      {.family = Family::ip,
       .weight = 2,
       .draw = draw_inner_product,
       .fit = fit_inner_product,
       .simplify = simplify_inner_product,
       .add_features = add_inner_product_features,
       .add_free_sizes = add_inner_product_sizes},
  };
}

}  // namespace tensorcheck
