// The shrinker's steps take out one axis or one post-op at a time, and never enlarge. Those here
// take out all of a kind at once, or leave a degenerate size upwards.

#include "properties/kernels/controls.h"

#include <algorithm>
#include <map>

#include "properties/engine/known_faults.h"
#include "properties/kernels/features.h"
#include "properties/kernels/free_sizes.h"
#include "properties/kernels/generators/variants.h"
#include "properties/kernels/shrinker.h"

namespace tensorcheck {
namespace {

/// A control may take twice the work of its case, or this much, which is a few milliseconds.
constexpr double small_control_work = 1 << 22;

template <class Edit>
void edit_all_tensors(Variants& variants, Edit edit) {
  variants.add([&](Primitive& primitive) {
    std::ranges::for_each(primitive.operands, edit);
    std::ranges::for_each(primitive.results, edit);
  });
}

void edit_windows(Variants& variants) {
  const auto on_all_axes = [&](auto edit) {
    variants.add([&](Primitive& primitive) {
      auto* const conv = std::get_if<Conv>(&primitive.op);
      auto* const pool = std::get_if<Pool>(&primitive.op);
      if (conv == nullptr && pool == nullptr) return;
      Window& window = conv != nullptr ? conv->window : pool->window;
      for (std::size_t d = 0; d < window.size(); ++d) {
        Int& kernel = conv != nullptr ? primitive.operands[1].shape[d + 2] : pool->kernel[d];
        edit(window[d], kernel, primitive.operands[0].shape[d + 2]);
      }
    });
  };
  on_all_axes([](WindowAxis& axis, Int&, Int&) { axis.stride = 1; });
  on_all_axes([](WindowAxis& axis, Int&, Int&) { axis.dilation = 1; });
  on_all_axes([](WindowAxis&, Int& kernel, Int&) { kernel = 1; });
  on_all_axes([](WindowAxis& axis, Int& kernel, Int& size) {
    axis.pad_before = axis.pad_after = 0;
    size = std::max(size, axis.extent(kernel));
  });
  // Nothing lies beyond the kernel, nor the kernel beyond the input.
  on_all_axes([](WindowAxis& axis, Int& kernel, Int& size) {
    const Int extent = axis.extent(kernel);
    axis.stride = std::min(axis.stride, extent);
    axis.pad_before = std::clamp<Int>(axis.pad_before, 0, extent - 1);
    axis.pad_after = std::clamp<Int>(axis.pad_after, 0, extent - 1);
    size = std::max(size, extent);
  });
}

void edit_post_ops(Variants& variants) {
  const auto on_all_binary = [&](auto edit) {
    variants.add([&](Primitive& primitive) {
      for (PostOp& step : primitive.post_ops) {
        if (auto* const binary = std::get_if<BinaryPostOp>(&step)) edit(*binary);
      }
    });
  };
  on_all_binary([](BinaryPostOp& op) { op.function = BinaryFunction::add; });
  on_all_binary([](BinaryPostOp& op) { op.mask = 0; });
  on_all_binary([](BinaryPostOp& op) { op.layout = {}; });
  variants.add([](Primitive& primitive) { primitive.post_ops.clear(); });
  variants.add([](Primitive& primitive) {
    if (primitive.post_ops.size() > 1) primitive.post_ops.resize(1);
  });
}

void edit_types_and_layouts(Variants& variants) {
  const TensorSpec& source = variants.original().operands[0];
  const TensorSpec& result = variants.original().results[0];
  edit_all_tensors(variants, [](TensorSpec& tensor) { tensor.zero_point = {}; });
  edit_all_tensors(variants, [](TensorSpec& tensor) { tensor.scale = {}; });
  edit_all_tensors(variants, [](TensorSpec& tensor) {
    tensor.dtype = DType::f32;
    tensor.scale = tensor.zero_point = {};
  });
  variants.add([](Primitive& primitive) {
    primitive.operands[0].zero_point = {};
    if (primitive.operands[0].dtype == DType::s8) primitive.operands[0].dtype = DType::u8;
  });
  for (const DType dtype : {DType::s8, DType::bf16, source.dtype}) {
    variants.add([&](Primitive& primitive) { primitive.results[0].dtype = dtype; });
    edit_all_tensors(variants, [&](TensorSpec& tensor) {
      if (tensor.dtype == source.dtype) tensor.dtype = dtype;
    });
  }
  for (const Layout& layout : {source.layout, result.layout}) {
    edit_all_tensors(variants, [&](TensorSpec& tensor) {
      if (rank(tensor.shape) == rank(source.shape)) tensor.layout = layout;
    });
  }
  if (!variants.original().is_product()) return;
  variants.add([](Primitive& primitive) { primitive.operands[1].layout = {.any = true}; });
  edit_all_tensors(variants, [](TensorSpec& tensor) { tensor.layout = {.any = true}; });
}

void lay_out(Primitive& primitive, bool channels_last) {
  const Int dimensions = rank(primitive.operands[0].shape);
  const Layout layout = channels_last ? Layout::channels_last(dimensions) : Layout();
  for (TensorSpec& tensor : primitive.operands)
    tensor.layout = rank(tensor.shape) == dimensions ? layout : Layout();
  for (TensorSpec& tensor : primitive.results) tensor.layout = {};
  primitive.results[0].layout = layout;
  for (PostOp& step : primitive.post_ops) {
    if (auto* const binary = std::get_if<BinaryPostOp>(&step)) binary->layout = layout;
  }
}

void widen_unit_sizes(Primitive& primitive) {
  // Listed anew each time, since setting one size may undo another that was listed with it.
  for (std::size_t i = 0; i < free_sizes(primitive).size(); ++i) {
    const FreeSize size = free_sizes(primitive)[i];
    if (size.value < 2) size.set(primitive, 2);
  }
}

void add_dimension(Primitive& primitive) {
  const Int dimensions = rank(primitive.operands[0].shape);
  // The statistics of a normalization do not have its last dimensions.
  const bool source_alone = std::holds_alternative<Normalization>(primitive.op);
  for (TensorSpec& tensor : primitive.operands) {
    if (rank(tensor.shape) == dimensions) tensor.shape.push_back(2);
    if (source_alone) break;
  }
}

void edit_sizes(Variants& variants) {
  const std::vector<FreeSize> sizes = free_sizes(variants.original());
  for (const FreeSize& size : sizes) {
    const Int whole_vectors = (size.value / widest_vector + 1) * widest_vector;
    for (const Int other : {Int{1}, std::max<Int>(2 * size.value, 2), whole_vectors})
      variants.add([&](Primitive& primitive) { size.set(primitive, other); });
  }
  variants.add(widen_unit_sizes);
  variants.add([&](Primitive& primitive) {
    for (const FreeSize& size : sizes) {
      if (size.kind == FreeSize::Kind::extent) size.set(primitive, 1);
    }
  });
  // Most implementations take one of these layouts, whatever the sizes are.
  for (const bool channels_last : {false, true}) {
    for (const auto enlarge : {widen_unit_sizes, add_dimension}) {
      variants.add([&](Primitive& primitive) {
        enlarge(primitive);
        lay_out(primitive, channels_last);
      });
    }
  }
}

std::vector<KernelCase> neighbours_of(const KernelCase& test, const BackendInfo& backend) {
  std::vector<KernelCase> cases = simpler_cases(test);
  if (test.problem.is_primitive()) {
    Variants variants(test.problem.primitive());
    edit_windows(variants);
    edit_post_ops(variants);
    edit_types_and_layouts(variants);
    edit_sizes(variants);
    for (const Primitive& primitive : variants.list()) cases.emplace_back(test).problem = primitive;
  }
  if (!test.earlier.empty()) cases.emplace_back(test).earlier.clear();
  for (const Isa& isa : backend.isas) cases.emplace_back(test).execution.isa = isa.name;
  // With no elements, there is nothing to get wrong.
  std::erase_if(cases, [&](const KernelCase& other) {
    return (other.output_elements() == 0 && test.output_elements() > 0) ||
           other.work() > std::max(2 * test.work(), small_control_work);
  });
  return cases;
}

/// How many features only one of them has.
std::size_t distance(const std::vector<std::string>& one, const std::vector<std::string>& other) {
  std::vector<std::string> apart;
  std::ranges::set_symmetric_difference(one, other, std::back_inserter(apart));
  return apart.size();
}

}  // namespace

Controls::Controls(const KernelCase& test, const BackendInfo& backend) {
  const std::vector<std::string> own = features_of(test);
  std::multimap<std::size_t, Control> by_distance;
  for (KernelCase& other : neighbours_of(test, backend)) {
    std::vector<std::string> features = features_of(other);
    const std::size_t apart = distance(own, features);
    by_distance.emplace(apart, Control{std::move(other), std::move(features)});
  }
  for (auto& [apart, control] : by_distance) neighbours_.push_back(std::move(control));
}

std::vector<const Controls::Control*> Controls::without(const std::string& pattern) const {
  std::vector<const Control*> found;
  for (const Control& control : neighbours_) {
    if (!holds(pattern, control.features)) found.push_back(&control);
  }
  return found;
}

}  // namespace tensorcheck
