#pragma once

// What the fuzzer knows of an operator: how to draw it, its type rule, and its spelling in each
// release. The rules are written apart from the importer's, so each checks the other.

#include <functional>
#include <string_view>
#include <vector>

#include "properties/programs/program.h"

namespace tensorcheck::programs {

class Builder;
class Description;
class Statement;

inline constexpr Types floats{DType::f32, DType::f16, DType::bf16};
inline constexpr Types booleans{DType::boolean};
inline constexpr Types narrow_integers{DType::s8, DType::s16};
inline constexpr Types int32{DType::s32};
inline constexpr Types integers = narrow_integers | int32;
inline constexpr Types unsigned_integers{DType::u8, DType::u16, DType::u32};
inline constexpr Types wide_types{DType::s64, DType::f64};

struct Operands {
  const std::vector<Type>& types;
  int release;
  Int dynamic;             ///< The dynamic dimensions of the first.
  const Program& program;  ///< For a rule that looks at where an operand comes from.

  const Type& operator[](std::size_t i) const { return types[i]; }
};

/// Takes a change to a copy of the program that is being shrunk. It is pruned and inferred
/// afterwards, and dropped unless it is valid.
using Offer = std::function<void(const std::function<void(Program&)>&)>;

struct OperatorInfo {
  /// With its dialect, as in "arith.addi". Only TOSA's go without, as known faults name them.
  std::string_view name;
  Int weight = 1;  ///< How often it is drawn. Those that rewrites match weigh more.
  /// The element types of the first operand: in the specification, and those that only MLIR
  /// accepts. An odd width and `index` count as their `Type::dtype`.
  Types standard;
  Types extended;
  Int least_rank = 0;
  Int most_rank = 6;
  /// Adds the other operands, the parameters and the regions to a step that has its first operand.
  /// It may reorder or replace the operands, and throw ShapeError to give up. May be null.
  void (*draw)(Builder&, Step&) = nullptr;
  /// The type of the first result; it sets `Step::further` for any others. It may fit parameters to
  /// the operands, and calls `infer_region` for each region. Shrinking changes operands and types
  /// blindly, so it must throw ShapeError for all that MLIR would refuse.
  Type (*infer)(Step&, const Operands&) = nullptr;
  /// Adds attributes to the operation's text, or writes that itself. May be null.
  void (*spell)(Statement&) = nullptr;
  /// Large integers make its result unpredictable, so its constants are mostly modest.
  bool overflows = false;
  bool elementwise = false;  ///< It may stand for the '*' of a motif.
  bool needs_static_types = false;
  int last_release = newest_release;
  int first_release = oldest_release;
  Containers containers{Container::tensor, Container::vector, Container::scalar};
  /// What follows it in a motif need not take the type that the motif starts from.
  bool changes_element_type = false;
  bool variadic = false;  ///< Shrinking may drop any one operand.
  /// The arguments of its regions stand for its first operands, so one may take its place.
  bool inlines = false;
  /// The dynamic dimensions of the result, from `Step::dynamic` of the operands. Without it they
  /// are those that change as the same dynamic dimension grows in all operands.
  Int (*dynamic)(const Step&, const Program&) = nullptr;
  /// Offers simpler forms of the operation `value` that the shrinker cannot know of. May be null.
  void (*simplify)(const Program&, Int value, const Offer&) = nullptr;
  /// Adds features beyond those that every operation gets. May be null.
  void (*describe)(Description&) = nullptr;

  bool is_in(int release) const { return first_release <= release && release <= last_release; }
  bool takes(DType type, bool beyond_specification) const {
    return standard.has(type) || (beyond_specification && extended.has(type));
  }
  bool takes(const Type& type, bool beyond_specification) const {
    return takes(type.dtype, beyond_specification) && containers.has(type.container) &&
           rank(type.shape) >= least_rank && rank(type.shape) <= most_rank;
  }
};

using Operators = std::vector<const OperatorInfo*>;

/// The type rule of an operator whose result has its first operand's type.
inline Type same_type(Step& /*step*/, const Operands& operands) { return operands[0]; }

}  // namespace tensorcheck::programs
