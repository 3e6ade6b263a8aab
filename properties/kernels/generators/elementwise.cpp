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

TensorSpec second_operand(const Stratum& stratum, const TensorSpec& first, const Shape& shape) {
  TensorSpec second{stratum.mostly(stratum.dtype), shape,
                    percent(55) ? first.layout : stratum.layout(rank(shape), true)};
  if (percent(15)) second.layout = {};
  return second;
}

}  // namespace

Problem draw_eltwise(const Stratum& stratum) {
  constexpr std::array passes{Pass::inference, Pass::backward_data, Pass::training, Pass::inference,
                              Pass::backward_data};
  const auto [function, pass] = stratum.in_turn(stratum.function_count(), passes.size());
  Unary op = stratum.function(static_cast<UnaryFunction>(function));
  // Libraries have only the piecewise linear functions for integers.
  while (!is_float(stratum.dtype) && !stratum.general && op.function != UnaryFunction::relu &&
         op.function != UnaryFunction::linear && op.function != UnaryFunction::clip) {
    op = stratum.function();
  }
  Problem problem{.op = op, .operands = {stratum.source(stratum.shape(draw_rank()))}};
  const bool differentiable =
      op.function <= UnaryFunction::mish && op.function != UnaryFunction::round;
  if (is_float(stratum.dtype) && differentiable) {
    problem.pass = passes[pass];
    problem.from_result =
        problem.pass != Pass::inference && has_gradient_from_result(op) && percent(50);
  }
  stratum.add_results(problem, false);
  if (problem.is_backward()) {
    problem.results[0].layout = problem.operands[0].layout;
  } else if (percent(25)) {
    stratum.add_post_ops(problem, false);
  }
  Stratum::maybe_in_place(problem);
  return problem;
}

Problem draw_binary(const Stratum& stratum) {
  const Shape shape = stratum.shape(draw_rank());
  const Int all = (Int{1} << rank(shape)) - 1;
  const Int second_mask = percent(25) ? all : Stratum::mask(rank(shape));
  const Int first_mask = percent(90) ? all : between(0, all) | (all & ~second_mask);
  const TensorSpec first = stratum.source(masked(shape, first_mask));
  Problem problem{.op = Binary{Stratum::binary_function()},
                  .operands = {first, second_operand(stratum, first, masked(shape, second_mask))}};
  if (percent(8)) {
    problem.op = Select();
    problem.operands.push_back({DType::s8, first.shape, first.layout});
  }
  stratum.add_results(problem, true);
  stratum.add_scales(problem, 2, false);
  stratum.add_post_ops(problem, true);
  Stratum::maybe_in_place(problem);
  return problem;
}

Problem draw_prelu(const Stratum& stratum) {
  const TensorSpec first = stratum.source(stratum.shape(draw_rank()));
  Problem problem{
      .op = Binary{BinaryFunction::prelu},
      .operands = {first, second_operand(stratum, first,
                                         masked(first.shape, Stratum::mask(rank(first.shape))))}};
  stratum.add_results(problem, false);
  return problem;
}

Problem draw_reorder(const Stratum& stratum) {
  Stratum varied = stratum;
  varied.style = percent(70) ? LayoutStyle::mixed : stratum.style;
  const Shape shape = stratum.shape(percent(5) ? 6 : draw_rank());
  Problem problem{
      .op = Cast(), .operands = {stratum.source(shape)}, .results = {varied.source(shape)}};
  TensorSpec& source = problem.operands[0];
  TensorSpec& result = problem.results[0];
  if (percent(50)) std::swap(source.layout, result.layout);
  if (percent(65)) result.dtype = one_of(stratum.dtypes);
  if (rank(shape) >= 3 && rank(shape) <= 5 && percent(15)) {
    // The layouts that convolutions want their weights in.
    const char* const tag = one_of({"ABx8b8a", "ABx16b16a", "ABx8a8b", "ABx16a16b", "ABx4b16a4b",
                                    "Axb16a", "Abx16a", "Axb8a"});
    (percent(70) ? result : source).layout = Layout::from_tag(tag, rank(shape));
  }
  stratum.add_scales(problem, 1, true);
  const Int mask = percent(50) ? 0 : Int{1} << between(0, std::min<Int>(rank(shape) - 1, 1));
  for (TensorSpec* tensor : {&source, &result}) {
    if (!tensor->scale.empty()) tensor->scale = stratum.scale(mask);
    if (!is_float(tensor->dtype) && percent(25)) tensor->zero_point = Stratum::zero_point();
  }
  if (result.scale.empty() && result.zero_point.empty() && percent(15))
    problem.post_ops = {SumPostOp{stratum.factor()}};
  return problem;
}

Problem draw_sum(const Stratum& stratum) {
  const Int count = Stratum::list_length();
  Stratum each = stratum;
  each.budget /= 1 + count / 8;
  Problem problem{.operands = {stratum.source(each.shape(draw_rank()))}};
  WeightedSum sum{{stratum.factor()}};
  // Fast kernels take only inputs that agree, which dozens never do by chance.
  const Int likeness = count > 4 && percent(50) ? 100 : 70;
  while (std::ssize(problem.operands) < count) {
    TensorSpec next =
        percent(likeness) ? problem.operands[0] : stratum.source(problem.operands[0].shape);
    next.dtype = percent(likeness) ? stratum.dtype : stratum.mostly(stratum.dtype);
    problem.operands.push_back(next);
    sum.weights.push_back(stratum.factor());
  }
  problem.op = sum;
  stratum.add_results(problem, true);
  Stratum::maybe_in_place(problem);
  return problem;
}

void simplify(const Unary&, Variants& variants) {
  variants.shrink_elementwise();
  variants.add_for<Unary>([](Unary& op) { op = {}; });
  variants.add([](Problem& problem) { problem.from_result = false; });
}

void simplify(const Binary& op, Variants& variants) {
  variants.shrink_elementwise();
  if (op.function != BinaryFunction::prelu)
    variants.add_for<Binary>([](Binary& edited) { edited = {}; });
  for (const Int operand : {0, 1}) variants.undo_broadcast(operand, rank(variants.shape(operand)));
}

void simplify(const Select&, Variants& variants) {
  variants.add([](Problem& problem) {
    problem.op = Binary();
    problem.operands.pop_back();
  });
  variants.shrink_elementwise();
  variants.undo_broadcast(1, rank(variants.shape(1)));
}

void simplify(const Cast&, Variants& variants) { variants.shrink_elementwise(); }

void simplify(const WeightedSum& op, Variants& variants) {
  for (const Int fewer : smaller_sizes(std::ssize(op.weights))) {
    if (fewer < 2) continue;
    variants.add([&](Problem& problem) {
      std::get<WeightedSum>(problem.op).weights.resize(fewer);
      problem.operands.resize(fewer);
    });
  }
  for (Int i = std::ssize(op.weights) - 1; i >= 0 && op.weights.size() > 2; --i) {
    variants.add([&](Problem& problem) {
      std::vector<double>& weights = std::get<WeightedSum>(problem.op).weights;
      weights.erase(weights.begin() + i);
      problem.operands.erase(problem.operands.begin() + i);
    });
  }
  variants.shrink_elementwise();
  variants.add_for<WeightedSum>(
      [](WeightedSum& sum) { sum.weights.assign(sum.weights.size(), 1); });
}

}  // namespace tensorcheck
