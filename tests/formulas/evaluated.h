#pragma once

#include <string>
#include <vector>

#include "optimized/plugin/words.h"
#include "reference/formula/formula.h"
#include "reference/interpreter/kernel_bounds.h"

namespace tensorcheck {

/// The bounds of the last result, for inputs of fixed sizes with these elements.
inline BoundTensor evaluated(const std::string& text, const std::string& inputs,
                             const std::vector<std::vector<double>>& elements,
                             const std::string& contract = "") {
  const KernelGraph graph = Formula(text, inputs).graph(NamedSizes());
  graph.validate();
  std::vector<Tensor> tensors(graph.arguments.size());
  for (std::size_t i = 0; i < elements.size(); ++i)
    tensors[i] = Tensor(graph.arguments[i].type, elements[i]);
  return evaluate(graph, tensors, plugin::parse_contract(contract).numerics).back();
}

}  // namespace tensorcheck
