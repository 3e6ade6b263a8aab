#include "reference/fast/programs/packed_bounds.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <optional>
#include <utility>

#include "reference/fast/float_view.h"
#include "reference/tensor/limits.h"

namespace tensorcheck::fast {
namespace {

struct MergedDimensions {
  std::vector<Int> sizes;
  std::vector<Int> strides;
};

/// There is at least one.
MergedDimensions merged_dimensions(const PackedBounds& bounds) {
  MergedDimensions merged;
  for (Int d = 0; d < rank(bounds.shape()); ++d) {
    const Int size = bounds.shape()[d];
    if (size == 1) continue;
    if (!merged.sizes.empty() && merged.strides.back() == size * bounds.strides[d]) {
      merged.sizes.back() *= size;
      merged.strides.back() = bounds.strides[d];
    } else {
      merged.sizes.push_back(size);
      merged.strides.push_back(bounds.strides[d]);
    }
  }
  return merged.sizes.empty() ? MergedDimensions{{1}, {1}} : merged;
}

/// Nothing if some dimension of `to` has no one stride.
std::optional<std::vector<Int>> strides_in_shape(const PackedBounds& bounds, const Shape& to) {
  auto [sizes, strides] = merged_dimensions(bounds);
  std::vector<Int> found(to.size());
  for (Int d = rank(to) - 1; d >= 0; --d) {
    if (to[d] == 1) continue;
    if (sizes.back() == 1) {
      sizes.pop_back();
      strides.pop_back();
    }
    if (sizes.back() % to[d] != 0) return std::nullopt;
    found[d] = strides.back();
    sizes.back() /= to[d];
    strides.back() *= to[d];
  }
  return found;
}

void copy_strided(const double* from, Int stride, Int count, double* to) {
  if (stride == 1) {
    std::copy_n(from, count, to);
  } else if (stride == 0) {
    std::fill_n(to, count, *from);
  } else {
    for (Int i = 0; i < count; ++i) to[i] = from[i * stride];
  }
}

bool same_plane(const double* a, const double* b, Int count) {
  if (a == nullptr || b == nullptr) return a == b;
  return std::memcmp(a, b, count * sizeof(double)) == 0;
}

bool same_planes(const Stretch& a, const Stretch& b, Int count) {
  return same_plane(a.value, b.value, count) && same_plane(a.low, b.low, count) &&
         same_plane(a.high, b.high, count) && same_plane(a.flags, b.flags, count);
}

}  // namespace

bool PackedBounds::is_dense() const {
  return merged_dimensions(*this).strides == std::vector<Int>{1};
}

std::vector<Int> PackedBounds::memory_order() const {
  std::vector<Int> order(strides.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Int d) { return std::pair(-std::abs(strides[d]), d); });
  return order;
}

bool PackedBounds::has_unpredictable() const {
  if (!planes->has_unpredictable()) return false;
  const PackedBounds in_order = transposed(memory_order());
  StretchReader reader(in_order);
  bool found = false;
  in_stretches(size(), [&](Int first, Int count) {
    if (found) return;
    const double* const flags = reader.read(first, count).flags;
    found = std::any_of(flags, flags + count, [](double f) { return f >= unpredictable_flag; });
  });
  return found;
}

PackedBounds PackedBounds::dense() const {
  if (is_dense()) return *this;
  auto copy = std::make_shared<Planes>(size());
  StretchReader reader(*this);
  in_stretches(size(),
               [&](Int first, Int count) { copy->append(reader.read(first, count), count); });
  return {type, std::move(copy)};
}

PackedBounds PackedBounds::reshaped(const Shape& to) const {
  std::optional<std::vector<Int>> found = strides_in_shape(*this, to);
  if (!found) return dense().reshaped(to);
  return {{type.dtype, to}, planes, *std::move(found), offset};
}

PackedBounds PackedBounds::transposed(const std::vector<Int>& permutation) const {
  PackedBounds view = *this;
  for (std::size_t d = 0; d < permutation.size(); ++d) {
    view.type.shape[d] = shape()[permutation[d]];
    view.strides[d] = strides[permutation[d]];
  }
  return view;
}

PackedBounds PackedBounds::with_axis_moved(Int from, Int to) const {
  std::vector<Int> order(strides.size());
  std::iota(order.begin(), order.end(), 0);
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return transposed(order);
}

PackedBounds PackedBounds::broadcast(const Shape& to) const {
  PackedBounds view{{type.dtype, to}, planes, std::vector<Int>(to.size()), offset};
  for (Int d = 0; d < rank(shape()); ++d) {
    if (shape()[d] != 1) view.strides[rank(to) - rank(shape()) + d] = strides[d];
  }
  return view;
}

PackedBounds PackedBounds::sliced(Int axis, Int start, Int count) const {
  PackedBounds view = *this;
  view.type.shape[axis] = count;
  view.offset += start * strides[axis];
  return view;
}

PackedBounds PackedBounds::reversed(Int axis) const {
  PackedBounds view = *this;
  view.offset += (shape()[axis] - 1) * strides[axis];
  view.strides[axis] = -strides[axis];
  return view;
}

