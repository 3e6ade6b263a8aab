#include "optimized/problem.h"

#include <algorithm>
#include <utility>

#include "optimized/family.h"
#include "reference/graph/composites.h"

namespace tensorcheck {
namespace {

/// Writes out the graph that a valid primitive stands for.
class Expansion {
 public:
  explicit Expansion(const Primitive& primitive)
      : primitive_(primitive), real_(primitive.compute_type()) {
    for (const PrimitiveArgument& argument : primitive.arguments()) {
      const bool integer = sums_integers() && argument.role == Role::operand && argument.index < 2;
      loaded_.push_back(builder_.add(argument, integer ? DType::s32 : real_));
    }
  }

  KernelGraph finish() && {
    std::vector<ValueId> results = primitive_.is_backward() ? backward() : forward();
    return std::move(builder_).finish(std::move(results), primitive_.shared_arguments());
  }

 private:
  bool sums_integers() const { return primitive_.sums_integers(); }

  /// The scale of operand `i` in its own dimensions, if it is applied before the operator.
  Coefficients early_scale(Int i) const {
    Coefficients scale = primitive_.operands[i].scale;
    if (!primitive_.scales_result() || !scale.groups.empty()) return scale;
    // Compressed weights may be narrowed with their scale on.
    const auto* const matmul = std::get_if<MatMul>(&primitive_.op);
    const Int columns = Int{1} << rank(primitive_.results[0].shape) >> 1;
    if (i != 1 || matmul == nullptr || sums_integers() || (scale.mask & ~columns) != 0 ||
        primitive_.modes.float_math == FloatMath::strict)
      return {};
    const Int own_columns = rank(primitive_.operands[1].shape) - (matmul->transpose_b ? 2 : 1);
    if (scale.mask != 0) scale.mask = Int{1} << own_columns;
    return scale;
  }

  /// What the buffer of the result holds before the call.
  ValueId loaded_result() const {
    const bool holds_source = primitive_.in_place && !primitive_.is_backward();
    return *loaded_[holds_source ? 0 : primitive_.operands.size()];
  }

  ValueId dequantized(ValueId x, const Dequantize& step) {
    return step.scale.empty() && step.zero_point.empty() ? x : builder_.apply(step, {x});
  }

  std::vector<ValueId> applied_to(const std::vector<ValueId>& operands) {
    std::vector<DType> stored(primitive_.operands.size());
    std::ranges::transform(primitive_.operands, stored.begin(), &TensorSpec::dtype);
    return std::visit(
        Overloaded{[&](const Attention& op) {
                     return std::vector{write_out(builder_, op, operands, stored)};
                   },
                   [&](const Rope& op) { return std::vector{write_out(builder_, op, operands)}; },
                   [&](const auto& op) {
                     return builder_.apply_all(op, operands, sums_integers() ? DType::s32 : real_);
                   }},
        primitive_.op);
  }

  std::vector<ValueId> forward() {
    std::vector<ValueId> operands;
    operands.reserve(primitive_.operands.size());
    for (const TensorSpec& spec : primitive_.operands) {
      operands.push_back(dequantized(*loaded_[operands.size()],
                                     {early_scale(std::ssize(operands)), spec.zero_point}));
    }
    // A bias is a term of the sum, unless the sum is of integers or is still to be scaled.
    const auto has_scale = [](const TensorSpec& spec) { return !spec.scale.empty(); };
    std::optional<ValueId> late_bias;
    if (primitive_.has_bias() &&
        (sums_integers() || std::ranges::any_of(primitive_.operands, has_scale))) {
      late_bias = operands.back();
      operands.pop_back();
    }

    std::vector<ValueId> results = applied_to(operands);
    ValueId& y = results[0];
    y = builder_.cast(y, real_);
    for (Int i = 0; i < std::ssize(primitive_.operands); ++i) {
      if (early_scale(i).empty()) y = dequantized(y, {primitive_.operands[i].scale});
    }
    if (late_bias)
      y = builder_.apply(AddBias{!std::holds_alternative<MatMul>(primitive_.op)}, {y, *late_bias});
    y = after_post_ops(y);
    if (const TensorSpec& spec = primitive_.results[0]; has_scale(spec) || !spec.zero_point.empty())
      y = builder_.apply(Quantize{spec.scale, spec.zero_point}, {y});
    return results;
  }

