#include "reference/kernels/fused.h"

#include <algorithm>
#include <utility>

#include "reference/bounds/real.h"
#include "reference/kernels/functions.h"
#include "reference/kernels/kernels.h"

namespace tensorcheck {
namespace {

bool has_operand_scales(const Problem& problem) {
  return std::ranges::any_of(problem.operands,
                             [](const TensorSpec& spec) { return !spec.scale.empty(); });
}

/// Evaluates one problem: the operator, then each fused step on its result.
class Evaluation {
 public:
  Evaluation(const Problem& problem, const std::vector<Tensor>& inputs, const Numerics& numerics)
      : problem_(problem),
        arguments_(problem.arguments()),
        inputs_(inputs),
        arithmetic_(problem.compute_type(), numerics) {}

  std::vector<BoundTensor> outputs() const {
    std::vector<BoundTensor> written = problem_.is_backward() ? backward() : forward();
    std::vector<BoundTensor> all(arguments_.size());
    auto next = written.begin();
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (arguments_[i].written)
        all[i] = stored(std::move(*next++), arguments_[i].type.dtype, numerics());
    }
    return all;
  }

  /// `tensor` in the compute type. A wider value may be used as it is, or rounded.
  BoundTensor loaded(const Tensor& tensor) const {
    BoundTensor result(tensor);
    const bool rounds = tensor.dtype() != arithmetic_.type() && tensor.dtype() != DType::f32 &&
                        bit_width(tensor.dtype()) > 16;
    for (Bound& x : result.elements) {
      x = rounds ? arithmetic_.rounded(x, true) : admitted(x, tensor.dtype(), numerics());
    }
    result.type.dtype = arithmetic_.type();
    return result;
  }

  BoundTensor operand(Int i, const Tensor& tensor, bool as_integer) const {
    const TensorSpec& spec = problem_.operands[i];
    BoundTensor x = as_integer ? BoundTensor(tensor) : loaded(tensor);
    if (as_integer && !spec.zero_point.empty()) {
      x.type.dtype = DType::s64;
      const auto zero = static_cast<Int>(spec.zero_point.values[0]);
      for (Bound& element : x.elements) element = Bound::exactly_integer(element.integer - zero);
    } else if (!spec.zero_point.empty()) {
      update(x, coefficients(spec.zero_point, x.shape()), std::minus());
    }
    if (!problem_.scales_result()) scale(x, spec.scale);
    if (problem_.is_product() && !as_integer) allow_early_scaling(x);
    if (!is_float(spec.dtype) && !numerics().integers_wrap) allow_integer_accumulator(x);
    return x;
  }

  /// Everything that follows the operator, but for the conversion to the stored type.
  void complete(BoundTensor& y) const {
    if (problem_.is_integer_product()) {
      for (Bound& x : y.elements) x = arithmetic_.rounded(x, true);
      y.type.dtype = arithmetic_.type();
      y.sums.clear();
    }
    if (problem_.scales_result()) {
      for (const TensorSpec& spec : problem_.operands) scale(y, spec.scale);
    }
    if (adds_bias_late(problem_)) {
      BoundTensor bias = operand(2, false);
      if (!std::holds_alternative<MatMul>(problem_.op)) bias.type.shape = masked(y.shape(), 0b10);
      accumulate(y, bias);
    }
    finish(y);
    if (has_operand_scales(problem_)) y.sums.clear();
  }

 private:
  const Numerics& numerics() const { return arithmetic_.numerics(); }
  Real real(const Bound& bound) const { return {bound, arithmetic_}; }
  const Shape& result_shape() const { return problem_.results[0].shape; }

  const Tensor& input(Role role, Int index) const {
    const auto found = std::ranges::find_if(arguments_, [&](const Argument& argument) {
      return argument.role == role && argument.index == index;
    });
    return inputs_[found - arguments_.begin()];
  }