PackedBounds stored_with_axis_last(TensorType type, Int axis,
                                   std::shared_ptr<const Planes> planes) {
  std::rotate(type.shape.begin() + axis, type.shape.begin() + axis + 1, type.shape.end());
  const Int last = rank(type.shape) - 1;
  return PackedBounds{std::move(type), std::move(planes)}.with_axis_moved(last, axis);
}

PackedBounds packed(const Tensor& tensor) {
  auto planes = std::make_shared<Planes>(tensor.size());
  const std::optional<FloatView> floats =
      tensor.dtype() == DType::f64 ? std::nullopt : std::make_optional<FloatView>(tensor);
  std::array<double, elements_at_once> values{};
  in_stretches(tensor.size(), [&](Int first, Int count) {
    if (floats) {
      std::ranges::copy(floats->numbers().subspan(first, count), values.begin());
    } else {
      std::memcpy(values.data(), &tensor.bytes()[first * sizeof(double)], count * sizeof(double));
    }
    planes->append({values.data()}, count);
  });
  return {tensor.type(), std::move(planes)};
}

PackedBounds packed(const BoundTensor& tensor) {
  auto planes = std::make_shared<Planes>(tensor.size());
  const Scratch scratch(std::min(tensor.size(), elements_at_once));
  in_stretches(tensor.size(), [&](Int first, Int count) {
    for (Int i = 0; i < count; ++i) scratch.set(i, tensor[first + i]);
    planes->append(scratch.stretch(), count);
  });
  return {tensor.type, std::move(planes)};
}

BoundTensor unpacked(const PackedBounds& bounds) {
  BoundTensor tensor;
  tensor.type = bounds.type;
  require_memory(static_cast<double>(bounds.size()) * sizeof(Bound));
  tensor.elements.reserve(bounds.size());
  StretchReader reader(bounds);
  in_stretches(bounds.size(), [&](Int first, Int count) {
    const Stretch elements = reader.read(first, count);
    for (Int i = 0; i < count; ++i) tensor.elements.push_back(elements[i]);
  });
  if (!is_float(bounds.type.dtype)) {
    for (Bound& element : tensor.elements) element.integer = static_cast<Int>(element.value);
  }
  return tensor;
}

bool same_elements(const PackedBounds& a, const PackedBounds& b) {
  if (a.planes == b.planes && a.offset == b.offset && a.strides == b.strides) return true;
  const std::array views{a.transposed(a.memory_order()), b.transposed(a.memory_order())};
  std::array readers{StretchReader(views[0]), StretchReader(views[1])};
  const std::array in_full{Scratch(elements_at_once), Scratch(elements_at_once)};
  bool same = true;
  in_stretches(a.size(), [&](Int first, Int count) {
    if (!same) return;
    const std::array read{readers[0].read(first, count), readers[1].read(first, count)};
    if (same_planes(read[0], read[1], count)) return;
    // One may have planes that it needs elsewhere.
    for (const int side : {0, 1}) {
      for (Int i = 0; i < count; ++i) in_full[side].set(i, read[side][i]);
    }
    same = same_planes(in_full[0].stretch(), in_full[1].stretch(), count);
  });
  return same;
}

StretchReader::StretchReader(const PackedBounds& bounds, Int most_at_once)
    : origin_(bounds.stretch()), scratch_(std::min(most_at_once, bounds.size())) {
  MergedDimensions merged = merged_dimensions(bounds);
  sizes_ = std::move(merged.sizes);
  strides_ = std::move(merged.strides);
  index_.resize(sizes_.size());
}

Stretch StretchReader::read(Int first, Int count) {
  const Int last = std::ssize(sizes_) - 1;
  Int offset = 0;
  for (Int d = last; d >= 0; first /= sizes_[d--]) {
    index_[d] = first % sizes_[d];
    offset += index_[d] * strides_[d];
  }
  const Int stride = strides_[last];
  if (stride == 1 && index_[last] + count <= sizes_[last]) return origin_.from(offset);
  const bool has_ends = origin_.low != nullptr;
  const bool has_flags = origin_.flags != nullptr;
  for (Int done = 0; done < count;) {
    const Int length = std::min(count - done, sizes_[last] - index_[last]);
    copy_strided(origin_.value + offset, stride, length, scratch_.value() + done);
    if (has_ends) {
      copy_strided(origin_.low + offset, stride, length, scratch_.low() + done);
      copy_strided(origin_.high + offset, stride, length, scratch_.high() + done);
    }
    if (has_flags) copy_strided(origin_.flags + offset, stride, length, scratch_.flags() + done);
    done += length;
    offset -= std::exchange(index_[last], 0) * stride;
    for (Int d = last - 1; d >= 0; --d) {
      offset += strides_[d];
      if (++index_[d] < sizes_[d]) break;
      offset -= std::exchange(index_[d], 0) * strides_[d];
    }
  }
  if (!has_ends) return {scratch_.value()};
  return {scratch_.value(), scratch_.low(), scratch_.high(),
          has_flags ? scratch_.flags() : nullptr};
}

}  // namespace tensorcheck::fast
