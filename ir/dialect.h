#pragma once

// All that tensorcheck knows of a dialect is one record, which its directory fills in and
// ir/dialects.cpp lists. No MLIR header is needed.

#include <functional>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/lowering.h"

namespace mlir {
class DialectRegistry;
class OpAsmParser;
class OpAsmPrinter;
struct OperationState;
}  // namespace mlir

namespace tensorcheck {

/// The custom syntax of a dialect whose operations, types and attributes MLIR takes on trust.
struct OpenSyntax {
  /// Reads what follows an operation's name. Returns whether it could.
  bool (*parse)(mlir::OpAsmParser&, mlir::OperationState&) = nullptr;
  /// Whether `print` can write the operation. The others come out in generic form.
  bool (*has_custom_form)(mlir::Operation*) = nullptr;
  void (*print)(mlir::Operation*, mlir::OpAsmPrinter&) = nullptr;
  /// Gives equal operations equal storage, however they were written.
  void (*normalize)(mlir::Operation*) = nullptr;
  /// Rewrites a copy of a module for printing in generic form.
  void (*prepare_generic)(mlir::Operation* root) = nullptr;
};

enum class OperatorRole {
  elementwise,  ///< Each element of its result rests on the operands' elements at its own index.
  computation,  ///< Any other that stands for neutral operators.
  constant,     ///< Its attribute `value` or `values` holds its result.
  type_cast,    ///< Its result is its operand.
  call,         ///< Of the function that its attribute `callee` names.
  terminator,   ///< Its operands are the results of its region.
  control,      ///< It runs its regions. Its lowering gives its errors a place itself.
  variable,     ///< A declaration, which holds for the whole function or module.
  other,
};

enum class SideEffects {
  none,
  /// It makes or reads buffers. Unused, it may go; but two equal ones may give different results.
  reads,
  any,
};

struct DialectOperator {
  std::string name;  ///< With its prefix: "tosa.add".
  OperatorRole role = OperatorRole::computation;
  SideEffects effects = SideEffects::none;

  bool computes() const {
    return role == OperatorRole::elementwise || role == OperatorRole::computation;
  }
};

/// When a result must have the type that it is declared with.
enum class ResultTypes { checked, checked_in_runs, ignored };

/// Gives the results of a graph without arguments.
using GraphRunner = std::function<std::vector<Tensor>(const Graph&)>;

/// A function that is null is not needed.
struct Dialect {
  std::string_view name;   ///< As `--dialect` spells it.
  std::string_view title;  ///< For a person.
  /// What `Graph::extensions` go beyond. Empty if its lowering notes none.
  std::string_view specification;

  /// What the names of its operators and types begin with.
  std::vector<std::string_view> prefixes;
  OpenSyntax syntax;
  /// In place of that, adds MLIR's own dialects, whose verifiers then check each operation.
  void (*upstream)(mlir::DialectRegistry&) = nullptr;
  /// How a graph holds one of its own types, such as "tosa.shape<2>". Nothing if it cannot.
  std::optional<DeclaredType> (*own_type)(const std::string& text) = nullptr;

  /// New constants are spelled like the first one here.
  std::vector<DialectOperator> operators;
  /// Appends the nodes of any operation but a call, a cast, a terminator and a well-formed
  /// constant. Throws InputError, or Unsupported for what may be valid.
  Results (*lower)(const OperationSite&) = nullptr;
  /// Checks what needs no shapes, and throws likewise.
  void (*check)(mlir::Operation*) = nullptr;
  ResultTypes result_types = ResultTypes::checked;

  /// The length of the dot products of which the second operand, of this shape, is the weights.
  /// 0 for an operator that has none.
  Int (*fan_in)(mlir::Operation*, const Shape& weights) = nullptr;
  /// The operators that weights may pass through on their way there.
  std::vector<std::string_view> rearrangements;

  /// The defaults are those of a kernel library, for a dialect that states no accuracy.
  Numerics numerics;
  /// Its tests expect the terms of a sum in ascending order, with each step rounded.
  bool sums_stepwise = false;
  /// An f32 product may cut its operands short, unless the program asks for all their bits.
  bool leaves_precision_open = false;

  /// In place of the usual output of `run`, writes what the dialect's own runner does.
  void (*run_module)(const Module&, const GraphRunner&, std::ostream&) = nullptr;
};

/// A function has the numerics of the last of these that it computes with, or else that its
/// constants are of, or else of the first.
/// Those of upstream count only where they are alone.
std::span<const Dialect> dialects();

/// By the name of an operator or a type, by a prefix, or by `Graph::dialect`. Null if none has it.
const Dialect* find_dialect(std::string_view name);
/// Null for an operator that no dialect lists.
const DialectOperator* find_operator(std::string_view name);
bool has_role(mlir::Operation* op, OperatorRole role);

}  // namespace tensorcheck
