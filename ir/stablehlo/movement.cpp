#include <algorithm>
#include <numeric>

#include "ir/stablehlo/lowering.h"
#include "reference/tensor/limits.h"

namespace tensorcheck::stablehlo {
namespace {

/// `shape` as [what precedes `axis`, its own size, what follows].
Shape around(const Shape& shape, Int axis) {
  return {element_count(dims(shape, 0, axis)), shape[axis],
          element_count(dims(shape, axis + 1, rank(shape)))};
}

Tensor list_tensor(DType dtype, Int count) {
  if (count > program_element_limit()) {
    throw LimitError(past_limit(Limit::elements, program_element_limit()));
  }
  return Tensor({dtype, {count}});
}

ValueId counting(GraphBuilder& builder, DType dtype, Int count) {
  Tensor list = list_tensor(dtype, count);
  for (Int i = 0; i < count; ++i) {
    if (is_float(dtype)) {
      list.set(i, static_cast<double>(i));
    } else {
      list.set_integer(i, dtype == DType::boolean ? std::min<Int>(i, 1) : i);
    }
  }
  return builder.constant(std::move(list));
}

/// The cells of `x` along `axis` that the list `indices` names.
ValueId taken(GraphBuilder& builder, ValueId x, Int axis, ValueId indices) {
  Shape shape = builder.shape(x);
  const Shape view = around(shape, axis);
  shape[axis] = builder.shape(indices)[0];
  const ValueId rows = broadcast(builder, indices, {1}, {view[0], shape[axis]});
  return builder.reshape(builder.apply(Gather{}, {builder.reshape(x, view), rows}), shape);
}

ValueId sliced(GraphBuilder& builder, ValueId x, const Index& start, const Shape& size) {
  const bool whole = size == builder.shape(x) && start == Index(size.size(), 0);
  return whole ? x : builder.apply(Slice{start, size}, {x});
}

/// `x` with `gap` cells of `value` after each of its own along `axis`, but the last.
ValueId spread(GraphBuilder& builder, ValueId x, ValueId value, Int axis, Int gap) {
  Shape shape = builder.shape(x);
  if (gap == 0 || shape[axis] < 2) return x;
  const Shape view = around(shape, axis);
  require_bounded({view[1]});
  const ValueId cells = builder.reshape(x, {view[0], view[1], 1, view[2]});
  shape[axis] *= gap + 1;
  x = builder.reshape(builder.apply(Pad{{0, 0, 0, 0}, {0, 0, gap, 0}}, {cells, value}), shape);
  shape[axis] -= gap;
  return sliced(builder, x, Index(shape.size(), 0), shape);
}

}  // namespace

ValueId transposed(GraphBuilder& builder, ValueId x, const Axes& permutation) {
  const Shape shape = builder.shape(x);
  const Shape result = infer_shapes(Transpose{permutation}, std::span(&shape, 1))[0];
  return std::ranges::is_sorted(permutation) ? builder.reshape(x, result)
                                             : builder.apply(Transpose{permutation}, {x});
}

ValueId broadcast(GraphBuilder& builder, ValueId x, const Axes& axes, const Shape& shape) {
  const Shape from = builder.shape(x);
  other_axes(axes, rank(shape));
  Shape aligned(shape.size(), 1);
  Shape multiples = shape;
  for (Int d = 0; d < rank(from); ++d) {
    if (from[d] == 1) continue;
    if (from[d] != shape[axes[d]]) {
      throw ShapeError(to_string(from) + " does not broadcast to " + to_string(shape));
    }
    aligned[axes[d]] = from[d];
    multiples[axes[d]] = 1;
  }
  Axes order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Int d) { return axes[d]; });
  x = builder.reshape(transposed(builder, x, order), aligned);
  return aligned == shape ? x : builder.apply(Tile{multiples}, {x});
}

ValueId padded(GraphBuilder& builder, ValueId x, ValueId value, const Axes& low, const Axes& high,
               const Axes& interior) {
  Pad pad;
  Index start;
  Shape size;
  for (Int d = 0; d < std::ssize(low); ++d) {
    require(interior[d] >= 0, "interior padding must not be negative, nor a dilation below 1");
    x = spread(builder, x, value, d, interior[d]);
    pad.before.push_back(std::max<Int>(low[d], 0));
    pad.after.push_back(std::max<Int>(high[d], 0));
    require_bounded({builder.shape(x)[d]});
    size.push_back(builder.shape(x)[d] + low[d] + high[d]);
    require(size[d] >= 0, "the padding crops more than there is");
    start.push_back(size[d] == 0 ? 0 : pad.before[d] - low[d]);
  }
  const Axes none(low.size(), 0);
  if (pad.before != none || pad.after != none) x = builder.apply(pad, {x, value});
  return sliced(builder, x, start, size);
}

