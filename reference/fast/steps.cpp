#include "reference/fast/steps.h"

#include <algorithm>
#include <map>

namespace tensorcheck::fast {
namespace {

using enum Step::Function;

/// Each `append` returns whether its operator has the form of steps.
class StepList {
 public:
  StepList(const Call& call, const Node& head)
      : call_(call), output_(call.graph.types[head.results[0]].shape) {}

  bool append_operand(Step::Function function, const Node& node, Int position, double scale = 1,
                      double shift = 0) {
    const Tensor& tensor = call_.inputs[*call_.graph.loaded_from(node.operands[position])];
    if (tensor.dtype() == DType::f64) return false;
    const Shape shape = lined_up(call_.graph, node, position);
    steps.push_back(
        {function, {FloatView(tensor), broadcast_strides(shape, output_)}, scale, shift});
    return true;
  }

  static bool append(const Cast& /*op*/, const Node& /*node*/) { return true; }

  bool append(const Dequantize& op, const Node& /*node*/) {
    append_coefficients(multiply, op.scale);
    return op.zero_point.empty();
  }

  bool append(const Quantize& op, const Node& /*node*/) {
    append_coefficients(divide, op.scale);
    append_coefficients(add, op.zero_point);
    return true;
  }

  bool append(const AddBias& /*op*/, const Node& node) { return append_operand(add, node, 1); }

  bool append(const Accumulate& op, const Node& node) {
    return op.stored == op.read_as &&
           append_operand(add, node, 1, op.scale, -op.scale * static_cast<double>(op.zero_point));
  }

  bool append(const Unary& op, const Node& /*node*/) {
    switch (op.function) {
      case UnaryFunction::relu: append_constant(op.alpha == 0 ? max : leaky, op.alpha); return true;
      case UnaryFunction::clip:
      case UnaryFunction::clip_v2:
        append_constant(max, op.alpha);
        append_constant(min, op.beta);
        return true;
      case UnaryFunction::linear:
        append_constant(multiply, op.alpha);
        append_constant(add, op.beta);
        return true;
      default: return false;
    }
  }

  bool append(const Binary& op, const Node& node) {
    using F = BinaryFunction;
    static const std::map<F, Step::Function> functions{
        {F::add, add}, {F::sub, add}, {F::mul, multiply}, {F::div, divide},
        {F::max, max}, {F::min, min}, {F::prelu, leaky}};
    return functions.contains(op.function) &&
           append_operand(functions.at(op.function), node, 1, op.function == F::sub ? -1 : 1);
  }

  static bool append(const auto& /*op*/, const Node& /*node*/) { return false; }

  std::vector<Step> steps;

 private:
  void append_coefficients(Step::Function function, const Coefficients& coefficients) {
    if (coefficients.empty()) return;
    const Tensor tensor = coefficients.tensor(output_, DType::f32);
    FloatView view(tensor);
    view.own();
    steps.push_back({function, {std::move(view), broadcast_strides(tensor.shape(), output_)}});
  }

  void append_constant(Step::Function function, double constant) {
    steps.push_back({function,
                     {FloatView(std::vector<float>{0}), broadcast_strides({}, output_)},
                     1,
                     constant});
  }

  const Call& call_;
  const Shape& output_;
};

}  // namespace

Shape lined_up(const Graph& graph, const Node& node, Int position) {
  const Shape& shape = graph.types[node.operands[position]].shape;
  const Shape& result = graph.types[node.results[0]].shape;
  if (const auto* bias = std::get_if<AddBias>(node.op())) return bias->lined_up(shape, result);
  const bool per_channel = is_product(*node.op()) && kernel_if<MatMul>(*node.op()) == nullptr;
  return AddBias{per_channel}.lined_up(shape, result);
}

std::optional<std::vector<Step>> steps_of(const Call& call, const Chain& chain) {
  StepList list(call, *chain.head);
  if (chain.head->operands.size() == 3 && !list.append_operand(add, *chain.head, 2))
    return std::nullopt;
  for (const Node* node : chain.steps) {
    if (!visit_operator([&](const auto& op) { return list.append(op, *node); }, *node->op()))
      return std::nullopt;
  }
  return std::move(list.steps);
}

bool only_adds_bias(const Chain& chain) {
  const auto is_bias = [](const Node* node) {
    return std::holds_alternative<AddBias>(*node->op());
  };
  const auto is_cast = [](const Node* node) { return kernel_if<Cast>(*node->op()) != nullptr; };
  const Int biases = std::ranges::count_if(chain.steps, is_bias);
  return biases + std::ranges::count_if(chain.steps, is_cast) == std::ssize(chain.steps) &&
         biases + (chain.head->operands.size() == 3 ? 1 : 0) <= 1;
}

bool keeps_errors_of_sums(const Chain& chain) {
  return std::ranges::all_of(chain.steps, [](const Node* node) {
    const auto* addend = std::get_if<Accumulate>(node->op());
    return addend != nullptr
               ? addend->zero_point == 0 && addend->stored == addend->read_as
               : std::holds_alternative<AddBias>(*node->op()) ||
                     kernel_if<Cast>(*node->op()) != nullptr || *node->op() == Operator(Unary());
  });
}

}  // namespace tensorcheck::fast
