#include "optimized/eigen/backend.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <map>

#include "optimized/eigen/kernels.h"

namespace tensorcheck::eigen {
namespace {

const std::vector<DType> dtypes{DType::f32, DType::f16, DType::bf16,
                                DType::s8,  DType::u8,  DType::s32};

std::vector<DType> stored_dtypes() {
  std::vector<DType> types = dtypes;
  std::ranges::copy_if(every<DType>(), std::back_inserter(types), is_storage_only);
  return types;
}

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
  // Eigen has none of these types.
  if (is_storage_only(tensor.dtype()))
    tensor = Tensor({DType::f32, tensor.shape()}, tensor.values());
  Values values(tensor.shape());
  with_elements(tensor.bytes().data(), tensor.dtype(), tensor.size(),
                [&](const auto& elements) { values.array = elements.template cast<float>(); });
  return values;
}

void store(const Array& values, const Buffer& buffer) {
  if (is_storage_only(buffer.type.dtype))
    return buffer.scatter(Tensor(buffer.type, {values.begin(), values.end()}));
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

Step step_for(const Node& node) {
  if (const auto* constant = std::get_if<Constant>(&node.action)) {
    return [values = load(*constant->tensor)](const Operands&, std::vector<Values>& results) {
      results[0] = values;
    };
  }
  for (const auto find :
       {elementwise_step, gradient_step, movement_step, product_step, reduction_step}) {
    if (Step step = find(*node.op())) return step;
  }
  throw Unsupported("the Eigen backend has no " + operator_name(*node.op()));
}

/// `steps` has one for each node.
void run_graph(const KernelGraph& graph, const std::vector<Step>& steps,
               std::span<const Buffer> buffers) {
  std::map<ValueId, Values> values;
  for (const ValueId value : graph.body.arguments)
    values.emplace(value, load(buffers[*graph.loaded_from(value)].gather()));
  auto step = steps.begin();
  for (const Node& node : graph.body.nodes) {
    Operands in;
    for (const ValueId operand : node.operands) in.push_back(values.at(operand));
    std::vector<Values> results;
    for (const Shape& shape : graph.shapes_of(node.results)) results.emplace_back(shape);
    (*step++)(in, results);
    for (std::size_t i = 0; i < results.size(); ++i)
      values.emplace(node.results[i], std::move(results[i]));
  }
  for (Int i = 0; i < std::ssize(buffers); ++i) {
    if (graph.arguments[i].written) store(values.at(graph.stored_in(i)).array, buffers[i]);
  }
}

/// Integer products are summed in f32 here, which is exact only while no sum can pass 2^24.
void require_exact_sums(const KernelGraph& graph, const Node& node) {
  if (!graph.sums_integers(node)) return;
  auto largest = static_cast<double>(graph.terms(node));
  for (const ValueId factor : node.operands) {
    const Argument& buffer = graph.arguments[graph.source_of(factor).value()];
    double shift = 0;
    if (const Node* const loading = graph.writer_of(factor)) {
      for (const double zero : std::get<Dequantize>(*loading->op()).zero_point.values)
        shift = std::max(shift, std::abs(zero));
    }
    largest *= static_cast<double>(max_integer(buffer.type.dtype)) + 1 + shift;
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
            .scopes = for_every_family({.breadth = Breadth::full,
                                        .dtypes = stored_dtypes(),
                                        .features = {Feature::compression}})};
  }

  void for_each_kernel(const Problem& problem, Int,
                       const std::function<bool(const Kernel&)>& visit) override {
    const KernelGraph& graph = problem.graph();
    if (graph.compute_type() != DType::f32) throw Unsupported("the Eigen backend computes in f32");
    std::vector<Step> steps;
    for (const Node& node : graph.body.nodes) {
      require_exact_sums(graph, node);
      steps.push_back(step_for(node));
    }
    visit({"eigen", plain_placements(problem),
           [&](std::span<const Buffer> buffers, Workspace&) { run_graph(graph, steps, buffers); }});
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<EigenBackend>(); }

}  // namespace tensorcheck::eigen
