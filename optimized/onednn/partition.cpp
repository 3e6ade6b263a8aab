// Runs attention as one partition of the Graph API.

#include <oneapi/dnnl/dnnl_version.h>

#include "optimized/onednn/adapter.h"

// GenIndex and GreaterEqual came with 3.7.
#if defined(ONEDNN_BUILD_GRAPH) && (DNNL_VERSION_MAJOR > 3 || DNNL_VERSION_MINOR >= 7)

#include <algorithm>
#include <map>
#include <memory>
#include <oneapi/dnnl/dnnl_graph.hpp>

#include "optimized/onednn/sdpa.h"

namespace tensorcheck::onednn {
namespace {

namespace api = dnnl::graph;

api::logical_tensor logical_tensor(const LogicalTensor& tensor, std::size_t id) {
  using Type = api::logical_tensor::data_type;
  static const std::map<DType, Type> types{{DType::f32, Type::f32},
                                           {DType::f16, Type::f16},
                                           {DType::bf16, Type::bf16},
                                           {DType::s32, Type::s32},
                                           {DType::boolean, Type::boolean}};
  return {id, types.at(tensor.type.dtype), tensor.type.shape, tensor.strides};
}

api::op operation_of(const GraphOperation& operation, std::size_t id,
                     const std::vector<api::logical_tensor>& tensors) {
  using Kind = api::op::kind;
  static const std::map<std::string, Kind> kinds{
      {"MatMul", Kind::MatMul},     {"Multiply", Kind::Multiply},
      {"Add", Kind::Add},           {"Subtract", Kind::Subtract},
      {"GenIndex", Kind::GenIndex}, {"GreaterEqual", Kind::GreaterEqual},
      {"Select", Kind::Select},     {"SoftMax", Kind::SoftMax}};
  api::op op(id, kinds.at(operation.kind), operation.kind);
  for (const Int input : operation.inputs) op.add_input(tensors[input]);
  op.add_output(tensors[operation.output]);
  if (operation.axis) op.set_attr<std::int64_t>(api::op::attr::axis, *operation.axis);
  if (operation.transpose_b) op.set_attr<bool>(api::op::attr::transpose_b, true);
  return op;
}

class Partition {
 public:
  explicit Partition(const Primitive& problem) : graph_(sdpa_graph(problem)) {
    for (const LogicalTensor& tensor : graph_.tensors)
      tensors_.push_back(logical_tensor(tensor, tensors_.size()));
    api::graph whole(dnnl::engine::kind::cpu);
    std::size_t id = tensors_.size();
    for (const GraphOperation& operation : graph_.operations)
      whole.add_op(operation_of(operation, id++, tensors_));
    whole.finalize();
    const std::vector<api::partition> partitions = whole.get_partitions();
    if (partitions.size() != 1 || !partitions[0].is_supported())
      throw Unsupported("oneDNN does not take the graph as one partition");
    inputs_ = partitions[0].get_input_ports();
    compiled_ = partitions[0].compile(inputs_, {tensors_[graph_.output()]}, cpu());
  }

  std::function<void()> bind(std::span<const Buffer> buffers, Workspace& workspace) const {
    std::map<std::size_t, api::tensor> bound;
    for (std::size_t id = 0; id < tensors_.size(); ++id) {
      const LogicalTensor& tensor = graph_.tensors[id];
      if (tensor.argument) bound[id] = {tensors_[id], cpu(), buffers[*tensor.argument].data};
      if (tensor.values.empty()) continue;
      const Tensor constant(tensor.type, tensor.values);
      std::byte* const data = workspace.allocate("a constant", constant.bytes().size(),
                                                 static_cast<Int>(byte_size(constant.dtype())));
      std::ranges::copy(constant.bytes(), data);
      bound[id] = {tensors_[id], cpu(), data};
    }
    return [this, bound] {
      std::vector<const_dnnl_graph_tensor_t> inputs;
      inputs.reserve(inputs_.size());
      for (const api::logical_tensor& port : inputs_)
        inputs.push_back(bound.at(port.get_id()).get());
      const_dnnl_graph_tensor_t output = bound.at(graph_.output()).get();
      // The C++ wrapper of newer headers calls a function that older libraries lack.
      dnnl::error::wrap_c_api(
          dnnl_graph_compiled_partition_execute(compiled_.get(), stream().get(), inputs.size(),
                                                inputs.data(), 1, &output),
          "could not execute the partition");
      stream().wait();
    };
  }

 private:
  SdpaGraph graph_;
  std::vector<api::logical_tensor> tensors_;
  std::vector<api::logical_tensor> inputs_;
  api::compiled_partition compiled_;
};

}  // namespace

Kernel attention_kernel(const Problem& problem) {
  // As with primitives, a result must not depend on the cases that came before.
  api::set_compiled_partition_cache_capacity(0);
  const auto partition = std::make_shared<const Partition>(problem.primitive());
  const auto prepare = [partition](std::span<const Buffer> buffers, Workspace& workspace) {
    return partition->bind(buffers, workspace);
  };
  const auto run = [prepare](std::span<const Buffer> buffers, Workspace& workspace) {
    prepare(buffers, workspace)();
  };
  return {"graph:sdpa", plain_placements(problem), run, prepare};
}

}  // namespace tensorcheck::onednn

#else

tensorcheck::Kernel tensorcheck::onednn::attention_kernel(const Problem&) {
  throw Unsupported("attention needs the Graph API of oneDNN 3.7 or later");
}

#endif
