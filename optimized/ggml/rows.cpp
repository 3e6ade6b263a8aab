// Activations, soft_max and the norms.

#include <algorithm>
#include <utility>

#include "optimized/ggml/routine.h"

namespace tensorcheck::ggml {
namespace {

const std::vector<Int> any_rank{1, 2, 3, 4};

Scope with_function(Scope scope, const std::string& function) {
  scope.functions = {function};
  return scope;
}

/// Some releases want the operands of these dense.
std::function<void(const Job&)> applying(const std::string& op) {
  return [op](const Job& job) { job.store(job.graph.apply(op, job.graph.dense(job.buffers[0]))); };
}

std::function<void(const Job&)> gating(const std::string& op) {
  return [op](const Job& job) {
    job.store(
        job.graph.apply(op, job.graph.dense(job.buffers[0]), job.graph.dense(job.buffers[1])));
  };
}

struct Activation {
  const char* op;
  UnaryFunction function;
  std::vector<DType> dtypes{DType::f32, DType::f16, DType::bf16};
};

/// NaN and infinities are left out, as relu takes NaN for zero (unary-ops.cpp), and the debug
/// builds of silu and gelu assert that there are none (ops.cpp).
std::vector<Routine> activation_routines() {
  using F = UnaryFunction;
  using enum DType;
  const std::vector<Activation> activations{{"silu", F::swish, {f32, f16}},
                                            {"gelu", F::gelu_tanh, {f16}},
                                            {"gelu_erf", F::gelu_erf, {f32, f16}},
                                            {"relu", F::relu},
                                            {"elu", F::elu},
                                            {"tanh", F::tanh},
                                            {"sigmoid", F::sigmoid},
                                            {"softplus", F::soft_relu},
                                            {"hardswish", F::hard_swish},
                                            {"hardsigmoid", F::hard_sigmoid},
                                            {"exp", F::exp},
                                            {"log", F::log},
                                            {"sqrt", F::sqrt},
                                            {"sqr", F::square},
                                            {"abs", F::abs},
                                            {"neg", F::negate},
                                            {"sgn", F::sign},
                                            {"sin", F::sin},
                                            {"cos", F::cos},
                                            {"floor", F::floor},
                                            {"ceil", F::ceil}};
  std::vector<Routine> routines;
  for (const Activation& activation : activations) {
    Scope scope = listed_scope(Family::eltwise, {}, any_rank, {Feature::in_place}, finite_only);
    for (const DType dtype : activation.dtypes) scope.signatures.push_back(all_of(dtype));
    routines.push_back(
        {activation.op, with_function(scope, name(activation.function)), applying(activation.op)});
  }
  const Scope leaky = listed_scope(Family::eltwise, {all_of(f32), all_of(f16)}, any_rank,
                                   {Feature::parameters, Feature::in_place}, finite_only);
  routines.push_back({"leaky_relu", with_function(leaky, "relu"), [](const Job& job) {
                        job.store(job.graph.apply("leaky_relu", job.graph.dense(job.buffers[0]),
                                                  static_cast<float>(job.op<Unary>().alpha),
                                                  false));
                      }});
  return routines;
}

/// `ggml_vec_gelu_f32`, `_geglu_f32` and `_gelu_quick_f32` (vec.h) look x up in a table from f16 to
/// f16, the first two only between -10 and 10.
std::vector<Routine> formula_routines() {
  const auto of_one = [](const std::string& op, const std::string& formula) {
    return Routine{op, formula_scope(Family::eltwise, formula, "x: f32[M, N]", finite_only),
                   applying(op)};
  };
  const auto gated = [](const std::string& op, const std::string& formula) {
    return Routine{
        op,
        formula_scope(Family::eltwise, formula + " * g", "x: f32[M, N], g: f32[M, N]", finite_only),
        gating(op)};
  };
  const std::string gelu = "where(abs(x) < 10, f16(gelu_tanh(f16(x))), relu(x))";
  return {
      of_one("gelu", "f32(" + gelu + ")"),     of_one("gelu_quick", "f32(f16(quick_gelu(f16(x))))"),
      gated("swiglu_split", "silu(x)"),        gated("geglu_split", gelu),
      gated("geglu_erf_split", "gelu_erf(x)"), gated("reglu_split", "relu(x)")};
}

void masked_softmax(const Job& job) {
  Computation& graph = job.graph;
  const auto scale = static_cast<float>(job.buffers[2].gather().at(0));
  job.store(graph.apply("soft_max_ext", graph.dense(job.buffers[0]), graph.dense(job.buffers[1]),
                        scale, 0.0F));
}

/// With the scale and the shift as further steps, which ggml may fuse.
void normalize(const Job& job) {
  Computation& graph = job.graph;
  const auto& op = job.op<Normalization>();
  Value* y = graph.apply(op.rms ? "rms_norm" : "norm", graph.rows(job.buffers[0]),
                         static_cast<float>(op.epsilon));
  if (op.scale) y = graph.apply("mul", graph.keep(y), graph.view(job.buffers[1]));
  if (op.shift) y = graph.apply("add", graph.keep(y), graph.view(job.buffers[op.shift_operand()]));
  job.store(y);
}

/// ggml has the channels second of four dimensions.
void normalize_groups(const Job& job) {
  const auto as_image = [](Buffer buffer) {
    buffer.type.shape.resize(max_dimensions, 1);
    buffer.placement.strides.resize(max_dimensions, 1);
    return buffer;
  };
  const auto& op = job.op<Normalization>();
  job.graph.store(job.graph.apply("group_norm", job.graph.rows(as_image(job.buffers[0])),
                                  static_cast<int>(op.groups), static_cast<float>(op.epsilon)),
                  as_image(job.buffers.back()));
}

std::vector<Routine> normalizing_routines() {
  const std::vector f32{all_of(DType::f32)};
  const Scope layer = listed_scope(Family::lnorm, f32, {2, 3, 4},
                                   {Feature::optional_scale, Feature::optional_shift});
  return {
      {"soft_max",
       with_function(listed_scope(Family::softmax, f32, any_rank, {Feature::in_place}), "softmax"),
       applying("soft_max")},
      {"soft_max_ext",
       formula_scope(Family::softmax, "softmax(x * scale + mask, -1)",
                     "x: f32[H, T, S], mask: f16[T, S], scale: f32[1] in [0.03125, 1]"),
       masked_softmax},
      {"norm", with_function(layer, "internal"), normalize},
      {"rms_norm", with_function(layer, "rms"), normalize},
      {"group_norm", with_function(listed_scope(Family::gnorm, f32, {2, 3, 4}, {}), "internal"),
       normalize_groups}};
}

}  // namespace

std::vector<Routine> row_routines(const Library& library) {
  std::vector<Routine> routines;
  for (const auto list : {activation_routines, formula_routines, normalizing_routines})
    std::ranges::move(list(), std::back_inserter(routines));
  // Each is named as its operator is, which an older ggml may lack.
  std::erase_if(routines, [&](const Routine& routine) { return !library.has(routine.name); });
  return routines;
}

}  // namespace tensorcheck::ggml
