// From names to oneDNN's enumerators and memory descriptors.

#include <oneapi/dnnl/dnnl_debug.h>

#include <map>
#include <optional>
#include <utility>

#include "optimized/onednn/adapter.h"

namespace tensorcheck::onednn {
namespace {

/// The library's own names for the values of an enum up to `end`. The values of format tags differ
/// between releases, so they are asked of the library that is loaded, and only as far as needed.
template <class Enum>
class EnumNames {
 public:
  EnumNames(const char* (*to_text)(Enum), int end) : to_text_(to_text), end_(end) {}

  std::optional<int> value_of(const std::string& name) {
    if (const auto known = values_.find(name); known != values_.end()) return known->second;
    const char* last = nullptr;  // Most values are unused, and share one name.
    while (next_ < end_) {
      const int value = next_++;
      const char* const text = to_text_(static_cast<Enum>(value));
      if (text == std::exchange(last, text)) continue;
      values_.emplace(text, value);
      if (text == name) return value;
    }
    return std::nullopt;
  }

 private:
  const char* (*to_text_)(Enum);
  int end_;
  int next_ = 0;
  std::map<std::string, int> values_;
};

}  // namespace

dnnl::memory::data_type data_type(DType dtype) {
  // The small types are newer than some headers, and every type's value is below this.
  constexpr int end = 0x100;
  static EnumNames types(dnnl_dt2str, end);
  const std::optional<int> type = types.value_of(name(dtype));
  if (!type || bit_width(dtype) > 32)
    throw Unsupported("oneDNN has no " + name(dtype) + " on CPUs");
  return static_cast<dnnl::memory::data_type>(*type);
}

MemoryDesc memory_desc(const Description& tensor) {
  const Layout& layout = tensor.layout;
  const auto type = data_type(tensor.dtype);
  if (layout.any) return {tensor.shape, type, dnnl::memory::format_tag::any};
  if (layout.blocks.empty()) return {tensor.shape, type, layout.place(tensor.shape).strides};
  static EnumNames tags(dnnl_fmt_tag2str, dnnl_format_tag_last);
  const std::optional<int> tag = tags.value_of(layout.tag(rank(tensor.shape)));
  if (!layout.gaps.empty()) throw Unsupported("a blocked layout with gaps");
  if (!tag) return desc_from_tag(tensor.shape, type, layout.tag(rank(tensor.shape)));
  return {tensor.shape, type, static_cast<dnnl::memory::format_tag>(*tag)};
}

MemoryDesc declared_desc(const Description& tensor) {
  if (tensor.runtime_dims == 0) return memory_desc(tensor);
  if (tensor.layout.any || !tensor.layout.blocks.empty())
    throw Unsupported("run-time sizes need a plain layout");
  Shape shape = tensor.shape;
  Shape strides = tensor.layout.place(shape).strides;
  const std::vector<Int> order = tensor.layout.full_order(rank(shape));
  bool inner_size_unknown = false;
  for (Int position = rank(shape) - 1; position >= 0; --position) {
    const Int d = order[position];
    if (inner_size_unknown) strides[d] = DNNL_RUNTIME_DIM_VAL;
    if ((tensor.runtime_dims >> d & 1) == 0) continue;
    shape[d] = DNNL_RUNTIME_DIM_VAL;
    inner_size_unknown = true;
  }
  return {shape, data_type(tensor.dtype), strides};
}

dnnl::algorithm algorithm(const std::string& name) {
  // Every algorithm's value is below this, in both major versions.
  constexpr int end = 0x30010;
  static EnumNames algorithms(dnnl_alg_kind2str, end);
  const std::optional<int> value = algorithms.value_of(name);
  if (!value) throw Unsupported("this version of oneDNN has no " + name);
  return static_cast<dnnl::algorithm>(*value);
}

dnnl::algorithm algorithm(const Unary& op, bool from_result) {
  // There these two have no parameters, and no f32 alpha is the 1/6 of its hardswish.
  const bool differs = op.function == UnaryFunction::hard_swish ||
                       (op.function == UnaryFunction::soft_relu && op.alpha != 1);
  if (is_version_2 && differs)
    throw Unsupported("oneDNN 2 fixes the parameters of " + name(op.function));
  return algorithm(algorithm_name(op, from_result));
}

int slot_id(const Slot& slot) {
  static const std::map<std::string, int> ids{
      {"SRC", DNNL_ARG_SRC},
      {"SRC_0", DNNL_ARG_SRC_0},
      {"SRC_1", DNNL_ARG_SRC_1},
      {"SRC_2", DNNL_ARG_SRC_2},
      {"MULTIPLE_SRC", DNNL_ARG_MULTIPLE_SRC},
      {"DST", DNNL_ARG_DST},
      {"WEIGHTS", DNNL_ARG_WEIGHTS},
      {"BIAS", DNNL_ARG_BIAS},
      {"MEAN", DNNL_ARG_MEAN},
      {"VARIANCE", DNNL_ARG_VARIANCE},
      {"SCALE", DNNL_ARG_SCALE},
      {"SHIFT", DNNL_ARG_SHIFT},
      {"DIFF_SRC", DNNL_ARG_DIFF_SRC},
      {"DIFF_DST", DNNL_ARG_DIFF_DST},
      {"DIFF_WEIGHTS", DNNL_ARG_DIFF_WEIGHTS},
      {"DIFF_BIAS", DNNL_ARG_DIFF_BIAS},
      {"DIFF_SCALE", DNNL_ARG_DIFF_SCALE},
      {"DIFF_SHIFT", DNNL_ARG_DIFF_SHIFT},
  };
  if (slot.post_op) return DNNL_ARG_ATTR_MULTIPLE_POST_OP(*slot.post_op) | ids.at(slot.name);
  return ids.at(slot.name) + slot.index;
}

}  // namespace tensorcheck::onednn
