#pragma once

// How each StableHLO operator becomes nodes of a graph, after docs/spec.md of openxla/stablehlo.

#include "ir/dialect.h"

namespace tensorcheck::stablehlo {

using Axes = std::vector<Int>;

/// Custom forms are read into the attributes of the generic form.
OpenSyntax syntax();

/// Any operation whose name begins with "stablehlo.".
Results lower_operator(const OperationSite& site);
std::vector<DialectOperator> table_operators();

/// An attribute with one entry for each of `length` dimensions, all `absent` if it is missing.
/// Throws LimitError for an entry so large that sizes could overflow.
Axes list_or(const OperationSite& site, std::string_view attribute, Int length, Int absent);
void require_bounded(const Axes& entries);
/// The dimensions below `rank` that `axes` lacks. Throws unless `axes` are distinct and in range.
Axes other_axes(const Axes& axes, Int rank);
Shape sizes_at(const Shape& shape, const Axes& axes);
/// Throws Unsupported unless it is static.
Shape declared_shape(const OperationSite& site);
/// The specification's num_windows, which may be 0.
Int window_count(const WindowAxis& axis, Int size, Int kernel);

// In movement.cpp. These add no node where nothing changes.
ValueId transposed(GraphBuilder& builder, ValueId x, const Axes& permutation);
/// Dimension d of `x` becomes dimension `axes[d]` of `shape`.
ValueId broadcast(GraphBuilder& builder, ValueId x, const Axes& axes, const Shape& shape);
/// `low` and `high` may be negative, and then crop.
ValueId padded(GraphBuilder& builder, ValueId x, ValueId value, const Axes& low, const Axes& high,
               const Axes& interior);
/// Along `axis`, the cells of the first window, then those of the second, and so on.
ValueId windows_along(GraphBuilder& builder, ValueId x, Int axis, const WindowAxis& window,
                      Int count, Int kernel);

Results lower_broadcast_in_dim(const OperationSite& site);
Results lower_concatenate(const OperationSite& site);
Results lower_dynamic_slice(const OperationSite& site);
Results lower_iota(const OperationSite& site);
Results lower_pad(const OperationSite& site);
Results lower_reshape(const OperationSite& site);
Results lower_reverse(const OperationSite& site);
Results lower_slice(const OperationSite& site);
Results lower_transpose(const OperationSite& site);

// In products.cpp.
Results lower_batch_norm_inference(const OperationSite& site);
Results lower_convolution(const OperationSite& site);
Results lower_dot(const OperationSite& site);
Results lower_dot_general(const OperationSite& site);

// In reductions.cpp.
Results lower_reduce(const OperationSite& site);
Results lower_reduce_window(const OperationSite& site);

// In quantized.cpp.
Results lower_quantize(const OperationSite& site);
Results lower_dequantize(const OperationSite& site);
Results lower_quantfork(const OperationSite& site);
/// Calls `lower`, which sees the real values in place of any quantized ones.
Results lower_any_type(const OperationSite& site, Results (*lower)(const OperationSite&));

// In checks.cpp. Assertions go to `Graph::assertions`.
Results lower_check(const OperationSite& site);
std::vector<DialectOperator> check_operators();
Results lower_custom_call(const OperationSite& site);

}  // namespace tensorcheck::stablehlo
