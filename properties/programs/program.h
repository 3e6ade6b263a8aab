#pragma once

// A drawn program as a plain value. Only its leaves have types of their own: the rest follow, so
// that any change to a program is checked by inferring them again.

#include <map>
#include <optional>
#include <vector>

#include "properties/programs/parameters.h"

namespace tensorcheck::programs {

inline constexpr int oldest_release = 19;
inline constexpr int newest_release = 22;

struct DrawnDialect;
struct OperatorInfo;
struct Pattern;
struct Program;

/// An argument, a constant, an operation, or a further result of one. Each gives one value, which
/// later steps name by its position.
struct Step {
  const OperatorInfo* op = nullptr;  ///< Null for all but an operation.
  List operands;
  /// Of an operation it is inferred, but for what the operator leaves free.
  Type type;
  std::map<Key, List> parameters;
  /// A constant's elements, repeated as often as needed; or numbers of an operation that have its
  /// element type, such as the limits of a clamp.
  Numbers values;
  Int hidden = 0;         ///< Bit d is set if dimension d is declared as `?` by choice.
  Int dynamic = 0;        ///< Inferred: those, and the dimensions that depend on such a one.
  bool unranked = false;  ///< It is declared as `tensor<*x...>`, and all its sizes are hidden.
  std::vector<Program> regions;
  std::vector<AffineMap> maps;
  /// Inferred: the results of an operation after its first. They have its dynamic dimensions.
  std::vector<Type> further;
  /// From 1 on, the step stands for that result of the operation that is its only operand.
  Int part = 0;

  bool is_leaf() const { return op == nullptr && part == 0; }
  bool is_argument() const { return is_leaf() && values.empty(); }
  bool is_constant() const { return is_leaf() && !values.empty(); }
  /// The first entry of a parameter, or else its neutral one.
  Int number(const Key& key) const;
  bool operator==(const Step&) const;
};

struct Program {
  const DrawnDialect* dialect = nullptr;
  int release = newest_release;  ///< Of LLVM: it decides what is valid, and how it is spelled.
  std::vector<Step> steps;
  List results;
  /// The arguments of a region are its first steps. Shrinking keeps them, and the number of
  /// results.
  bool is_region = false;
  const Pattern* pattern = nullptr;  ///< That it was drawn from, if its dialect has any.

  bool operator==(const Program&) const = default;
};

/// Infers the type of an operation whose operands are in `program`, and fits the parameters that
/// depend on a shape. Throws ShapeError when it is not valid.
void infer(Step& step, const Program& program);
/// The same for every step. Returns whether the program is valid.
bool infer(Program& program);
/// For the type rule of an operator: gives the arguments of one of its regions these types, and
/// returns those of the results. Throws ShapeError.
std::vector<Type> infer_region(Program& region, const std::vector<Type>& arguments);

/// Without the steps that no result needs.
Program pruned(const Program& program);

/// One program that computes what all of these do. Those whose first argument has the type of the
/// very first share it.
Program side_by_side(const std::vector<Program>& sites);

std::optional<Type> first_argument(const Program& program);
/// Those in regions included.
Int operation_count(const Program& program);
/// How many steps and results use a value.
Int use_count(const Program& program, Int value);
/// Whether a value depends on constants alone.
bool is_computable(const Program& program, Int value);

/// The type as it is declared, with what is dynamic in it.
std::string type_text(const Step& step);

}  // namespace tensorcheck::programs
