#pragma once

// A drawn TOSA program as a plain value. Only its leaves have types of their own: the rest follow,
// so that any change to a program is checked by inferring them again.

#include <map>
#include <optional>
#include <vector>

#include "reference/tensor/tensor.h"

namespace tensorcheck::programs {

inline constexpr int oldest_release = 19;
inline constexpr int newest_release = 22;
/// A size of a slice or a reshape that is left to follow from the operand.
inline constexpr Int open_size = -1;

/// The parameters of all operators. Each is a list of integers, whichever way a release spells it.
enum class Key {
  axis,
  perms,
  new_shape,
  start,
  size,
  multiples,
  padding,
  kernel,
  stride,
  dilation,
  pad,
  scale,
  offset,
  border,
  bilinear,
  ignore_nan,
  round,
  shift,
  input_zp,
  other_zp,  ///< Of the weights, the second factor or the output.
  widen,     ///< f16 is summed in f32.
  multiplier,
  scale_shift,
  scale16,
  rounding,
  unsigned_input,
  unsigned_output,
  inverse,
  imaginary,
  trips,
  block_arguments,
  read_first,
};
constexpr const char* spellings(Key) {
  return "axis perms new_shape start size multiples padding kernel stride dilation pad scale "
         "offset "
         "border bilinear ignore_nan round shift input_zp other_zp widen multiplier scale_shift "
         "scale16 rounding unsigned_input unsigned_output inverse imaginary trips block_arguments "
         "read_first";
}

/// The entry with which a parameter does least. Nothing for those that depend on a shape.
std::optional<Int> neutral_entry(Key key);

using List = std::vector<Int>;

struct OperatorInfo;
struct Program;

/// An argument, a constant or an operation. Each gives one value, which later steps name by its
/// position.
struct Step {
  const OperatorInfo* op = nullptr;  ///< Null for a leaf.
  List operands;
  /// Of an operation it is inferred, but for an element type that the operator leaves free.
  TensorType type;
  std::map<Key, List> parameters;
  /// A constant's elements, repeated as often as needed; the limits of a clamp; a pad's value.
  std::vector<double> values;
  Int hidden = 0;   ///< Bit d is set if dimension d is declared as `?` by choice.
  Int dynamic = 0;  ///< Inferred: those, and the dimensions that depend on such a one.
  /// Each takes the first operand as its first step, and gives a value of the same type.
  std::vector<Program> regions;

  bool is_argument() const { return op == nullptr && values.empty(); }
  bool is_constant() const { return op == nullptr && !values.empty(); }
  /// The first entry of a parameter, or 0.
  Int number(Key key) const;
  bool operator==(const Step&) const;
};

struct Program {
  int release = newest_release;  ///< Of LLVM: it decides what is valid, and how it is spelled.
  std::vector<Step> steps;
  List results;

  bool operator==(const Program&) const = default;
};

/// Infers the type of an operation whose operands are in `program`, and fits the parameters that
/// depend on a shape. Throws ShapeError when it is not valid.
void infer(Step& step, const Program& program);
/// The same for every step. Returns whether the program is valid.
bool infer(Program& program);

/// Without the steps that no result needs. The first `kept` steps stay.
Program pruned(const Program& program, Int kept = 0);

/// One program that computes what all of these do. Those whose first argument has the type of the
/// very first share it.
Program side_by_side(const std::vector<Program>& sites);

std::optional<TensorType> first_argument(const Program& program);
/// Those in regions included.
Int operation_count(const Program& program);
/// How many steps and results use a value.
Int use_count(const Program& program, Int value);
/// Whether a value depends on no argument.
bool is_computable(const Program& program, Int value);

/// The element type as MLIR spells it: "i1", "i8", "ui8", "f32".
std::string element_name(DType type);
double lowest_value(DType type);
double highest_value(DType type);

}  // namespace tensorcheck::programs