  ValueId after_post_ops(ValueId y) {
    std::size_t next_tensor = primitive_.operands.size() + primitive_.results.size();
    const Overloaded apply{
        [&](const SumPostOp& sum) {
          const DType stored = sum.dtype ? primitive_.results[0].dtype : DType::f32;
          return builder_.apply(
              Accumulate{sum.scale, sum.zero_point, stored, sum.dtype.value_or(stored)},
              {y, loaded_result()});
        },
        [&](const Unary& function) { return builder_.apply(function, {y}); },
        [&](const BinaryPostOp& binary) {
          return builder_.apply(Binary{binary.function}, {y, *loaded_[next_tensor++]});
        }};
    for (const PostOp& step : primitive_.post_ops) y = std::visit(apply, step);
    return y;
  }

  std::vector<ValueId> backward() {
    const ValueId dy = loaded_result();
    if (const auto* function = std::get_if<Unary>(&primitive_.op))
      return {builder_.apply(UnaryGradient{*function, primitive_.from_result}, {dy, *loaded_[0]})};
    if (const auto* shuffle = std::get_if<Shuffle>(&primitive_.op))
      return {builder_.apply(shuffle->inverse(primitive_.operands[0].shape), {dy})};
    if (const std::optional<Differentiable> op = differentiable(primitive_.op))
      return gradients(*op, dy);
    const LayerGradient gradient = primitive_.layer_gradient();
    std::vector results{builder_.apply(gradient, {dy, *loaded_[gradient.of_weights ? 0 : 1]})};
    if (primitive_.has_bias()) results.push_back(builder_.apply(BiasGradient(), {dy}));
    return results;
  }

  std::vector<ValueId> gradients(const Differentiable& op, ValueId dy) {
    std::vector<ValueId> operands;
    for (const std::optional<ValueId>& value : loaded_) {
      if (value && *value != dy) operands.push_back(*value);
    }
    if (has_relu_flag(primitive_)) {
      auto norm = std::get<Normalization>(op);
      norm.statistics = Statistics::given;
      dy = builder_.apply(UnaryGradient(), {dy, builder_.apply(norm, operands)});
    }
    operands.insert(operands.begin(), dy);
    std::vector<ValueId> results;
    for (const PrimitiveArgument& argument : primitive_.arguments()) {
      if (argument.written)
        results.push_back(
            builder_.apply(Gradient{op, argument.index, argument.type.shape}, operands));
    }
    return results;
  }

  const Primitive& primitive_;
  DType real_;
  KernelGraphBuilder builder_;
  std::vector<std::optional<ValueId>> loaded_;  ///< For each argument.
};

}  // namespace

Problem::Problem() {
  static const Problem copy(Primitive{.op = Cast(), .operands = {{}}, .results = {{}}});
  *this = copy;
}

Problem::Problem(Primitive primitive) {
  primitive.validate();
  KernelGraph graph = Expansion(primitive).finish();
  graph.regroups = primitive.is_composite();
  statement_ = std::make_shared<Statement>(std::move(graph), std::move(primitive));
}

Problem::Problem(FormulaCall call) {
  if (!call.op.empty()) parse_named<Family>(call.op);
  KernelGraph graph = call.formula.graph(call.sizes);
  for (const auto& [name, layout] : call.layouts) {
    const auto argument = std::ranges::find(graph.arguments, name, &Argument::name);
    if (argument == graph.arguments.end()) throw InputError("the formula has no tensor " + name);
    argument->layout = layout;
  }
  if (call.in_place) graph.in_place = {0, graph.main_output()};
  graph.validate();
  statement_ = std::make_shared<Statement>(std::move(graph), std::nullopt, std::move(call));
}

Problem::Problem(KernelGraph graph) {
  graph.validate();
  statement_ = std::make_shared<Statement>(std::move(graph));
}

std::string Problem::name() const {
  if (formula() != nullptr) return formula()->op.empty() ? formula_name : formula()->op;
  return is_primitive() ? tensorcheck::name(family_of(primitive())) : "graph";
}

const Primitive& Problem::primitive() const {
  if (!is_primitive()) throw Unsupported("a graph that is not stated as one primitive");
  return *statement_->primitive;
}

bool Problem::operator==(const Problem& other) const {
  if (statement_->formula || other.statement_->formula)
    return statement_->formula == other.statement_->formula;
  return is_primitive() || other.is_primitive()
             ? statement_->primitive == other.statement_->primitive
             : graph() == other.graph();
}

}  // namespace tensorcheck
