#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/module.h"
#include "reference/graph/graph.h"

namespace tensorcheck {

inline constexpr Int dynamic_size = -1;

/// Whether `name`, such as "scf.for", is in one of MLIR's own dialects that has no record, or in
/// one that goes with those read here. Such an operator may be valid, though nothing here runs it.
bool is_upstream_operator(std::string_view name);

/// A type as a program declares it.
struct DeclaredType {
  DType dtype = DType::f32;
  std::optional<Shape> shape;  ///< Nothing when even the rank is open.
  int narrow_bits = 0;         ///< Of an integer that has fewer than `dtype`.

  bool is_static() const;
  bool admits(const TensorType& type) const;
};

/// "2x?xf32".
std::string to_string(const DeclaredType& type);

struct Signature {
  std::vector<DeclaredType> arguments;
  std::vector<DeclaredType> results;
  /// The positions of the scalar arguments that shapes, offsets or trip counts rest on.
  std::vector<Int> sizes;

  /// Whether there is but one graph for the function.
  bool is_static() const;
};

/// The values of `Signature::sizes`, by position.
using SizeArguments = std::map<Int, Int>;

struct Calls;

/// A function with a body. Its module must outlive it.
class Function {
 public:
  using Variables = std::shared_ptr<const std::vector<mlir::Operation*>>;
  Function(mlir::Operation* op, Variables variables) : op_(op), variables_(std::move(variables)) {}

  std::string name() const;
  /// "file:line:column".
  std::string place() const;
  bool is_private() const;
  /// Why its body did not parse, if it is unread. `signature` and `import` then throw Unsupported.
  std::optional<std::string> unread() const;
  /// For a person: large constants are left out.
  std::string text() const;
  /// For the parser, under another name.
  std::string whole_text_as(const std::string& name) const;
  /// Its operators in order, as the dialect spells them; constants and terminators left out.
  std::vector<std::string> operators() const;

  /// Throws Unsupported for a type that tensorcheck cannot hold.
  Signature signature() const;
  /// The static sizes within it, which a dynamic one may have to match.
  std::vector<Int> stated_sizes() const;
  /// Whether MLIR's own verifiers have checked all of it. Shapes that do not fit then make its
  /// behaviour undefined, and not its text invalid.
  bool is_upstream() const;
  /// The function for arguments of these shapes. Throws, with the place, ShapeError for shapes or
  /// types that do not fit, LimitError, another InputError for any other flaw, and Unsupported.
  Graph import(const std::vector<Shape>& arguments, const SizeArguments& sizes = {}) const;
  /// For the shapes and sizes of another graph.
  Graph import_like(const Graph& other) const {
    return import(other.argument_shapes(), other.sizes);
  }

 private:
  friend class DataflowHasher;
  friend std::vector<Function> functions_of(const Module& module);
  friend class FunctionExtractor;
  friend void return_unused_values(const Function& before, const Function& after);
  friend std::vector<Calls> calls_among(const std::vector<Function>& functions);
  friend void keep_only(Module& module, const Function& kept);

  mlir::Operation* op_;
  Variables variables_;  ///< Those declared in its module, outside any function.
  bool has_caller_ = false;
};

/// In order, those of nested modules included.
std::vector<Function> functions_of(const Module& module);

/// How one of a module's functions uses the others.
struct Calls {
  std::vector<std::size_t> callees;  ///< Positions among the functions.
  /// With its calls inlined, it has more operations than all the functions as they are written.
  bool multiplies = false;
};
std::vector<Calls> calls_among(const std::vector<Function>& functions);

/// Removes every function with a body but `kept` and those that it may call.
void keep_only(Module& module, const Function& kept);

/// A function without results or effects, as tests of shape inference are, is made to return the
/// values that nothing uses. So is its rewritten form. Both stay as they are unless those values
/// can be paired, which they cannot once an optimizer has dropped some as dead.
void return_unused_values(const Function& before, const Function& after);

/// Checks each operation by itself, as far as its static types and constant operands allow.
/// Throws InputError with the place. An operation that is
/// merely unsupported or too large passes.
void check_program(const Module& module, bool allow_unregistered);

/// "beyond TOSA 1.0: ...", for a graph that has `Graph::extensions`.
std::string extensions_text(const Graph& graph);

/// What a model without its weights has: a floating-point constant that repeats one number, not
/// zero, or a constant whose elements are elided.
struct Placeholder {
  TensorType type;
  double value = 1;
  Int fan_in = 0;  ///< The length of the dot products that it is the weights of, or 0.
};

/// Gives each placeholder, but for one number alone, the elements that `draw` returns.
void replace_placeholders(Module& module, const std::function<Tensor(const Placeholder&)>& draw);

}  // namespace tensorcheck
