#pragma once

#include <optional>

#include "folding/parameters.h"
#include "ir/dialect.h"
#include "ir/operation.h"

// What is known of an SSA value before the program runs.

namespace tensorcheck {

/// The most elements of one tensor that the folder holds in memory.
inline constexpr Int max_folded_elements = Int{1} << 25;
/// A size that is not known, in a shape from `shape_of`.
inline constexpr Int dynamic = mlir::ShapedType::kDynamic;

/// Nothing unless `value` is a tensor of known rank.
std::optional<Shape> shape_of(mlir::Value value);
/// Nothing unless `value` is a tensor of a type that Tensor holds.
std::optional<DType> dtype_of(mlir::Value value);
/// Null unless `value` is a tensor of static shape.
mlir::RankedTensorType static_type_of(mlir::Value value);
/// Nothing unless the shape is static, and the element type and size are ones the folder holds.
std::optional<TensorType> tensor_type_of(mlir::Value value);

/// The operation that defines `value`, if it is called `name`.
mlir::Operation* producer(mlir::Value value, std::string_view name);

/// Of the operation itself, without its regions. One that is not known may have any.
SideEffects effects_of(mlir::Operation* op);
/// Whether `op` is known to do nothing but compute its results.
bool is_pure(mlir::Operation* op);

bool is_constant(mlir::Operation* op);
/// The elements of a constant, dense or a resource. Null for any other value.
mlir::ElementsAttr elements_of(mlir::Value value);
/// The elements of a constant that is not a resource.
mlir::DenseElementsAttr dense_of(mlir::Value value);
/// The elements of a constant, if they can be read and are not too many.
std::optional<Tensor> tensor_of(mlir::Value value);
/// The one value of a dense constant whose elements are all equal, as a tensor of rank 0.
std::optional<Tensor> splat_tensor_of(mlir::Value value);
std::optional<Number> splat_of(mlir::Value value);

}  // namespace tensorcheck
