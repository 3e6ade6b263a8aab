#include "optimized/onednn/backend.h"

#include <dlfcn.h>
#include <oneapi/dnnl/dnnl_debug.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <unordered_map>
#include <utility>

#include "optimized/onednn/adapter.h"
#include "optimized/onednn/contract.h"
#include "reference/tensor/packing.h"

namespace tensorcheck::onednn {
namespace {

using SetThreads = void (*)(int);

/// Null unless the library was built on OpenMP. Looking it up finds whichever runtime that uses.
SetThreads thread_setter() {
  static const auto setter =
      dnnl::version()->cpu_runtime == DNNL_RUNTIME_OMP
          ? reinterpret_cast<SetThreads>(dlsym(RTLD_DEFAULT, "omp_set_num_threads"))
          : nullptr;
  return setter;
}

std::string effective_isa() {
  std::string name = dnnl_cpu_isa2str(dnnl_get_effective_cpu_isa());
  name.erase(0, std::strlen("cpu_isa_"));
  // Later releases renamed these.
  if (name.starts_with("avx10_1_512")) {
    return name == "avx10_1_512" ? "avx512_core_fp16"
                                 : "avx512_core" + name.substr(std::strlen("avx10_1_512"));
  }
  return name;
}

/// What `make` gives. Throws Unsupported where the library declines.
auto unless_declined(const auto& make) {
  try {
    return make();
  } catch (const dnnl::error& error) {
    if (error.status != dnnl_unimplemented && error.status != dnnl_invalid_arguments) throw;
    throw Unsupported(error.status == dnnl_unimplemented ? "oneDNN has no implementation"
                                                         : "oneDNN refuses the arguments");
  }
}

/// One implementation of one problem.
class Call {
 public:
  /// `primitive` is that of `descriptor`, or is empty and then becomes it when it is needed.
  Call(const Primitive& problem, const std::vector<MemoryDesc>& requested,
       const Attributes& attributes, const Descriptor& descriptor, dnnl::primitive& primitive)
      : attributes_(attributes),
        descriptor_(*descriptor.current),
        forward_(descriptor.forward.get()),
        primitive_(primitive) {
    const std::vector<PrimitiveArgument> arguments = problem.arguments();
    const std::vector<Description> tensors = describe(problem);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const int slot = slot_id(slot_of(problem, arguments[i]));
      Binding binding{slot, requested[i], arguments[i].layout.place(arguments[i].type.shape)};
      if (tensors[i].runtime_dims != 0) binding.desc = memory_desc(tensors[i]);
      if (tensors[i].layout.any)
        choose_layout(binding, arguments[i], tensors[i],
                      i == 1 && problem.is_integer_product() && is_8bit(tensors[i].dtype));
      bindings_.push_back(std::move(binding));
    }
  }

  Kernel kernel() const {
    Kernel kernel{.implementation = descriptor_.impl_info_str()};
    for (const Binding& binding : bindings_) kernel.placements.push_back(binding.placement);
    kernel.run = [this](std::span<const Buffer> buffers, Workspace& workspace) {
      run(buffers, workspace);
    };
    kernel.prepare = [this](std::span<const Buffer> buffers, Workspace& workspace) {
      return [primitive = compiled(), memories = bind(buffers, workspace)] {
        primitive.execute(stream(), memories);
        stream().wait();
      };
    };
    return kernel;
  }

 private:
  using Memories = std::unordered_map<int, dnnl::memory>;

  struct Binding {
    int slot;
    MemoryDesc desc;
    Placement placement;
    /// Set when only the library can produce `desc`: the row-major form that the buffer holds.
    std::optional<MemoryDesc> staged;
    bool read = true;
    bool written = false;
  };

  /// Elements go straight to the places that the library chose where we can compute those, so that
  /// a fault of its reorders is not blamed on this primitive.
  void choose_layout(Binding& binding, const PrimitiveArgument& argument, const Description& tensor,
                     bool integer_weights) const {
    binding.desc = descriptor_.query_md(dnnl::query::exec_arg_md, binding.slot);
    if (binding.desc == memory_desc(tensor)) throw Unsupported("oneDNN leaves a layout undecided");
    const auto chosen = placement_of(binding.desc);
    // The reorder may halve 8-bit weights, or append sums of them.
    if (chosen && !integer_weights && tensor.shape == argument.type.shape &&
        std::cmp_equal(buffer_bytes(tensor.dtype, chosen->extent(tensor.shape)),
                       binding.desc.get_size())) {
      binding.placement = *chosen;
      return;
    }
    binding.staged = memory_desc({tensor.dtype, tensor.shape, {}});
    if (is_storage_only(tensor.dtype) &&
        !dnnl::reorder::primitive_desc(cpu(), *binding.staged, cpu(), binding.desc, {}, true))
      throw Unsupported("oneDNN cannot reorder " + name(tensor.dtype) + " into its own layout");
    binding.read = argument.read;
    binding.written = argument.written;
  }

  /// "API", Memory Alignment Requirements: there are none on a CPU. Even so, no caller has less
  /// than the widest element needs.
  static dnnl::memory allocate(const MemoryDesc& desc, const std::string& name,
                               Workspace& workspace) {
    return {desc, cpu(), workspace.allocate(name, desc.get_size(), sizeof(float))};
  }

