#pragma once

// What the lowerings of tf and tfl share.

#include <algorithm>

#include "ir/dialect.h"
#include "ir/tensorflow/layouts.h"

namespace tensorcheck::tensorflow {

struct Entry {
  std::string_view name;  ///< Without its dialect.
  std::size_t operands;
  Results (*lower)(const OperationSite&);  ///< Null for a constant.
  std::size_t results = 1;
};

/// Throws Unsupported for an operator that `table` lacks.
Results lower_by(std::span<const Entry> table, const OperationSite& site);
std::vector<DialectOperator> operators_in(std::span<const Entry> table, const std::string& prefix);

/// Both dialects are in generic form, but for `tfl.add %a, %b {...} : type` and its like.
bool parse_operation(mlir::OpAsmParser& parser, mlir::OperationState& state);

/// Throws ShapeError unless all have one element type.
void require_one_type(const GraphBuilder& builder, const std::vector<ValueId>& values);
void require_float(const GraphBuilder& builder, ValueId value);

/// `window`, which has its strides and dilations, with the padding that `op` names: SAME or VALID.
Window padded(Window window, mlir::Operation* op, const Shape& plane, const Shape& kernel);
/// A convolution of x [N, C, H, W] with weights [O, I, KH, KW] has C / I groups.
Int groups_of(const Shape& x, const Shape& weights);
/// Operand 0 in the shape that operand 1 lists.
Results lower_reshape(const OperationSite& site);

}  // namespace tensorcheck::tensorflow