  /// Replaces each element y by `combine(y, the element of other that is broadcast to it)`.
  template <class Combine>
  void update(BoundTensor& y, const BoundTensor& other, Combine combine) const {
    const auto source = broadcast_offsets(other.shape(), y.shape());
    for (Int i = 0; i < y.size(); ++i) y[i] = combine(real(y[i]), real(other[source[i]])).bound();
  }

  BoundTensor coefficients(const Coefficients& values, const Shape& shape) const {
    return BoundTensor(values.tensor(shape, DType::f32));
  }

  /// A product that overflows may be fused into the next step, and then need not.
  static Bound fusible(const Bound& factor, const Bound& product) {
    return factor.finite() && !product.finite() ? hull(product, Bound::anything()) : product;
  }

  /// Kernels multiply their scales together, or into each partial sum, in any order.
  void scale(BoundTensor& y, const Coefficients& scales) const {
    if (scales.empty()) return;
    const BoundTensor factors = coefficients(scales, y.shape());
    update(y, factors, [&](const Real& x, const Real& s) {
      return real(fusible(x.bound(), arithmetic_.reordered((x * s).bound(), 2)));
    });
    if (y.sums.empty()) return;
    const auto source = broadcast_offsets(factors.shape(), y.shape());
    for (Int i = 0; i < y.size(); ++i) {
      const double factor = std::abs(factors[source[i]].value);
      if (y.sums[i].magnitude * std::max(factor, 1.0) > arithmetic_.format().max_finite)
        y[i] = hull(y[i], Bound::anything());
      y.sums[i].magnitude *= factor;
      // Only a power of two leaves the partial sums as exact as they were.
      int exponent = 0;
      if (std::frexp(factor, &exponent) != 0.5) y[i] = with_roundings_of(y.sums[i], y[i]);
    }
  }

  Bound with_roundings_of(const SumScale& sum, const Bound& total) const {
    return arithmetic_.in_range(widened(total, arithmetic_.gamma(sum.terms + 1) * sum.magnitude));
  }

  BoundTensor operand(Int i, bool as_integer) const {
    return operand(i, input(Role::operand, i), as_integer);
  }

  /// Either factor may take either scale, or both, before it is multiplied, and leave the range
  /// there.
  void allow_early_scaling(BoundTensor& x) const {
    double least = 1;
    double most = 1;
    for (const TensorSpec& spec : problem_.operands) {
      if (spec.scale.empty()) continue;
      const auto [small, large] =
          std::ranges::minmax(spec.scale.values, {}, [](double v) { return std::abs(v); });
      least *= std::min(std::abs(small), 1.0);
      most *= std::max(std::abs(large), 1.0);
    }
    for (const double scale : {least, most}) {
      if (scale == 1) continue;
      for (Bound& element : x.elements) {
        const double scaled = element.magnitude() * scale;
        if (scaled > arithmetic_.format().max_finite) element = hull(element, Bound::anything());
        if (scaled > 0 && scaled < arithmetic_.format().min_normal)
          element = widened(element, ulp(0, arithmetic_.type()) / scale);
      }
    }
  }

  /// Integers that are pooled or reduced may be added in s32, which large ones overflow.
  void allow_integer_accumulator(BoundTensor& x) const {
    const auto* pool = std::get_if<Pool>(&problem_.op);
    const auto* reduce = std::get_if<Reduce>(&problem_.op);
    const bool adds = pool != nullptr ? pool->kind != PoolKind::max
                                      : reduce != nullptr && reduce->kind != ReduceKind::max &&
                                            reduce->kind != ReduceKind::min;
    if (!adds || problem_.terms() == 1) return;
    const double largest =
        static_cast<double>(max_integer(DType::s32)) / static_cast<double>(problem_.terms());
    for (Bound& element : x.elements) {
      if (element.magnitude() > largest) element = hull(element, Bound::anything());
    }
  }

