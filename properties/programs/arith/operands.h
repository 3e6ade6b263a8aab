#pragma once

// The types and operands that arith's operators draw, which the bodies of linalg use too.

#include <string_view>

#include "properties/programs/builder.h"

namespace tensorcheck::programs::arith {

inline constexpr Types wide_words = integers | Types{DType::s48, DType::s64};
inline constexpr Types words = wide_words | booleans;
inline constexpr Types reals = floats | Types{DType::f64};
inline constexpr Types numbers = words | reals;

inline bool is_scalar(const Type& type) { return type.container == Container::scalar; }

/// A scalar type: an integer of any width, `index` or a float.
Type draw_element_type();

/// Appends an operation of arith, whatever the builder's dialect and --op are.
Int emit(Builder& builder, std::string_view name, List operands, Step step = {});

/// `value` with the elements of `element`, through the casts that it takes.
Int converted(Builder& builder, Int value, const Type& element, bool is_unsigned);

/// The numbers that folders single out.
Numbers edges_of(const Builder& builder, const Type& type);
/// A constant, mostly a splat, whose elements are at those edges as often as not.
Int edge_constant(Builder& builder, const Type& type);
Int nonzero_constant(Builder& builder, const Type& type);
/// A constant that is seldom too long for a shift.
Int shift_constant(Builder& builder, const Type& type);

/// A second operand for an operation on `value`, often one that cancels what gave `value`.
Int partner(Builder& builder, Int value);

}  // namespace tensorcheck::programs::arith
