#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "properties/programs/program.h"

namespace tensorcheck::programs {

/// The features of one operation, to which its operator's `describe` may add.
class Description {
 public:
  const Program& program;
  const Step& step;
  std::vector<std::string>& features;

  const Step& operand(Int k) const { return program.steps[step.operands[k]]; }
  /// Adds "operator:word".
  void add_if(bool holds, std::string_view word, std::string_view suffix = {});
  /// Adds such as "operator:with-zero", if it is a number that rewrites single out.
  void add_landmark(std::string_view prefix, Number value, const Type& type);
  /// Adds "misses-precondition".
  void misses_if(bool holds, std::string_view precondition);
};

bool is_near_miss(std::string_view feature);

/// What a program has, such as "mul", "mul:float" and "mul:of-zero", sorted. Failures are grouped
/// in these terms, and known faults are written in them.
std::vector<std::string> features_of(const Program& program);

/// The same, and those that it has once its constant operands have been computed.
std::vector<std::string> folded_features_of(const Program& program);

/// The operators among these features, as the dialect spells them.
std::vector<std::string> operators_in(const std::vector<std::string>& features);

/// The constant that `value` equals, if it is an operation that depends on no argument, or plainly
/// ignores them.
std::optional<Step> as_constant(const Program& program, Int value);

}  // namespace tensorcheck::programs
