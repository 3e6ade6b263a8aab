#pragma once

// What the patterns of several dialects share.

#include "folding/optimize.h"
#include "properties/programs/builder.h"
#include "properties/programs/features.h"
#include "properties/programs/printer.h"

namespace tensorcheck::programs {

inline constexpr Types float32{DType::f32};

/// Ones, small integers or full mantissas; with `nonzero`, at least 1/4 in size. They keep a bound
/// narrow through several layers.
Numbers plain_numbers(Int count, bool nonzero = false);
Numbers integers_between(Int count, Int low, Int high);
/// These are of f32.
Int plain_constant(Builder& builder, const Shape& shape, bool nonzero = false);
Int plain_argument(Builder& builder, const Shape& shape);
/// A constant, or as a near miss an argument.
Int wanted_constant(Builder& builder, const Shape& shape);
/// As a near miss, gives `value` a second use.
void want_one_use(Builder& builder, Int value);

/// A constant as the attribute `value` of an operation in generic form.
Symbol write_value(Printer& printer, std::string_view operation, const Type& type,
                   const Numbers& values);

/// Whether the operation takes the result of one that has another user.
bool shares_an_operation(const Description& d);
/// The near miss of constant folding.
void note_arguments(Description& d);

}  // namespace tensorcheck::programs
