#include "optimized/onednn/standalone/partition.h"

#include <fmt/format.h>

namespace tensorcheck::onednn {

Words partition_statements(const SdpaGraph& graph) {
  Words lines{"using graph::logical_tensor, graph::op;"};
  Int id = 0;
  for (const LogicalTensor& tensor : graph.tensors) {
    const DType dtype = tensor.type.dtype;
    lines.push_back(
        fmt::format("const logical_tensor t{0}({0}, logical_tensor::data_type::{1}, {2}, {3});",
                    id++, dtype == DType::boolean ? "boolean" : name(dtype),
                    dims_text(tensor.type.shape), dims_text(tensor.strides)));
  }
  lines.emplace_back("graph::graph whole(engine::kind::cpu);");
  for (const GraphOperation& operation : graph.operations) {
    std::string text = fmt::format("op({}, op::kind::{}, {{t{}}}, {{t{}}})", id++, operation.kind,
                                   fmt::join(operation.inputs, ", t"), operation.output);
    if (operation.axis)
      text += fmt::format(".set_attr<int64_t>(op::attr::axis, {})", *operation.axis);
    if (operation.transpose_b) text += ".set_attr<bool>(op::attr::transpose_b, true)";
    lines.push_back("whole.add_op(" + text + ");");
  }
  lines.insert(lines.end(),
               {"whole.finalize();", "const auto partitions = whole.get_partitions();",
                "if (partitions.size() != 1 || !partitions[0].is_supported()) return finish();",
                "const auto ports = partitions[0].get_input_ports();",
                fmt::format("const auto compiled = partitions[0].compile(ports, {{t{}}}, cpu);",
                            graph.output())});
  return lines;
}

Words execution_statements(const SdpaGraph& graph, const std::map<Int, std::string>& variables) {
  Words lines{"std::unordered_map<size_t, graph::tensor> bound;"};
  for (const auto& [id, variable] : variables)
    lines.push_back(
        fmt::format("bound[{0}] = graph::tensor(t{0}, cpu, {1}.data());", id, variable));
  lines.insert(lines.end(),
               {"std::vector<graph::tensor> inputs;",
                "for (const auto &port : ports) inputs.push_back(bound[port.get_id()]);",
                fmt::format("compiled.execute(queue, inputs, {{bound[{}]}});", graph.output())});
  return lines;
}

}  // namespace tensorcheck::onednn
