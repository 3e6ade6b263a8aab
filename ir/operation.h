#pragma once

#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Operation.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/attributes.h"
#include "reference/tensor/tensor.h"

// Access to the operations of open dialects. This header includes MLIR: only sources in ir/ and
// folding/ include it. Its functions throw errors without a place; `located` adds that.

namespace tensorcheck {

/// "file:line:column".
std::string location_text(mlir::Location location);
/// "file:line:column: 'tosa.add': cause".
std::string message_at(mlir::Operation* op, std::string_view cause);
/// Throws InputError with `message_at`.
[[noreturn]] void fail_at(mlir::Operation* op, std::string_view cause);

/// Calls `action`, and puts the place of `op` in front of an error that it throws.
template <class Action>
decltype(auto) located(mlir::Operation* op, Action&& action) {
  try {
    return action();
  } catch (const LimitError& error) {
    throw LimitError(message_at(op, error.what()));
  } catch (const ShapeError& error) {
    throw ShapeError(message_at(op, error.what()));
  } catch (const InputError& error) {
    throw InputError(message_at(op, error.what()));
  } catch (const Unsupported& error) {
    throw Unsupported(message_at(op, error.what()));
  }
}

/// An attribute, whether it was written in `{...}` or as a property in `<{...}>`. Null if absent.
mlir::Attribute attribute(mlir::Operation* op, std::string_view name);

/// Replaces the attribute where it is written, or adds it beside the others. Null removes it.
void set_attribute(mlir::Operation* op, std::string_view name, mlir::Attribute value);

/// Signless integers count as signed, and `index` as s64. Nothing for any other type.
std::optional<DType> find_dtype(mlir::Type element);
/// As `find_dtype`, but throws Unsupported.
DType to_dtype(mlir::Type element);
/// Signed integers become signless.
mlir::Type to_element_type(DType dtype, mlir::MLIRContext* context);
std::string type_text(mlir::Type type);

/// The elements of a `dense` or `dense_resource` attribute. Throws InputError for another kind,
/// Unsupported for an unknown element type or an elided resource, and LimitError.
Tensor to_tensor(mlir::Attribute elements);
/// `tensor` as an attribute of the static `type`, whose element type must map to its dtype. A
/// tensor of one element fills any shape.
mlir::DenseElementsAttr to_attribute(const Tensor& tensor, mlir::ShapedType type);

}  // namespace tensorcheck
