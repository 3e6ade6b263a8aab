// What surrounds an operator: zero points, scales, the bias and the post-ops.

#include <algorithm>
#include <functional>

#include "optimized/family.h"
#include "tests/mutants/kernels/kernels.h"

namespace tensorcheck::mutants {
namespace {

/// Replaces each element y by `combine(y, the element of other that is broadcast to it)`.
template <class Combine>
void update(Array& y, const Array& other, Combine combine) {
  const std::vector<Int> places = broadcast_offsets(other.shape, y.shape);
  for (Int i = 0; i < y.size(); ++i) y[i] = combine(y[i], other[places[i]]);
}

template <class Combine>
void update(Array& y, const Coefficients& coefficients, Combine combine) {
  if (coefficients.empty()) return;
  const Shape varying = masked(y.shape, coefficients.mask);
  const Shape groups =
      joined(Shape(rank(y.shape) - rank(coefficients.groups), 1), coefficients.groups);
  Array all(varying);
  for (Int i = 0; i < all.size(); ++i) {
    const Index index = unflatten(varying, i);
    Int stored = 0;
    for (Int d = 0; d < rank(varying); ++d)
      stored = stored * ((varying[d] + groups[d] - 1) / groups[d]) + index[d] / groups[d];
    all[i] = coefficients.values[stored % coefficients.values.size()];
  }
  update(y, all, combine);
}

Coefficients with_groups_times(Int factor, Coefficients coefficients) {
  for (Int& group : coefficients.groups) group *= group > 1 ? factor : 1;
  return coefficients;
}

Array load_operand(const Call& call, Int i, Buffer buffer) {
  const TensorSpec& spec = call.problem.operands[i];
  if (call.has("matmul-leading-dimension")) {
    Layout dense = spec.layout;
    dense.gaps.clear();
    buffer.placement = dense.place(spec.shape);
  }
  Array x = as_cached(call, i, buffer, load(call, buffer));
  if (!(i == 1 && call.has("matmul-weights-zero-point")))
    update(x, with_groups_times(call.has("matmul-first-zero-point") ? 1024 : 1, spec.zero_point),
           std::minus());
  if (!call.problem.scales_result() || !spec.scale.groups.empty())
    update(x, with_groups_times(call.has("matmul-group-size") ? 2 : 1, spec.scale),
           std::multiplies());
  return x;
}

void scale_and_add_bias(const Call& call, const Arrays& in, Array& y) {
  const Primitive& problem = call.problem;
  const auto add_bias = [&] {
    if (!problem.has_bias()) return;
    Array bias = in[2];
    if (family_of(problem) != Family::matmul) bias.shape = masked(y.shape, 0b10);
    update(y, bias, std::plus());
  };
  if (call.has("matmul-bias-scaled")) add_bias();
  for (const TensorSpec& spec : problem.operands) {
    Coefficients scale = spec.scale;
    if (call.has("matmul-one-scale")) scale.mask = 0;
    if (problem.scales_result() && scale.groups.empty()) update(y, scale, std::multiplies());
  }
  if (!call.has("matmul-bias-scaled")) add_bias();
  if (call.has("matmul-bias-each-block")) {
    for (Int block = 256; block < problem.terms(); block += 256) add_bias();
  }
}

void apply_post_ops(const Call& call, std::span<const Buffer> buffers, Array& y) {
  const Primitive& problem = call.problem;
  const Buffer& result = buffers[problem.operands.size()];
  auto next = buffers.begin() + std::ssize(problem.operands) + std::ssize(problem.results);
  std::vector<std::pair<PostOp, const Buffer*>> steps;
  steps.reserve(problem.post_ops.size());
  for (const PostOp& step : problem.post_ops)
    steps.emplace_back(step, std::holds_alternative<BinaryPostOp>(step) ? &*next++ : &result);
  if (call.has("post-ops-reversed")) std::ranges::reverse(steps);
  if (call.has("post-ops-after-rounding") && !steps.empty()) {
    for (float& x : y.data) x = narrowed(call, x, result.type.dtype);
  }

  for (const auto& [step, buffer] : steps) {
    if (const auto* add = std::get_if<SumPostOp>(&step)) {
      const float scale = call.has("post-op-sum-scale") ? 1 : add->scale;
      const float zero = call.has("post-op-sum-zero-point") ? 0 : add->zero_point;
      Buffer earlier = *buffer;
      if (add->dtype) earlier.type.dtype = *add->dtype;
      update(y, load(call, earlier),
             [&](float x, float old) { return call.multiply_add(scale, old - zero, x); });
    } else if (const auto* binary = std::get_if<BinaryPostOp>(&step)) {
      update(y, load(call, *buffer), [&](float x, float other) {
        if (call.has("post-op-operands-swapped")) std::swap(x, other);
        return value_of(call, binary->function, x, other);
      });
    } else {
      for (float& x : y.data) x = value_of(call, std::get<Unary>(step), x);
    }
  }
}

void forward(const Call& call, std::span<const Buffer> buffers) {
  const Primitive& problem = call.problem;
  const Buffer& result = buffers[problem.operands.size()];
  if (call.has("matmul-empty-sum") && problem.is_product() && problem.terms() == 0) return;
  if (call.has("sum-clears-its-input") && family_of(problem) == Family::sum)
    result.fill(std::byte{0});

  Arrays in;
  Arrays out;
  for (Int i = 0; i < std::ssize(problem.operands); ++i)
    in.push_back(load_operand(call, i, as_addressed(call, i, buffers)));
  for (const TensorSpec& spec : problem.results) out.emplace_back(spec.shape);
  std::visit(Overloaded{[](const Attention&) {}, [](const Rope&) {},  // They are in no scope.
                        [&](const auto& op) { run(call, op, in, out); }},
             problem.op);

  Array& y = out[0];
  if (call.has("matmul-beta-zero") && problem.is_product())
    update(y, load(call, result), [](float x, float old) { return x + 0 * old; });
  scale_and_add_bias(call, in, y);
  apply_post_ops(call, buffers, y);
  const TensorSpec& spec = problem.results[0];
  const bool shifts_first = call.has("reorder-zero-point-scaled");
  if (shifts_first) update(y, spec.zero_point, std::plus());
  update(y, spec.scale, std::divides());
  if (!shifts_first) update(y, spec.zero_point, std::plus());
  for (std::size_t i = 0; i < out.size(); ++i) store(call, out[i], buffers[in.size() + i]);
}

void store_bias_gradient(const Call& call, const Array& dy, const Buffer& buffer) {
  Arrays out{Array(masked(dy.shape, 0b10))};
  const bool averages = call.has("ip-bias-gradient-mean");
  run(call, Reduce{.kind = averages ? ReduceKind::mean : ReduceKind::sum, .axes = {0}}, {dy}, out);
  out[0].shape = buffer.type.shape;
  store(call, out[0], buffer);
}

void other_gradients(const Call& call, std::span<const Buffer> buffers) {
  const std::vector<PrimitiveArgument> arguments = call.problem.arguments();
  const std::size_t dy = call.problem.operands.size();
  Arrays in{load(call, buffers[dy])};
  Arrays out;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].written) out.emplace_back(arguments[i].type.shape);
    if (arguments[i].read && i != dy) in.push_back(load(call, buffers[i]));
  }
  std::visit(
      [&](const auto& op) {
        if constexpr (requires { run_backward(call, op, in, out); })
          run_backward(call, op, in, out);
      },
      call.problem.op);
  auto next = out.begin();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].written) store(call, *next++, buffers[i]);
  }
}