  /// Likewise they may be multiplied in s32. Small factors are enough to overflow that.
  void allow_integer_product(BoundTensor& y) const {
    const auto* reduce = std::get_if<Reduce>(&problem_.op);
    if (reduce == nullptr || reduce->kind != ReduceKind::product ||
        is_float(problem_.operands[0].dtype) || numerics().integers_wrap)
      return;
    for (Bound& x : y.elements) {
      if (x.magnitude() > static_cast<double>(max_integer(DType::s32)))
        x = hull(x, Bound::anything());
    }
  }

  /// Adds `addend`. A kernel may start its accumulator from it, and then every rounding of the sum
  /// happens at its size too.
  void accumulate(BoundTensor& y, const BoundTensor& addend) const {
    const auto source = broadcast_offsets(addend.shape(), y.shape());
    for (Int i = 0; i < y.size(); ++i) {
      const Bound& term = addend[source[i]];
      y[i] = (real(y[i]) + real(term)).bound();
      if (y.sums.empty() || !term.finite()) continue;
      SumScale& sum = y.sums[i];
      sum.magnitude += term.magnitude();
      sum.squares += term.value * term.value;
      ++sum.terms;
      if (sum.magnitude > arithmetic_.format().max_finite) y[i] = hull(y[i], Bound::anything());
      const bool exact =
          y[i].definite() && round_to(sum.magnitude, arithmetic_.type()) == sum.magnitude;
      if (!exact) y[i] = with_roundings_of(sum, y[i]);
    }
  }

  void apply_step(BoundTensor& y, const SumPostOp& sum, Int) const {
    BoundTensor previous = loaded(input(Role::result, 0));
    for (Bound& x : previous.elements) {
      // The zero point may be scaled on its own, and rounded at its own size.
      const Real zero = real(x).constant(static_cast<double>(sum.zero_point));
      x = fusible(x, hull((sum.scale * (real(x) - zero)).bound(),
                          (sum.scale * real(x) - sum.scale * zero).bound()));
    }
    accumulate(y, previous);
    if (sum.zero_point != 0) y.sums.clear();
  }

  void apply_step(BoundTensor& y, const Unary& function, Int) const {
    for (Bound& x : y.elements) x = apply(function, x, arithmetic_);
    if (function != Unary()) y.sums.clear();
    // Where a plain relu has let a sum through, its error is still that of the sum.
    for (Int i = 0; i < std::ssize(y.sums); ++i) {
      if (y[i].value <= 0) y.sums[i].squares = 0;
    }
  }

  void apply_step(BoundTensor& y, const BinaryPostOp& binary, Int index) const {
    update(y, loaded(input(Role::post_op, index)), [&](const Real& a, const Real& b) {
      return real(apply(Binary{binary.function}, a.bound(), b.bound(), arithmetic_));
    });
    y.sums.clear();
  }

  std::vector<BoundTensor> forward() const {
    const auto& specs = problem_.operands;
    const bool integer = problem_.is_integer_product();
    std::vector<BoundTensor> values;
    values.reserve(specs.size());
    for (Int i = 0; i < std::ssize(specs) - (adds_bias_late(problem_) ? 1 : 0); ++i)
      values.push_back(operand(i, integer));
    Operands operands;
    operands.reserve(values.size());
    for (const BoundTensor& value : values) operands.push_back(&value);

    std::vector<BoundTensor> results =
        evaluate(problem_.op, operands, integer ? Arithmetic(DType::s32, numerics()) : arithmetic_);
    allow_integer_product(results[0]);
    complete(results[0]);
    return results;
  }

  /// The post-ops, then the result's own scale and zero point.
  void finish(BoundTensor& y) const {
    for (Int k = 0; k < std::ssize(problem_.post_ops); ++k) {
      for (Bound& x : y.elements) x = admitted(x, arithmetic_.type(), numerics());
      std::visit([&](const auto& step) { apply_step(y, step, k); }, problem_.post_ops[k]);
    }
    const TensorSpec& result = problem_.results[0];
    if (!result.scale.empty()) {
      // Its reciprocal may be multiplied into the operands' scales first.
      update(y, coefficients(result.scale, y.shape()), [&](const Real& x, const Real& s) {
        return real(arithmetic_.reordered(quotient(x, s).bound(), 2));
      });
    }
    if (!result.zero_point.empty())
      update(y, coefficients(result.zero_point, y.shape()), std::plus());
    if (!result.scale.empty() || !result.zero_point.empty()) y.sums.clear();
  }

