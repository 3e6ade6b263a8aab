#pragma once

// The bodies of structured operations. Their arguments are an element of each input and then of
// each output.

#include "properties/programs/linalg/forms.h"

namespace tensorcheck::programs::linalg {

/// `linalg.index`, which only a body has. Its `axis_key` is the loop.
const OperatorInfo& loop_index_operator();

// These add the body to a step that has its maps and inputs.

/// What a named product or pooling of this form computes, or nearly that. The step has its
/// destination too.
void draw_product_body(Builder& builder, Step& step, const Form& form);
/// One operation on the inputs in their order, a copy or a constant, or nearly that.
void draw_simple_body(Builder& builder, Step& step, const Type& result);
/// Any function of the inputs that gives these elements. Where the nest has a reduction, it joins
/// that to the outputs.
void draw_free_body(Builder& builder, Step& step, const std::vector<Type>& results,
                    bool may_use_indices);

/// Whether the body reads what is in its outputs.
bool reads_outputs(const Step& step);
/// The type rule of a structured operator with a body. Throws ShapeError.
Type body_type(Step& step, const Operands& operands);
/// Offers what `simplify_nest` does, and to drop an input that is not read or a second result.
void simplify_with_body(const Program& program, Int value, const Offer& offer);

}  // namespace tensorcheck::programs::linalg
