#include "reference/fast/steps.h"

#include <algorithm>
#include <map>

namespace tensorcheck::fast {
namespace {

using enum Step::Function;

class StepList {
 public:
  explicit StepList(const Call& call) : call_(call), output_(call.problem.results[0].shape) {}

  void add_tensor(Step::Function function, const std::string& name, const Shape& shape,
                  double scale = 1, double shift = 0) {
    const std::vector<Argument> arguments = call_.problem.arguments();
    const Tensor& tensor =
        call_.inputs[std::ranges::find(arguments, name, &Argument::name) - arguments.begin()];
    steps.push_back(
        {function, {FloatView(tensor), broadcast_strides(shape, output_)}, scale, shift});
  }

  void add_coefficients(Step::Function function, const Coefficients& coefficients) {
    if (coefficients.empty()) return;
    const Tensor tensor = coefficients.tensor(output_, DType::f32);
    FloatView view(tensor);
    view.own();
    steps.push_back({function, {std::move(view), broadcast_strides(tensor.shape(), output_)}});
  }

  bool add_post_op(const SumPostOp& sum, Int) {
    add_tensor(add, "dst", output_, sum.scale, -sum.scale * static_cast<double>(sum.zero_point));
    return true;
  }

  bool add_post_op(const Unary& op, Int) {
    switch (op.function) {
      case UnaryFunction::relu: add_constant(op.alpha == 0 ? max : leaky, op.alpha); return true;
      case UnaryFunction::clip:
      case UnaryFunction::clip_v2:
        add_constant(max, op.alpha);
        add_constant(min, op.beta);
        return true;
      case UnaryFunction::linear:
        add_constant(multiply, op.alpha);
        add_constant(add, op.beta);
        return true;
      default: return false;
    }
  }

  bool add_post_op(const BinaryPostOp& op, Int index) {
    using F = BinaryFunction;
    static const std::map<F, Step::Function> functions{
        {F::add, add}, {F::sub, add}, {F::mul, multiply}, {F::div, divide},
        {F::max, max}, {F::min, min}, {F::prelu, leaky}};
    if (!functions.contains(op.function) || op.dtype == DType::f64) return false;
    add_tensor(functions.at(op.function), "post" + std::to_string(index), masked(output_, op.mask),
               op.function == F::sub ? -1 : 1);
    return true;
  }

  std::vector<Step> steps;

 private:
  void add_constant(Step::Function function, double constant) {
    steps.push_back({function,
                     {FloatView(std::vector<float>{0}), broadcast_strides({}, output_)},
                     1,
                     constant});
  }

  const Call& call_;
  const Shape& output_;
};

}  // namespace

Shape bias_shape(const Problem& problem) {
  return std::holds_alternative<MatMul>(problem.op) ? problem.operands[2].shape
                                                    : masked(problem.results[0].shape, 0b10);
}

std::optional<std::vector<Step>> steps_of(const Call& call) {
  const Problem& problem = call.problem;
  StepList list(call);
  for (const TensorSpec& operand : problem.operands) list.add_coefficients(multiply, operand.scale);
  if (problem.has_bias()) {
    if (!problem.operands[2].zero_point.empty()) return std::nullopt;
    list.add_tensor(add, "bias", bias_shape(problem));
  }
  for (Int k = 0; k < std::ssize(problem.post_ops); ++k) {
    if (!std::visit([&](const auto& step) { return list.add_post_op(step, k); },
                    problem.post_ops[k]))
      return std::nullopt;
  }
  list.add_coefficients(divide, problem.results[0].scale);
  list.add_coefficients(add, problem.results[0].zero_point);
  return std::move(list.steps);
}

bool rescales_its_sums(const Problem& problem) {
  const auto scaled = [](const TensorSpec& spec) { return !spec.scale.empty(); };
  return std::ranges::any_of(problem.operands, scaled) || scaled(problem.results[0]) ||
         !problem.results[0].zero_point.empty();
}

bool shows_its_sums(const Problem& problem, DType output) {
  const auto transparent = [](const PostOp& step) {
    const auto* sum = std::get_if<SumPostOp>(&step);
    return sum != nullptr ? sum->zero_point == 0 : step == PostOp(Unary());
  };
  return output == DType::f32 && (problem.is_backward() || !problem.is_integer_product()) &&
         !rescales_its_sums(problem) && std::ranges::all_of(problem.post_ops, transparent);
}

}  // namespace tensorcheck::fast
