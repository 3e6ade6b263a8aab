#include "optimized/eigen/backend.h"

#include <algorithm>
#include <limits>

#include "optimized/eigen/kernels.h"
#include "optimized/family.h"

namespace tensorcheck::eigen {
namespace {

const std::vector<DType> dtypes{DType::f32, DType::f16, DType::bf16,
                                DType::s8,  DType::u8,  DType::s32};

/// Calls `visit` with a view of the buffer's memory in its own element type.
template <class Visit>
void with_elements(std::byte* data, DType dtype, Int count, Visit visit) {
  const auto as = [&]<class T>(std::type_identity<T>) {
    visit(Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>>(reinterpret_cast<T*>(data), count));
  };
  switch (dtype) {
    case DType::f16: return as(std::type_identity<Eigen::half>());
    case DType::bf16: return as(std::type_identity<Eigen::bfloat16>());
    case DType::s8: return as(std::type_identity<std::int8_t>());
    case DType::u8: return as(std::type_identity<std::uint8_t>());
    case DType::s32: return as(std::type_identity<std::int32_t>());
    default: return as(std::type_identity<float>());
  }
}

Values load(Tensor tensor) {
  Values values(tensor.shape());
  with_elements(tensor.bytes().data(), tensor.dtype(), tensor.size(),
                [&](const auto& elements) { values.array = elements.template cast<float>(); });
  return values;
}

void store(const Array& values, const Buffer& buffer) {
  Tensor tensor(buffer.type);
  with_elements(
      tensor.bytes().data(), tensor.dtype(), tensor.size(), [&]<class View>(View elements) {
        using T = typename View::Scalar;
        if constexpr (std::is_integral_v<T>) {
          using Limits = std::numeric_limits<T>;
          const Eigen::ArrayXd whole = values.isNaN().select(0, values).rint().cast<double>();
          elements = whole.max(Limits::min()).min(Limits::max()).template cast<T>();
        } else {
          elements = values.cast<T>();
        }
      });
  buffer.scatter(tensor);
}

Array spread(const Coefficients& coefficients, const Shape& shape) {
  return load(coefficients.tensor(shape, DType::f32)).broadcast_to(shape);
}

void apply_post_ops(const Problem& problem, std::span<const Buffer> buffers, Values& y) {
  const Buffer& result = buffers[problem.operands.size()];
  auto next_tensor = buffers.begin() + std::ssize(problem.operands) + std::ssize(problem.results);
  for (const PostOp& step : problem.post_ops) {
    y.array = std::visit(
        Overloaded{[&](const SumPostOp& sum) -> Array {
                     return y.array +
                            static_cast<float>(sum.scale) *
                                (load(result.gather()).array - static_cast<float>(sum.zero_point));
                   },
                   [&](const Unary& op) { return apply(op, y.array); },
                   [&](const BinaryPostOp& op) {
                     return apply(Binary{op.function}, y.array,
                                  load((next_tensor++)->gather()).broadcast_to(y.shape));
                   }},
        step);
  }
}

void forward(const Problem& problem, std::span<const Buffer> buffers) {
  Operands in;
  for (const TensorSpec& spec : problem.operands) {
    Values& x = in.emplace_back(load(buffers[in.size()].gather()));
    if (!spec.zero_point.empty()) x.array -= spread(spec.zero_point, x.shape);
    if (!spec.scale.empty() && !problem.scales_result()) x.array *= spread(spec.scale, x.shape);
  }
  std::vector<Values> results;
  results.reserve(problem.results.size());
  for (const TensorSpec& spec : problem.results) results.emplace_back(spec.shape);
  Values& y = results[0];
  std::visit(Overloaded{[&](const Normalization& op) { run(op, in, results); },
                        [&](const auto& op) { run(op, in, y); }},
             problem.op);

  for (const TensorSpec& spec : problem.operands) {
    if (!spec.scale.empty() && problem.scales_result()) y.array *= spread(spec.scale, y.shape);
  }
  if (problem.has_bias()) {
    if (family_of(problem) != Family::matmul) in[2].shape = masked(y.shape, 0b10);
    y.array += in[2].broadcast_to(y.shape);
  }
  apply_post_ops(problem, buffers, y);
  const TensorSpec& result = problem.results[0];
  if (!result.scale.empty()) y.array /= spread(result.scale, y.shape);
  if (!result.zero_point.empty()) y.array += spread(result.zero_point, y.shape);
  for (std::size_t i = 0; i < results.size(); ++i) store(results[i].array, buffers[in.size() + i]);
}

template <class Op>
void backward_product(const Op& op, const Problem& problem, std::span<const Buffer> buffers,
                      const Values& dy) {
  const bool data = problem.pass == Pass::backward_data;
  const Values other = load(buffers[data ? 1 : 0].gather());
  Values gradient(buffers[data ? 0 : 1].type.shape);
  data ? backward_data(op, dy, other, gradient) : backward_weights(op, dy, other, gradient);
  store(gradient.array, buffers[data ? 0 : 1]);
  if (!problem.has_bias()) return;
  Reduce per_channel{.axes = Layout().full_order(rank(dy.shape))};
  std::erase(per_channel.axes, 1);
  Values bias(buffers[2].type.shape);
  run(per_channel, {dy}, bias);
  store(bias.array, buffers[2]);
}

void backward(const Problem& problem, std::span<const Buffer> buffers) {
  const Values dy = load(buffers[problem.operands.size()].gather());
  if (const auto* conv = std::get_if<Conv>(&problem.op))
    return backward_product(*conv, problem, buffers, dy);
  if (const auto* ip = std::get_if<InnerProduct>(&problem.op))
    return backward_product(*ip, problem, buffers, dy);
  store(dy.array * slope(std::get<Unary>(problem.op), load(buffers[0].gather()).array,
                         problem.from_result),
        buffers[2]);
}

/// Integer products are summed in f32 here, which is exact only while no sum can pass 2^24.
void require_exact_sums(const Problem& problem) {
  if (!problem.is_integer_product()) return;
  double largest = static_cast<double>(problem.terms());
  for (const TensorSpec& operand : {problem.operands[0], problem.operands[1]}) {
    const double zero_point =
        operand.zero_point.empty() ? 0 : std::abs(operand.zero_point.values[0]);
    largest *= static_cast<double>(max_integer(operand.dtype)) + 1 + zero_point;
  }
  if (largest > 0x1p24) throw Unsupported("an integer sum too long to be exact in f32");
}

class EigenBackend : public Backend {
 public:
  BackendInfo info() const override {
    return {.name = "eigen",
            .version = std::to_string(EIGEN_WORLD_VERSION) + "." +
                       std::to_string(EIGEN_MAJOR_VERSION) + "." +
                       std::to_string(EIGEN_MINOR_VERSION),
            // Eigen documents nothing about subnormals, and its vector log and sqrt mistreat them.
            .contract = {.numerics = {.subnormals = Subnormals::unspecified}},
            .isas = {{.dtypes = dtypes, .validated = true}},
            .scopes = for_every_family({.breadth = Breadth::full, .dtypes = dtypes})};
  }

  void for_each_kernel(const Problem& problem, Int,
                       const std::function<bool(const Kernel&)>& visit) override {
    require_exact_sums(problem);
    visit({"eigen", plain_placements(problem), [&](std::span<const Buffer> buffers, Workspace&) {
             problem.is_backward() ? backward(problem, buffers) : forward(problem, buffers);
           }});
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<EigenBackend>(); }

}  // namespace tensorcheck::eigen