ValueId windows_along(GraphBuilder& builder, ValueId x, Int axis, const WindowAxis& window,
                      Int count, Int kernel) {
  if (kernel == 1 && window.stride == 1 && count == builder.shape(x)[axis]) return x;
  Tensor indices = list_tensor(DType::s32, count * kernel);
  for (Int i = 0; i < indices.size(); ++i) {
    indices.set_integer(i, window.position(i / kernel, i % kernel));
  }
  return taken(builder, x, axis, builder.constant(std::move(indices)));
}

Results lower_broadcast_in_dim(const OperationSite& site) {
  const Axes axes = site.list("broadcast_dimensions", {}, rank(site.shape()));
  return {broadcast(site.builder, site.operands[0], axes, declared_shape(site))};
}

Results lower_concatenate(const OperationSite& site) {
  site.require_counts(1, site.operands.size());
  return {site.builder.apply(Concat{site.integer("dimension")}, site.operands)};
}

Results lower_dynamic_slice(const OperationSite& site) {
  GraphBuilder& builder = site.builder;
  site.require_counts(1, site.operands.size());
  const Shape shape = site.shape();
  site.require_counts(shape.size() + 1, shape.size() + 1);
  require_bounded(shape);
  const Shape sizes = site.list("slice_sizes", {}, rank(shape));
  ValueId x = site.operands[0];
  for (Int d = 0; d < rank(shape); ++d) {
    require(sizes[d] >= 0 && sizes[d] <= shape[d], "a slice size is out of range");
    require(site.shape(d + 1).empty() && site.dtype(d + 1) == site.dtype(1) &&
                !is_float(site.dtype(1)) && site.dtype(1) != DType::boolean,
            "the start indices must be scalars of one integer type");
    if (sizes[d] == shape[d]) continue;
    const Unary clip{UnaryFunction::clip, 0, static_cast<double>(shape[d] - sizes[d])};
    const ValueId start = builder.cast(builder.apply(clip, {site.operands[d + 1]}), DType::s32);
    const ValueId steps = counting(builder, DType::s32, sizes[d]);
    x = taken(builder, x, d, builder.apply(Binary{BinaryFunction::add}, {steps, start}));
  }
  return {x};
}

Results lower_iota(const OperationSite& site) {
  const Shape shape = declared_shape(site);
  const Int axis = site.integer("iota_dimension");
  other_axes({axis}, rank(shape));
  return {broadcast(site.builder, counting(site.builder, site.result_type(), shape[axis]), {axis},
                    shape)};
}

Results lower_pad(const OperationSite& site) {
  site.require_rank(1, 0);
  const auto list = [&](const char* attribute) {
    const Axes entries = site.list(attribute, {}, rank(site.shape()));
    require_bounded(entries);
    return entries;
  };
  return {padded(site.builder, site.operands[0], site.operands[1], list("edge_padding_low"),
                 list("edge_padding_high"), list("interior_padding"))};
}

Results lower_reshape(const OperationSite& site) {
  return {site.builder.reshape(site.operands[0], declared_shape(site))};
}

Results lower_reverse(const OperationSite& site) {
  const Axes axes = site.list("dimensions");
  other_axes(axes, rank(site.shape()));
  ValueId x = site.operands[0];
  for (const Int axis : axes) x = site.builder.apply(Reverse{axis}, {x});
  return {x};
}

Results lower_slice(const OperationSite& site) {
  const Int axes = rank(site.shape());
  const Index start = site.list("start_indices", {}, axes);
  const Axes strides = list_or(site, "strides", axes, 1);
  Shape size = site.list("limit_indices", {}, axes);
  for (Int d = 0; d < axes; ++d) {
    require(0 <= start[d] && start[d] <= size[d], "a start must lie between 0 and its limit");
    size[d] -= start[d];
  }
  ValueId x = sliced(site.builder, site.operands[0], start, size);
  for (Int d = 0; d < axes; ++d) {
    const WindowAxis window{.stride = strides[d]};
    x = windows_along(site.builder, x, d, window, window_count(window, size[d], 1), 1);
  }
  return {x};
}

Results lower_transpose(const OperationSite& site) {
  return {transposed(site.builder, site.operands[0], site.list("permutation"))};
}

}  // namespace tensorcheck::stablehlo
