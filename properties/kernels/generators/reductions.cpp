// Softmax, the normalizations and reductions.

#include <array>

#include "properties/kernels/generators/families.h"

namespace tensorcheck {
namespace {

using namespace draw;

/// Gives the operands after the first the shapes that the operator asks for.
void refit(Primitive& primitive) {
  const std::vector<Shape> shapes =
      std::get<Normalization>(primitive.op).operand_shapes(primitive.operands[0].shape);
  primitive.operands.resize(shapes.size());
  for (std::size_t i = 1; i < shapes.size(); ++i)
    primitive.operands[i] = {primitive.operands[i].dtype, shapes[i]};
}

Primitive draw_softmax(const CaseChoices& choices) {
  const Shape shape = choices.shape(between(1, 5));
  const Int last = rank(shape) - 1;
  const Softmax op{
      weighted<Int>({{35, last}, {35, std::min<Int>(1, last)}, {30, between(0, last)}}),
      percent(35) || !choices.selected.empty()};
  Primitive primitive{.op = op, .operands = {choices.source(shape)}};
  if (is_float(choices.dtype) && percent(30)) primitive.pass = Pass::training;
  if (choices.backward()) primitive.pass = Pass::backward_data;
  choices.add_results(primitive, !primitive.is_backward() && percent(40));
  if (!primitive.is_backward()) {
    choices.add_scales(primitive, 1, true);
    // Without a scale, a probability has no integer to round to but 0 and 1.
    if (!is_float(primitive.results[0].dtype) && !op.logarithm && percent(80))
      primitive.results[0].scale = {{0x1p-7}};
    if (percent(50)) choices.add_post_ops(primitive, false);
  }
  CaseChoices::maybe_in_place(primitive);
  return primitive;
}

void simplify_softmax(Variants& variants) {
  const auto& op = variants.op<Softmax>();
  for (Int d = 0; d < rank(variants.shape(0)); ++d) {
    if (d == op.axis) continue;
    variants.drop_dimension(d, [&](Primitive& primitive) {
      std::get<Softmax>(primitive.op).axis -= d < op.axis ? 1 : 0;
    });
  }
  variants.shrink_elementwise(usual_max_rank);
  variants.add_for<Softmax>([](Softmax& edited) { edited.logarithm = false; });
}

void fit_softmax(const Fitting& fitting) {
  auto& op = fitting.op<Softmax>();
  if (!fitting.scope.has(Feature::any_axis)) op.axis = rank(fitting.shape(0)) - 1;
  op.logarithm = fitting.declared<Softmax>().logarithm;
}

void add_softmax_features(FeatureSet& features) {
  const auto& op = features.op<Softmax>();
  features.add_if(op.logarithm, "alg:log");
  features.add_value("axis", op.axis);
}

Primitive draw_normalization_gradient(const CaseChoices& choices, Normalization norm,
                                      const Shape& shape) {
  if (norm.statistics == Statistics::internal) norm.statistics = Statistics::returned;
  norm.rms = norm.rms || (norm.kind == NormKind::layer && percent(20));
  norm.fuses_relu = norm.kind == NormKind::batch && percent(25);
  const bool learns = (norm.scale || norm.shift) && (norm.kind != NormKind::layer || percent(80));
  Primitive primitive{.op = norm,
                      .pass = learns ? Pass::backward : Pass::backward_data,
                      .operands = {choices.source(shape)}};
  if (norm.fuses_relu) primitive.post_ops = {Unary()};
  refit(primitive);
  choices.add_results(primitive, false);
  CaseChoices::maybe_in_place(primitive);
  return primitive;
}

Primitive draw_normalization(const CaseChoices& choices) {
  Normalization norm{.statistics = one_of(every<Statistics>()),
                     .scale = percent(55),
                     .shift = percent(55),
                     .epsilon = one_of({1e-5F, 1e-3F, 0.0625F})};
  CaseChoices smaller = choices;
  smaller.budget /= 2;
  Shape shape = smaller.shape(between(choices.family == Family::gnorm && percent(80) ? 3 : 2, 5));
  if (choices.family == Family::lnorm) {
    norm.kind = NormKind::layer;
    norm.rms = !choices.selected.empty();
    if (norm.rms) norm.statistics = Statistics::internal;
    // Its kernels want the last dimension innermost.
    if (choices.style != LayoutStyle::mixed && percent(80)) smaller.style = LayoutStyle::plain;
  } else if (choices.family == Family::gnorm) {
    norm.kind = NormKind::group;
    norm.groups = percent(30) ? shape[1] : between(1, 4);
    shape[1] = (shape[1] + norm.groups - 1) / norm.groups * norm.groups;
  } else if (!is_float(choices.dtype)) {
    norm.statistics = Statistics::given;
  }
  if (choices.backward()) return draw_normalization_gradient(smaller, norm, shape);
  Primitive primitive{.op = norm, .operands = {smaller.source(shape)}};
  const bool trains =
      norm.statistics == Statistics::returned ||
      (norm.statistics == Statistics::given && is_float(choices.dtype) && percent(25));
  primitive.pass = trains ? Pass::training : Pass::inference;
  refit(primitive);
  smaller.add_results(primitive, norm.kind != NormKind::batch && percent(50));
  if (norm.kind != NormKind::batch) {
    choices.add_scales(primitive, 1, true);
    if (percent(50)) smaller.add_post_ops(primitive, false);
  } else if (!trains && percent(25)) {
    primitive.post_ops = {Unary{UnaryFunction::relu, percent(70) ? 0 : choices.factor()}};
  }
  CaseChoices::maybe_in_place(primitive);
  return primitive;
}

void simplify_normalization(Variants& variants) {
  const auto& op = variants.op<Normalization>();
  const Shape& shape = variants.shape(0);
  const auto edit = [&](auto change) {
    variants.add([&](Primitive& primitive) {
      change(std::get<Normalization>(primitive.op), primitive.operands[0].shape);
      refit(primitive);
    });
  };
  for (Int d = op.kind == NormKind::layer ? 0 : 2; d < rank(shape) && rank(shape) > 2; ++d)
    variants.drop_dimension(d, refit);
  for (Int d = 0; d < rank(shape); ++d) variants.resize({{0, d}}, refit);
  for (const Int groups : smaller_sizes(op.groups)) {
    edit([&](Normalization& norm, Shape& x) {
      x[1] = x[1] / norm.groups * groups;
      norm.groups = groups;
    });
  }
  edit([](Normalization& norm, Shape&) { norm.scale = false; });
  edit([](Normalization& norm, Shape&) { norm.shift = false; });
  edit([](Normalization& norm, Shape&) { norm.rms = false; });
  edit([](Normalization& norm, Shape&) { norm.fuses_relu = false; });
  if (op.statistics == Statistics::returned)
    edit([](Normalization& norm, Shape&) { norm.statistics = Statistics::internal; });
}

void fit_normalization(const Fitting& fitting) {
  auto op = fitting.op<Normalization>();
  op.statistics = fitting.declared<Normalization>().statistics;
  op.rms = fitting.declared<Normalization>().rms;
  op.scale = fitting.wants(Feature::scale, Feature::optional_scale);
  op.shift = fitting.wants(Feature::shift, Feature::optional_shift);
  const std::vector<Shape> shapes = op.operand_shapes(fitting.shape(0));
  fitting.primitive = {op,
                       op.statistics == Statistics::returned ? Pass::training : Pass::inference};
  for (const Shape& operand : shapes) fitting.primitive.operands.push_back({.shape = operand});
}

void add_normalization_features(FeatureSet& features) {
  const auto& norm = features.op<Normalization>();
  features.add_choice("statistics", norm.statistics);
  features.add_if(norm.scale, "scale");
  features.add_if(norm.shift, "shift");
  features.add_if(norm.rms, "rms");
  features.add_if(norm.fuses_relu, "fuses_relu");
  features.add_if(norm.groups > 1, "groups>1");
}

void add_normalization_sizes(SizeList& sizes) {
  const auto& norm = sizes.op<Normalization>();
  for (Int d = 0; d < rank(sizes.source()); ++d) {
    const Int unit = norm.kind == NormKind::group && d == 1 ? norm.groups : 1;
    const FreeSize::Kind kind = d == norm.channel_axis(sizes.source()) ? FreeSize::Kind::channels
                                : d == 0                               ? FreeSize::Kind::batch
                                                                       : FreeSize::Kind::extent;
    sizes.list.push_back(
        {kind, sizes.source()[d] / unit, [norm, d, unit](Primitive& edited, Int size) {
           edited.operands[0].shape[d] = size * unit;
           const auto shapes = norm.operand_shapes(edited.operands[0].shape);
           for (std::size_t i = 1; i < shapes.size(); ++i) edited.operands[i].shape = shapes[i];
         }});
  }
}

Primitive draw_reduction(const CaseChoices& choices) {
  Shape shape = choices.shape(between(1, 5));
  constexpr std::array powers{1.0, 2.0, 3.0, 2.0, 1.5};
  std::vector<ReduceKind> kinds = every<ReduceKind>();
  kinds.insert(kinds.end(), kinds.size() / 3, ReduceKind::sum);
  const auto [kind, power] = choices.in_turn(std::ssize(kinds), powers.size());
  Reduce op{.kind = kinds[kind]};
  if (is_norm(op.kind) && !is_float(choices.dtype)) op.kind = ReduceKind::mean;
  if (is_norm(op.kind)) {
    op.p = powers[power];
    op.epsilon = one_of({0.0, 0.5, 20.0});
  }
  // Vector kernels reduce the trailing dimensions.
  const Int all = (Int{1} << rank(shape)) - 1;
  const Int mask = percent(45) ? all & all << between(0, rank(shape) - 1) : between(1, all);
  for (Int d = 0; d < rank(shape); ++d) {
    if ((mask >> d & 1) != 0) op.axes.push_back(d);
  }
  if (shape[op.axes.back()] == 1) shape[op.axes.back()] = between(2, 9);
  Primitive primitive{.op = op, .operands = {choices.source(shape)}};
  choices.add_results(primitive, true);
  if (percent(60)) choices.add_post_ops(primitive, true);
  return primitive;
}

void simplify_reduction(Variants& variants) {
  const Int dimensions = rank(variants.shape(0));
  for (Int d = 0; d < dimensions && dimensions > 1; ++d) {
    variants.drop_dimension(d, [&](Primitive& primitive) {
      std::vector<Int>& axes = std::get<Reduce>(primitive.op).axes;
      std::erase(axes, d);
      for (Int& axis : axes) axis -= axis > d ? 1 : 0;
    });
  }
  variants.shrink_elementwise(usual_max_rank);
  variants.add_for<Reduce>([](Reduce& op) { op = {.axes = op.axes}; });
}

void fit_reduction(const Fitting& fitting) {
  const auto& drawn = fitting.op<Reduce>();
  auto op = fitting.declared<Reduce>();
  op.axes = fitting.scope.has(Feature::any_axis) ? drawn.axes : Index{rank(fitting.shape(0)) - 1};
  if (is_norm(op.kind)) {
    op.p = drawn.p;
    op.epsilon = drawn.epsilon;
  }
  fitting.primitive.op = op;
}

void add_reduction_features(FeatureSet& features) {
  features.add_choice("alg", features.op<Reduce>().kind);
}

}  // namespace

std::vector<FamilyGenerator> reduction_generators() {
  return {
      {.family = Family::softmax,
       .draw = draw_softmax,
       .fit = fit_softmax,
       .simplify = simplify_softmax,
       .add_features = add_softmax_features},
      {.family = Family::bnorm,
       .draw = draw_normalization,
       .fit = fit_normalization,
       .simplify = simplify_normalization,
       .add_features = add_normalization_features,
       .add_free_sizes = add_normalization_sizes},
      {.family = Family::lnorm,
       .draw = draw_normalization,
       .fit = fit_normalization,
       .simplify = simplify_normalization,
       .add_features = add_normalization_features,
       .add_free_sizes = add_normalization_sizes},
      {.family = Family::gnorm,
       .draw = draw_normalization,
       .fit = fit_normalization,
       .simplify = simplify_normalization,
       .add_features = add_normalization_features,
       .add_free_sizes = add_normalization_sizes},
      {.family = Family::reduction,
       .draw = draw_reduction,
       .fit = fit_reduction,
       .simplify = simplify_reduction,
       .add_features = add_reduction_features},
  };
}

}  // namespace tensorcheck
