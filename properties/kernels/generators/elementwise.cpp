#include <array>

#include "properties/kernels/generators/families.h"

namespace tensorcheck {
namespace {

using namespace draw;

Int draw_rank() { return weighted<Int>({{8, 1}, {18, 2}, {22, 3}, {35, 4}, {17, 5}}); }

bool has_gradient_from_result(const Unary& op) {
  using F = UnaryFunction;
  switch (op.function) {
    case F::relu:
    case F::elu: return op.alpha >= 0;
    case F::tanh:
    case F::sqrt:
    case F::sigmoid:
    case F::exp:
    case F::clip_v2: return true;
    default: return false;
  }
}

TensorSpec second_operand(const CaseChoices& choices, const TensorSpec& first, const Shape& shape) {
  TensorSpec second{choices.mostly(choices.dtype), shape,
                    percent(55) ? first.layout : choices.layout(rank(shape), true)};
  if (percent(15)) second.layout = {};
  return second;
}

/// With drawn parameters, where the name leaves them open.
Unary function_named(const CaseChoices& choices, const std::string& function) {
  const Unary usual = std::get<Unary>(operator_for(Family::eltwise, function));
  const Unary drawn = choices.function(usual.function);
  return computes(drawn, function) ? drawn : usual;
}

Primitive draw_eltwise(const CaseChoices& choices) {
  constexpr std::array passes{Pass::inference, Pass::backward_data, Pass::training, Pass::inference,
                              Pass::backward_data};
  const auto [function, pass] = choices.in_turn(choices.function_count(), passes.size());
  Unary op = choices.function(static_cast<UnaryFunction>(function));
  // Libraries have only the piecewise linear functions for integers.
  while (!is_float(choices.dtype) && !choices.all_forms && op.function != UnaryFunction::relu &&
         op.function != UnaryFunction::linear && op.function != UnaryFunction::clip) {
    op = choices.function();
  }
  if (!choices.selected.empty()) op = function_named(choices, choices.selected);
  Primitive primitive{.op = op, .operands = {choices.source(choices.shape(draw_rank()))}};
  const bool differentiable =
      op.function <= UnaryFunction::mish && op.function != UnaryFunction::round;
  if (is_float(choices.dtype) && differentiable) {
    primitive.pass = passes[pass];
    primitive.from_result =
        primitive.pass != Pass::inference && has_gradient_from_result(op) && percent(50);
  }
  choices.add_results(primitive, false);
  if (primitive.is_backward()) {
    primitive.results[0].layout = primitive.operands[0].layout;
  } else if (percent(25)) {
    choices.add_post_ops(primitive, false);
  }
  CaseChoices::maybe_in_place(primitive);
  return primitive;
}

void simplify_eltwise(Variants& variants) {
  variants.shrink_elementwise();
  variants.add_for<Unary>([](Unary& op) { op = {}; });
  variants.add([](Primitive& primitive) { primitive.from_result = false; });
}

void fit_eltwise(const Fitting& fitting) {
  auto& op = fitting.op<Unary>();
  const UnaryFunction function = fitting.declared<Unary>().function;
  CaseChoices all_functions = fitting.choices;
  all_functions.all_forms = true;
  while (op.function != function) op = all_functions.function();
  if (!fitting.scope.has(Feature::parameters) || !computes(op, fitting.function))
    op = with_usual_parameters(op);
}

void add_eltwise_features(FeatureSet& features) {
  const auto& op = features.op<Unary>();
  features.add_choice("alg", op.function);
  features.add_value("alpha", op.alpha);
  features.add_value("beta", op.beta);
}

Primitive draw_binary(const CaseChoices& choices) {
  const Shape shape = choices.shape(draw_rank());
  const Int all = (Int{1} << rank(shape)) - 1;
  const Int second_mask = percent(25) ? all : CaseChoices::mask(rank(shape));
  const Int first_mask = percent(90) ? all : between(0, all) | (all & ~second_mask);
  const TensorSpec first = choices.source(masked(shape, first_mask));
  Primitive primitive{
      .op = Binary{CaseChoices::binary_function()},
      .operands = {first, second_operand(choices, first, masked(shape, second_mask))}};
  if (percent(8)) {
    primitive.op = Select();
    primitive.operands.push_back({DType::s8, first.shape, first.layout});
  }
  choices.add_results(primitive, true);
  choices.add_scales(primitive, 2, false);
  choices.add_post_ops(primitive, true);
  CaseChoices::maybe_in_place(primitive);
  return primitive;
}

void simplify_select(Variants& variants) {
  variants.add([](Primitive& primitive) {
    primitive.op = Binary();
    primitive.operands.pop_back();
  });
  variants.shrink_elementwise();
  variants.undo_broadcast(1, rank(variants.shape(1)));
}

void simplify_binary(Variants& variants) {
  if (std::holds_alternative<Select>(variants.original().op)) return simplify_select(variants);
  const auto& op = variants.op<Binary>();
  variants.shrink_elementwise();
  if (op.function != BinaryFunction::prelu)
    variants.add_for<Binary>([](Binary& edited) { edited = {}; });
  for (const Int operand : {0, 1}) variants.undo_broadcast(operand, rank(variants.shape(operand)));
}

void fit_binary(const Fitting& fitting) {
  fitting.primitive.op = operator_for(fitting.scope.family, fitting.function);
  if (!fitting.scope.has(Feature::broadcast))
    fitting.shape(0) = fitting.shape(1) = broadcast_shape(fitting.shape(0), fitting.shape(1));
  fitting.primitive.operands.resize(2);
  if (fitting.function == "select")
    fitting.primitive.operands.push_back({.shape = fitting.shape(0)});
}

void add_binary_features(FeatureSet& features) {
  if (const auto* op = std::get_if<Binary>(&features.primitive.op)) {
    features.add_choice("alg", op->function);
  } else {
    features.add("alg:select");
    features.add("alg=select");
  }
  features.add_broadcasts();
}

Primitive draw_prelu(const CaseChoices& choices) {
  const TensorSpec first = choices.source(choices.shape(draw_rank()));
  Primitive primitive{
      .op = Binary{BinaryFunction::prelu},
      .operands = {first,
                   second_operand(choices, first,
                                  masked(first.shape, CaseChoices::mask(rank(first.shape))))}};
  if (choices.backward() && is_float(primitive.operands[1].dtype)) primitive.pass = Pass::backward;
  choices.add_results(primitive, false);
  return primitive;
}

Primitive draw_reorder(const CaseChoices& choices) {
  CaseChoices varied = choices;
  varied.style = percent(70) ? LayoutStyle::mixed : choices.style;
  const Shape shape = choices.shape(percent(5) ? 6 : draw_rank());
  Primitive primitive{
      .op = Cast(), .operands = {choices.source(shape)}, .results = {varied.source(shape)}};
  TensorSpec& source = primitive.operands[0];
  TensorSpec& result = primitive.results[0];
  if (percent(50)) std::swap(source.layout, result.layout);
  if (percent(65)) result.dtype = one_of(choices.dtypes);
  if (rank(shape) >= 3 && rank(shape) <= 5 && percent(15)) {
    // The layouts that convolutions want their weights in.
    const char* const tag = one_of({"ABx8b8a", "ABx16b16a", "ABx8a8b", "ABx16a16b", "ABx4b16a4b",
                                    "Axb16a", "Abx16a", "Axb8a"});
    (percent(70) ? result : source).layout = Layout::from_tag(tag, rank(shape));
  }
  choices.add_scales(primitive, 1, true);
  const Int mask = percent(50) ? 0 : Int{1} << between(0, std::min<Int>(rank(shape) - 1, 1));
  for (TensorSpec* tensor : {&source, &result}) {
    if (!tensor->scale.empty()) tensor->scale = choices.scale(mask);
    if (!is_float(tensor->dtype) && percent(25)) tensor->zero_point = CaseChoices::zero_point();
  }
  if (result.scale.empty() && result.zero_point.empty() && percent(15))
    primitive.post_ops = {SumPostOp{choices.factor()}};
  return primitive;
}

void simplify_reorder(Variants& variants) { variants.shrink_elementwise(); }

Primitive draw_sum(const CaseChoices& choices) {
  const Int count = CaseChoices::list_length();
  CaseChoices each = choices;
  each.budget /= 1 + count / 8;
  Primitive primitive{.operands = {choices.source(each.shape(draw_rank()))}};
  WeightedSum sum{{choices.factor()}};
  // Fast kernels take only inputs that agree, which dozens never do by chance.
  const Int likeness = count > 4 && percent(50) ? 100 : 70;
  while (std::ssize(primitive.operands) < count) {
    TensorSpec next =
        percent(likeness) ? primitive.operands[0] : choices.source(primitive.operands[0].shape);
    next.dtype = percent(likeness) ? choices.dtype : choices.mostly(choices.dtype);
    primitive.operands.push_back(next);
    sum.weights.push_back(choices.factor());
  }
  primitive.op = sum;
  choices.add_results(primitive, true);
  CaseChoices::maybe_in_place(primitive);
  return primitive;
}

void simplify_sum(Variants& variants) {
  const auto& op = variants.op<WeightedSum>();
  for (const Int fewer : smaller_sizes(std::ssize(op.weights))) {
    if (fewer < 2) continue;
    variants.add([&](Primitive& primitive) {
      std::get<WeightedSum>(primitive.op).weights.resize(fewer);
      primitive.operands.resize(fewer);
    });
  }
  for (Int i = std::ssize(op.weights) - 1; i >= 0 && op.weights.size() > 2; --i) {
    variants.add([&](Primitive& primitive) {
      std::vector<double>& weights = std::get<WeightedSum>(primitive.op).weights;
      weights.erase(weights.begin() + i);
      primitive.operands.erase(primitive.operands.begin() + i);
    });
  }
  variants.shrink_elementwise();
  variants.add_for<WeightedSum>(
      [](WeightedSum& sum) { sum.weights.assign(sum.weights.size(), 1); });
}

}  // namespace

std::vector<FamilyGenerator> elementwise_generators() {
  return {
      {.family = Family::eltwise,
       .weight = 3,
       .draw = draw_eltwise,
       .fit = fit_eltwise,
       .simplify = simplify_eltwise,
       .add_features = add_eltwise_features},
      {.family = Family::binary,
       .weight = 3,
       .draw = draw_binary,
       .fit = fit_binary,
       .simplify = simplify_binary,
       .add_features = add_binary_features},
      {.family = Family::prelu,
       .draw = draw_prelu,
       .simplify = simplify_binary,
       .add_features = add_binary_features},
      {.family = Family::reorder, .weight = 2, .draw = draw_reorder, .simplify = simplify_reorder},
      {.family = Family::sum, .draw = draw_sum, .simplify = simplify_sum},
  };
}

}  // namespace tensorcheck
