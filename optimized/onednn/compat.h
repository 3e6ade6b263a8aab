#pragma once

// Everything in which oneDNN 2.6 differs from 3.x. The rest of the adapter is written for 3.x.

#include <dlfcn.h>

#include <functional>
#include <memory>
#include <oneapi/dnnl/dnnl.hpp>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "optimized/primitive.h"

namespace tensorcheck::onednn {

using MemoryDesc = dnnl::memory::desc;

/// A primitive descriptor, positioned at one implementation.
struct Descriptor {
  std::shared_ptr<dnnl::primitive_desc_base> current;
  /// Steps to the next implementation, if there is one.
  std::function<bool()> advance = [] { return false; };
  /// Of a backward primitive: the forward one, which it reads again as it steps.
  std::shared_ptr<dnnl::primitive_desc_base> forward;
};

template <class Desc>
Descriptor single(Desc desc) {
  return {std::make_shared<Desc>(std::move(desc))};
}

/// `anchor` is whatever the library still points to while it steps.
template <class Desc>
Descriptor iterable(Desc desc, std::shared_ptr<void> anchor = {}) {
  const auto held = std::make_shared<Desc>(std::move(desc));
  return {held, [held, anchor = std::move(anchor)] { return held->next_impl(); }};
}

inline const dnnl::engine& cpu() {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  return engine;
}

inline dnnl::stream& stream() {
  static dnnl::stream stream(cpu());
  return stream;
}

/// Stands for the source's and the result's descriptions, of which 2.6 takes only the first.
using InOut = std::pair<MemoryDesc, MemoryDesc>;

/// Calls a function of the C interface that only later 3.x have. One worker runs all releases.
template <class... Arguments>
void call_recent(const char* function, Arguments... arguments) {
  const auto call =
      reinterpret_cast<dnnl_status_t (*)(Arguments...)>(dlsym(RTLD_DEFAULT, function));
  if (call == nullptr || DNNL_VERSION_MAJOR < 3)
    throw Unsupported(std::string("this version of oneDNN has no ") + function);
  dnnl::error::wrap_c_api(call(arguments...), function);
}

#if DNNL_VERSION_MAJOR >= 3

inline constexpr bool is_version_2 = false;
using PoolingForward = dnnl::pooling_forward;
using PoolingBackward = dnnl::pooling_backward;
using SoftmaxForward = dnnl::softmax_forward;
using SoftmaxBackward = dnnl::softmax_backward;

inline auto spread(const InOut& both) { return std::tie(both.first, both.second); }

/// `hint` is a tuple with the forward descriptor of a backward primitive, or an empty one.
template <class PrimitiveKind, class Hint, class... Arguments>
Descriptor make(const dnnl::primitive_attr& attributes, const Hint& hint,
                const Arguments&... arguments) {
  return iterable(std::make_from_tuple<typename PrimitiveKind::primitive_desc>(
      std::tuple_cat(std::tie(cpu(), arguments...), hint, std::tie(attributes))));
}

template <class PrimitiveKind, class... Arguments>
Descriptor make_joining(const dnnl::primitive_attr& attributes, const Arguments&... arguments) {
  return single(typename PrimitiveKind::primitive_desc(cpu(), arguments..., attributes));
}

inline Descriptor make_group_normalization(const dnnl::primitive_attr& attributes,
                                           const auto&... arguments) {
  return make<dnnl::group_normalization_forward>(attributes, std::tuple(), arguments...);
}

inline Descriptor make_group_normalization_backward(const dnnl::primitive_attr& attributes,
                                                    const Descriptor& hint,
                                                    const auto&... arguments) {
  using Forward = dnnl::group_normalization_forward::primitive_desc;
  return make<dnnl::group_normalization_backward>(
      attributes, std::tie(static_cast<const Forward&>(*hint.current)), arguments...);
}

inline Descriptor make_select(const dnnl::primitive_attr& attributes, const auto&... tensors) {
  return make<dnnl::binary>(attributes, std::tuple(), dnnl::algorithm::binary_select, tensors...);
}

inline void append_eltwise(dnnl::post_ops& steps, dnnl::algorithm algorithm, float alpha,
                           float beta) {
  steps.append_eltwise(algorithm, alpha, beta);
}

inline void set_scales(dnnl::primitive_attr& attributes, int slot, int mask,
                       const std::vector<float>&) {
  attributes.set_scales_mask(slot, mask);
}

inline void set_zero_points(dnnl::primitive_attr& attributes, int slot, int mask) {
  attributes.set_zero_points_mask(slot, mask);
}

inline constexpr int scales_slot = DNNL_ARG_ATTR_SCALES;

/// By its value, since the headers of early 3.x lack it. Their libraries refuse it.
inline dnnl::normalization_flags rms_flag() { return static_cast<dnnl::normalization_flags>(0x20); }

/// For blocks that have no enumerator, such as those that the library picks for `any`. Every 3.x
/// exports this function for benchdnn, though no header declares it.
inline MemoryDesc desc_from_tag(const Shape& shape, dnnl::memory::data_type type,
                                const std::string& tag) {
  using Create =
      dnnl_status_t (*)(dnnl_memory_desc_t*, int, const dnnl_dim_t*, dnnl_data_type_t, const char*);
  static const auto create =
      reinterpret_cast<Create>(dlsym(RTLD_DEFAULT, "dnnl_memory_desc_create_with_string_tag"));
  dnnl_memory_desc_t desc = nullptr;
  if (create == nullptr || create(&desc, static_cast<int>(shape.size()), shape.data(),
                                  static_cast<dnnl_data_type_t>(type), tag.c_str()) != dnnl_success)
    throw Unsupported("a blocked layout without a format tag");
  return {desc};
}

inline dnnl::memory host_scalar(dnnl::memory::data_type type, const void* value) {
  dnnl_memory_desc_t created = nullptr;
  call_recent("dnnl_memory_desc_create_host_scalar", &created, type);
  const MemoryDesc desc(created);
  dnnl_memory_t memory = nullptr;
  call_recent("dnnl_memory_create_host_scalar", &memory, desc.get(), value);
  return dnnl::memory(memory);
}

/// Nothing for a format that is not strides and blocks.
inline std::optional<Placement> placement_of(const MemoryDesc& desc) {
  if (desc.get_format_kind() != dnnl::memory::format_kind::blocked) return std::nullopt;
  Placement placement{.strides = desc.get_strides()};
  for (int i = 0; i < desc.get_inner_nblks(); ++i) {
    placement.blocks.push_back({desc.get_inner_idxs()[i], desc.get_inner_blks()[i]});
  }
  return placement;
}

#else

inline constexpr bool is_version_2 = true;
using PoolingForward = dnnl::pooling_v2_forward;
using PoolingBackward = dnnl::pooling_v2_backward;
using SoftmaxForward = dnnl::softmax_v2_forward;
using SoftmaxBackward = dnnl::softmax_v2_backward;

inline auto spread(const InOut& both) {
  if (both.second != both.first && both.second.data.format_kind != dnnl_format_kind_any) {
    throw Unsupported("oneDNN 2 needs one layout for the source and the result");
  }
  if (both.second.data_type() != both.first.data_type()) {
    throw Unsupported("oneDNN 2 needs one type for the source and the result");
  }
  return std::tie(both.first);
}

template <class PrimitiveKind, class Hint, class... Arguments>
Descriptor make(const dnnl::primitive_attr& attributes, const Hint& hint,
                const Arguments&... arguments) {
  // Stepping reads the operation descriptor again, and ends silently if that has been destroyed.
  const auto operation = std::make_shared<typename PrimitiveKind::desc>(arguments...);
  const auto from = [&](const auto&... parts) {
    using Desc = typename PrimitiveKind::primitive_desc;
    return iterable(std::make_from_tuple<Desc>(std::tuple_cat(parts...)), operation);
  };
  if constexpr (std::is_same_v<PrimitiveKind, dnnl::shuffle_forward> ||
                std::is_same_v<PrimitiveKind, dnnl::shuffle_backward>) {
    return from(std::tie(*operation, cpu()), hint, std::tie(attributes));
  } else {
    return from(std::tie(*operation, attributes, cpu()), hint);
  }
}

template <class PrimitiveKind, class... Arguments>
Descriptor make_joining(const dnnl::primitive_attr& attributes, const Arguments&... arguments) {
  return single(typename PrimitiveKind::primitive_desc(arguments..., cpu(), attributes));
}

inline Descriptor make_group_normalization(const auto&...) {
  throw Unsupported("oneDNN 2 has no group normalization");
}

inline Descriptor make_group_normalization_backward(const auto&...) {
  return make_group_normalization();
}

inline Descriptor make_select(const auto&...) { throw Unsupported("oneDNN 2 has no select"); }

inline void append_eltwise(dnnl::post_ops& steps, dnnl::algorithm algorithm, float alpha,
                           float beta) {
  steps.append_eltwise(1, algorithm, alpha, beta);
}

/// 2.6 takes the values now. Slot 0 is its one scale for the operator's output.
inline void set_scales(dnnl::primitive_attr& attributes, int slot, int mask,
                       const std::vector<float>& values) {
  if (slot == 0) {
    attributes.set_output_scales(mask, values);
  } else {
    attributes.set_scales(slot, mask, values);
  }
}

inline void set_zero_points(dnnl::primitive_attr& attributes, int slot, int mask) {
  attributes.set_zero_points(slot, mask, {DNNL_RUNTIME_S32_VAL});
}

inline constexpr int scales_slot = 0;

inline dnnl::normalization_flags rms_flag() {
  throw Unsupported("oneDNN 2 has no RMS normalization");
}

inline dnnl::memory host_scalar(const auto&...) {
  throw Unsupported("oneDNN 2 has no host scalars");
}

inline MemoryDesc desc_from_tag(const auto&...) {
  throw Unsupported("a blocked layout without a format tag");
}

inline std::optional<Placement> placement_of(const MemoryDesc& desc) {
  if (desc.data.format_kind != dnnl_blocked) return std::nullopt;
  const dnnl_blocking_desc_t& blocking = desc.data.format_desc.blocking;
  Placement placement{.strides = Shape(blocking.strides, blocking.strides + desc.data.ndims)};
  for (int i = 0; i < blocking.inner_nblks; ++i) {
    placement.blocks.push_back({blocking.inner_idxs[i], blocking.inner_blks[i]});
  }
  return placement;
}

#endif

}  // namespace tensorcheck::onednn
