#pragma once

// The parts of the oneDNN adapter.

#include <string>
#include <vector>

#include "optimized/backend.h"
#include "optimized/onednn/compat.h"
#include "optimized/onednn/names.h"

namespace tensorcheck::onednn {

/// These throw Unsupported for what this version of oneDNN lacks.
dnnl::memory::data_type data_type(DType dtype);
MemoryDesc memory_desc(const Description& tensor);
/// What the primitive is built for: `memory_desc` without the sizes that come at run time.
MemoryDesc declared_desc(const Description& tensor);
dnnl::algorithm algorithm(const std::string& name);
dnnl::algorithm algorithm(const Unary& op, bool from_result);

int slot_id(const Slot& slot);

/// Scales, zero points or a seed that the primitive reads when it runs.
struct RuntimeValues {
  int slot;
  std::string name;
  Tensor values;
  bool on_host = false;
};

struct Attributes {
  dnnl::primitive_attr primitive;
  std::vector<RuntimeValues> runtime_values;
};

/// `tensors` follows `problem.arguments()`, here and below.
Attributes attributes_of(const Primitive& problem, const std::vector<MemoryDesc>& tensors);

/// The preferred implementation. Throws dnnl::error when there is none.
Descriptor descriptor_of(const Primitive& problem, const std::vector<MemoryDesc>& tensors,
                         const dnnl::primitive_attr& attributes);

/// Compiles it for the threads in force. Throws Unsupported or dnnl::error when it cannot be.
Kernel attention_kernel(const Problem& problem);

}  // namespace tensorcheck::onednn