void backward(const Call& call, std::span<const Buffer> buffers) {
  const Primitive& problem = call.problem;
  if (!problem.is_product() && family_of(problem) != Family::eltwise)
    return other_gradients(call, buffers);
  Array dy = load(call, buffers[problem.operands.size()]);
  if (const auto* op = std::get_if<Unary>(&problem.op)) {
    update(dy, load(call, buffers[0]),
           [&](float gradient, float point) { return gradient * slope_of(call, *op, point); });
    store(call, dy, buffers[2]);
  } else if (problem.pass == Pass::backward_data) {
    Array dx(problem.operands[0].shape);
    data_gradient(call, dy, load(call, buffers[1]), dx);
    store(call, dx, buffers[0]);
  } else {
    Array dw = call.has("ip-gradient-not-cleared") ? load(call, buffers[1])
                                                   : Array(problem.operands[1].shape);
    weights_gradient(call, dy, load(call, buffers[0]), dw);
    store(call, dw, buffers[1]);
    if (problem.has_bias()) store_bias_gradient(call, dy, buffers[2]);
  }
}

}  // namespace

void execute(const Call& call, std::span<const Buffer> buffers) {
  call.problem.is_backward() ? backward(call, buffers) : forward(call, buffers);
  leave_modes(call);
}

}  // namespace tensorcheck::mutants
