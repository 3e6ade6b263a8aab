#pragma once

#include <map>
#include <string>
#include <vector>

#include "optimized/scope.h"

namespace tensorcheck {

/// The shapes of a primitive's operands, in named sizes. Expressions are those of `where`.
struct SizePattern {
  struct Operand {
    std::vector<std::string> axes;  ///< An expression for each. An operand may lack the first ones.
    bool broadcasts = false;
  };

  /// What `where` may name, whatever the rank. One that is neither a size here nor an alias is 1.
  std::string names;
  std::vector<Operand> operands;
  /// Sizes that the operator itself holds. They point into the primitive.
  std::map<std::string, Int*> parameters;
  std::map<std::string, std::string> aliases;
  std::vector<std::string> conditions;  ///< Those of the operator and of the scope's features.
};

/// It rests on the operator, on the number of operands and on `dimensions`, the rank as a scope
/// lists it, but on no shape.
SizePattern size_pattern(const Scope& scope, Primitive& primitive, Int dimensions);

}  // namespace tensorcheck