  std::vector<BoundTensor> backward() const {
    const BoundTensor dy = loaded(input(Role::result, 0));
    if (const auto* conv = std::get_if<Conv>(&problem_.op)) return backward_product(*conv, dy);
    if (const auto* ip = std::get_if<InnerProduct>(&problem_.op)) return backward_product(*ip, dy);
    BoundTensor dx = loaded(input(Role::operand, 0));
    for (Int i = 0; i < dx.size(); ++i) {
      dx[i] =
          gradient(std::get<Unary>(problem_.op), dy[i], dx[i], problem_.from_result, arithmetic_);
    }
    return {dx};
  }

  template <class Op>
  std::vector<BoundTensor> backward_product(const Op& op, const BoundTensor& dy) const {
    const bool data = problem_.pass == Pass::backward_data;
    std::vector<BoundTensor> gradients;
    gradients.emplace_back(TensorType{arithmetic_.type(), problem_.operands[data ? 0 : 1].shape});
    if (data) {
      backward_data(op, dy, operand(1, false), arithmetic_, gradients[0]);
      return gradients;
    }
    backward_weights(op, dy, operand(0, false), arithmetic_, gradients[0]);
    if (problem_.has_bias()) {
      Reduce per_channel{.axes = {0}};
      for (Int d = 2; d < rank(result_shape()); ++d) per_channel.axes.push_back(d);
      gradients.push_back(evaluate(per_channel, {&dy}, arithmetic_)[0]);
      gradients[1].type.shape = problem_.operands[2].shape;
    }
    return gradients;
  }

  const Problem& problem_;
  std::vector<Argument> arguments_;
  const std::vector<Tensor>& inputs_;
  Arithmetic arithmetic_;
};

}  // namespace

std::vector<BoundTensor> evaluate(const Problem& problem, const std::vector<Tensor>& inputs,
                                  const Numerics& numerics) {
  return Evaluation(problem, inputs, numerics).outputs();
}

BoundTensor as_operand(const Problem& problem, Int argument, const Tensor& elements,
                       const Numerics& numerics) {
  const std::vector<Tensor> no_inputs;
  const Evaluation evaluation(problem, no_inputs, numerics);
  return argument < std::ssize(problem.operands) ? evaluation.operand(argument, elements, false)
                                                 : evaluation.loaded(elements);
}

bool adds_bias_late(const Problem& problem) {
  return problem.has_bias() && (problem.is_integer_product() || has_operand_scales(problem));
}

BoundTensor completed(const Problem& problem, const std::vector<Tensor>& inputs,
                      const Numerics& numerics, BoundTensor y) {
  Evaluation(problem, inputs, numerics).complete(y);
  return stored(std::move(y), problem.results[0].dtype, numerics);
}

BoundTensor stored(BoundTensor y, DType dtype, const Numerics& numerics) {
  const DType compute_type = y.type.dtype;
  if (!numerics.non_finite) {
    for (Bound& x : y.elements) x = x.nan ? Bound::anything(x.value) : x;
  }
  if (dtype == compute_type) return y;
  y.sums.clear();
  y = converted(std::move(y), dtype, numerics);
  if (!is_float(dtype) && numerics.saturates_as_float) {
    const auto limit = static_cast<double>(max_integer(dtype));
    const double spacing = ulp(limit, compute_type);
    for (Bound& x : y.elements) x.low = std::min(x.low, std::floor(limit / spacing) * spacing);
  }
  return y;
}

}  // namespace tensorcheck
