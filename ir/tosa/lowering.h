#pragma once

// How each TOSA operator becomes nodes of a graph. Nothing here needs MLIR's headers.

#include <string_view>
#include <vector>

#include "ir/dialect.h"

namespace tensorcheck {

struct TosaSite : OperationSite {
  std::optional<DType> accumulator;  ///< Its `acc_type`.

  /// Notes that MLIR accepts this operation and TOSA 1.0 does not.
  void extension(std::string_view what) const;

  NanMode nan_mode() const;
  /// A zero point of a tensor of `of`, as a scalar of `as`, from whichever of the operand, the
  /// attribute and the field of `quantization_info` is there. Nothing for zero.
  std::optional<ValueId> zero_point(std::string_view attribute, std::size_t operand, DType of,
                                    DType as) const;

  /// `value` plus or minus a zero point.
  ValueId offset(ValueId value, BinaryFunction function, std::optional<ValueId> zero) const;
  /// `value` clipped to the range of `to`, and cast.
  ValueId saturated(ValueId value, DType to) const;
};

/// Which element types an operator's operands and results must share.
enum class Typing {
  own,       ///< Its lowering checks them.
  first,     ///< The first operand and the result.
  all,       ///< All operands and the result.
  compared,  ///< All operands; the result is bool.
};

struct TosaOperator {
  std::string_view name;  ///< Without "tosa.".
  std::size_t least_operands;
  std::size_t most_operands;
  Typing typing;
  /// The types that TOSA 1.0 lists: the result's, or "operand>result".
  std::string_view standard_types;
  Results (*lower)(const TosaSite&);
  OperatorRole role = OperatorRole::computation;
  std::size_t results = 1;
};

/// Throws InputError for a name that no release has, and Unsupported for one that is declined.
/// Constants, control flow and variables are not in this table.
const TosaOperator& find_tosa_operator(std::string_view name);

/// Those in the table, and those that are declined.
std::vector<DialectOperator> tosa_operators();

// These two need no shapes.
void check_counts(const TosaOperator& entry, std::size_t operands, std::size_t results);
void check_types(const TosaOperator& entry, const std::vector<DType>& operands,
                 const std::vector<DeclaredType>& results);
Results lower(const TosaOperator& entry, const TosaSite& site);

// In ir/tosa/elementwise.cpp.
Results lower_binary(const TosaSite& site, BinaryFunction function);
Results lower_mul(const TosaSite& site);
Results lower_negate(const TosaSite& site);
Results lower_clamp(const TosaSite& site);
Results lower_select(const TosaSite& site);
Results lower_table(const TosaSite& site);
Results lower_rescale(const TosaSite& site);

// In ir/tosa/windows.cpp.
Results lower_conv2d(const TosaSite& site);
Results lower_conv3d(const TosaSite& site);
Results lower_depthwise_conv2d(const TosaSite& site);
Results lower_transpose_conv2d(const TosaSite& site);
Results lower_matmul(const TosaSite& site);
Results lower_fully_connected(const TosaSite& site);
Results lower_avg_pool2d(const TosaSite& site);
Results lower_max_pool2d(const TosaSite& site);
Results lower_fft(const TosaSite& site);
Results lower_resize(const TosaSite& site);

// In ir/tosa/data_layout.cpp.
Results lower_reduce(const TosaSite& site, ReduceKind kind);
Results lower_argmax(const TosaSite& site);
Results lower_concat(const TosaSite& site);
Results lower_pad(const TosaSite& site);
Results lower_reshape(const TosaSite& site);
Results lower_reverse(const TosaSite& site);
Results lower_slice(const TosaSite& site);
Results lower_tile(const TosaSite& site);
Results lower_transpose(const TosaSite& site);
Results lower_gather(const TosaSite& site);
Results lower_scatter(const TosaSite& site);

// In ir/tosa/control.cpp.
namespace tosa {
Results lower_branch(const OperationSite& site);
Results lower_loop(const OperationSite& site);
Results lower_variable(const OperationSite& site);
Results lower_variable_read(const OperationSite& site);
Results lower_variable_write(const OperationSite& site);
}  // namespace tosa

}  // namespace tensorcheck
