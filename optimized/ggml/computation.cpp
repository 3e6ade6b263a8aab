#include "optimized/ggml/computation.h"

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <utility>

namespace tensorcheck::ggml {
namespace {

/// What ggml's own allocators give, and its buffers start at.
constexpr Int alignment = 64;
constexpr std::size_t most_tensors = 32;

/// One that holds descriptions alone.
Handle new_context(const Library& library) {
  /// `ggml_init_params`.
  struct Parameters {
    std::size_t bytes;
    void* memory;
    bool no_alloc;
  };
  const std::size_t bytes = most_tensors * library.call<std::size_t>("tensor_overhead") +
                            library.call<std::size_t>("graph_overhead_custom", most_tensors, false);
  return library.own(library.call<void*>("init", Parameters{bytes, nullptr, true}), "free");
}

Value* new_tensor(const Library& library, const Handle& context, Type type, const Shape& shape) {
  Shape sizes(shape.rbegin(), shape.rend());
  sizes.resize(max_dimensions, 1);
  return library.call<Value*>("new_tensor", context.get(), type, int{max_dimensions}, sizes.data());
}

bool is_dense(const Buffer& buffer) {
  const Shape& shape = buffer.type.shape;
  const std::vector<Int> strides = row_major_strides(shape);
  for (Int d = 0; d < rank(shape); ++d) {
    if (shape[d] > 1 && buffer.placement.strides[d] != strides[d]) return false;
  }
  return true;
}

}  // namespace

Computation::Computation(const Library& library, Workspace& workspace)
    : library_(library),
      workspace_(workspace),
      context_(new_context(library)),
      graph_(library.call<void*>("new_graph_custom", context_.get(), most_tensors, false)) {}

Value* Computation::declare(Type type, const Shape& shape) {
  return new_tensor(library_, context_, type, shape);
}

std::size_t Computation::bytes_of(const Value* value) const {
  return library_.call<std::size_t>("nbytes", value);
}

/// A view may start at any element of a buffer.
void Computation::place(Value* value, std::byte* data) {
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(data) % alignment;
  buffers_.push_back(library_.own(
      library_.call<void*>("backend_cpu_buffer_from_ptr", data - offset, offset + bytes_of(value)),
      "backend_buffer_free"));
  library_.call("backend_tensor_alloc", buffers_.back().get(), value, data);
}

Value* Computation::view(const Buffer& buffer) {
  Value* const value = declare(type_of(buffer.type.dtype), buffer.type.shape);
  auto& strides = value->byte_strides;
  const std::size_t element = strides[0];
  for (Int d = 0; d < max_dimensions; ++d) {
    if (value->sizes[d] > 1) {
      strides[d] = element * buffer.placement.strides[rank(buffer.type.shape) - 1 - d];
    } else if (d > 0) {
      strides[d] = strides[d - 1] * value->sizes[d - 1];
    }
  }
  place(value, buffer.data);
  return value;
}

Value* Computation::rows(const Buffer& buffer) {
  const bool adjacent = buffer.type.shape.back() == 1 || buffer.placement.strides.back() == 1;
  return adjacent ? view(buffer) : dense(buffer);
}

Value* Computation::dense(const Buffer& buffer) {
  return is_dense(buffer) ? view(buffer) : keep(apply("cont", view(buffer)));
}

Value* Computation::constant(const std::string& name, Type type, const Shape& shape,
                             std::span<const std::byte> bytes, void* buffer_type) {
  Value* const value = declare(type, shape);
  if (buffer_type == nullptr) {
    place(value, workspace_.allocate(name, bytes.size(), alignment));
  } else {
    const auto size = library_.call<std::size_t>("backend_buft_get_alloc_size", buffer_type, value);
    buffers_.push_back(
        library_.own(library_.call<void*>("backend_buft_alloc_buffer", buffer_type, size),
                     "backend_buffer_free"));
    void* const buffer = buffers_.back().get();
    library_.call("backend_tensor_alloc", buffer, value,
                  library_.call<void*>("backend_buffer_get_base", buffer));
  }
  library_.call("backend_tensor_set", value, bytes.data(), std::size_t{0}, bytes.size());
  return value;
}

Value* Computation::keep(Value* result) {
  place(result, workspace_.allocate("intermediate", bytes_of(result), alignment));
  return result;
}

void Computation::store(Value* result, const Buffer& buffer) {
  if (is_dense(buffer) && result->type == type_of(buffer.type.dtype)) {
    place(result, buffer.data);
  } else {
    result = apply("cpy", keep(result), view(buffer));
  }
  library_.call("build_forward_expand", graph_, result);
}

/// Asked as llama.cpp does when it loads a model, with an empty buffer.
bool Computation::multiplies_from(const Library& library, void* buffer_type, Type type,
                                  const Shape& weights) {
  const Handle context = new_context(library);
  const Handle buffer =
      library.own(library.call<void*>("backend_buft_alloc_buffer", buffer_type, std::size_t{0}),
                  "backend_buffer_free");
  Value* const w = new_tensor(library, context, type, weights);
  w->buffer = buffer.get();
  Value* const x = new_tensor(library, context, Type::f32, {weights.back()});
  return library.call<bool>("backend_dev_supports_op", library.device(),
                            library.call<Value*>("mul_mat", context.get(), w, x));
}

void Computation::plan(Int threads) {
  plan_ = library_.call<Plan>("graph_plan", graph_, static_cast<int>(threads),
                              static_cast<void*>(nullptr));
  if (plan_.work_bytes > 0) plan_.work = workspace_.allocate("work", plan_.work_bytes, alignment);
}

void Computation::run() {
  if (const int status = library_.call<int>("graph_compute", graph_, &plan_); status != 0)
    throw std::runtime_error(library_.call<const char*>("status_to_string", status));
}

Buffer swapped(Buffer buffer, Int first, Int second) {
  const Int dimensions = rank(buffer.type.shape);
  for (std::vector<Int>* list : {&buffer.type.shape, &buffer.placement.strides})
    std::swap((*list)[(first + dimensions) % dimensions],
              (*list)[(second + dimensions) % dimensions]);
  return buffer;
}

}  // namespace tensorcheck::ggml