  static dnnl::memory memory_with(const RuntimeValues& entry, Workspace& workspace) {
    const Tensor& values = entry.values;
    const DType dtype = values.dtype();
    if (entry.on_host) return host_scalar(data_type(dtype), values.bytes().data());
    // oneDNN's 4-bit tensors are of whole bytes.
    const Int count = is_packed(dtype) ? 2 * buffer_bytes(dtype, values.size()) : values.size();
    const dnnl::memory memory = allocate(memory_desc({dtype, {count}, {}}), entry.name, workspace);
    Buffer{static_cast<std::byte*>(memory.get_data_handle()), values.type(),
           Layout().place(values.shape())}
        .scatter(values);
    return memory;
  }

  static void reorder(dnnl::memory from, dnnl::memory to) {
    dnnl::reorder(from, to).execute(stream(), from, to);
  }

  Memories bind(std::span<const Buffer> buffers, Workspace& workspace) const {
    Memories memories;
    for (std::size_t i = 0; i < bindings_.size(); ++i) {
      const Binding& binding = bindings_[i];
      memories[binding.slot] = binding.staged
                                   ? allocate(binding.desc, "a reordered tensor", workspace)
                                   : dnnl::memory(binding.desc, cpu(), buffers[i].data);
      if (binding.staged && binding.read)
        reorder({*binding.staged, cpu(), buffers[i].data}, memories[binding.slot]);
    }
    for (const RuntimeValues& entry : attributes_.runtime_values)
      memories[entry.slot] = memory_with(entry, workspace);
    memories[DNNL_ARG_SCRATCHPAD] =
        allocate(descriptor_.scratchpad_desc(), "the scratchpad", workspace);
    if (const MemoryDesc desc = descriptor_.workspace_desc(); desc.get_size() != 0) {
      memories[DNNL_ARG_WORKSPACE] = allocate(desc, "the workspace", workspace);
      if (forward_ != nullptr) run_forward(memories, workspace);
    }
    return memories;
  }

  /// Only the forward pass can fill the workspace that a backward one reads.
  void run_forward(Memories memories, Workspace& workspace) const {
    memories[DNNL_ARG_DST] = allocate(forward_->dst_desc(0), "the forward result", workspace);
    memories[DNNL_ARG_SCRATCHPAD] =
        allocate(forward_->scratchpad_desc(), "the forward scratchpad", workspace);
    dnnl::primitive(forward_->get()).execute(stream(), memories);
  }

  const dnnl::primitive& compiled() const {
    if (!primitive_) primitive_ = dnnl::primitive(descriptor_.get());
    return primitive_;
  }

  void run(std::span<const Buffer> buffers, Workspace& workspace) const {
    const Memories memories = bind(buffers, workspace);
    compiled().execute(stream(), memories);
    for (std::size_t i = 0; i < bindings_.size(); ++i) {
      const Binding& binding = bindings_[i];
      if (binding.staged && binding.written)
        reorder(memories.at(binding.slot), {*binding.staged, cpu(), buffers[i].data});
    }
    stream().wait();
  }

  const Attributes& attributes_;
  const dnnl::primitive_desc_base& descriptor_;
  const dnnl::primitive_desc_base* forward_;  ///< Null unless this is a backward pass.
  dnnl::primitive& primitive_;
  std::vector<Binding> bindings_;
};

class OneDnn : public Backend {
 public:
  OneDnn() {
    // The cache takes descriptors that differ in the stride of a unit dimension for equal, so with
    // it a result would depend on the cases that came before.
    if (std::getenv("ONEDNN_PRIMITIVE_CACHE_CAPACITY") == nullptr)
      dnnl::set_primitive_cache_capacity(0);
  }

  BackendInfo info() const override {
    const dnnl::version_t& version = *dnnl::version();
    return {.name = "onednn",
            .version = std::to_string(version.major) + "." + std::to_string(version.minor) + "." +
                       std::to_string(version.patch),
            .contract = contract(),
            .isas = isas_up_to(effective_isa()),
            .scopes = scopes(thread_setter() != nullptr, version.major),
            .slow_implementations = "ref"};
  }

  void for_each_kernel(const Problem& stated, Int threads,
                       const std::function<bool(const Kernel&)>& visit) override {
    const Primitive& problem = stated.primitive();
    require_documented_use(problem);
    if (thread_setter() != nullptr) thread_setter()(static_cast<int>(threads));
    if (family_of(problem) == Family::attention) {
      visit(unless_declined([&] { return attention_kernel(stated); }));
      return;
    }
    std::vector<MemoryDesc> tensors;
    Attributes attributes;
    const Descriptor descriptor = unless_declined([&] {
      for (const Description& tensor : describe(problem)) tensors.push_back(declared_desc(tensor));
      attributes = attributes_of(problem, tensors);
      return descriptor_of(problem, tensors, attributes.primitive);
    });
    if (compiled_.threads != threads || compiled_.problem != problem)
      compiled_ = {problem, threads};
    Int position = 0;
    while (visit(Call(problem, tensors, attributes, descriptor, compiled_.primitives[position++])
                     .kernel()) &&
           descriptor.advance()) {
    }
  }

 private:
  /// Of the last problem, which often comes again with other values.
  struct Compiled {
    Primitive problem;
    Int threads = 0;
    std::map<Int, dnnl::primitive> primitives;  ///< By position among the implementations.
  };

  Compiled compiled_;
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<OneDnn>(); }

}  // namespace tensorcheck::onednn
