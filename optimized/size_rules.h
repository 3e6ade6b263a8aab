#pragma once

// `where` and `inputs` beside an operator.

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "optimized/size_pattern.h"
#include "reference/formula/inputs.h"

namespace tensorcheck {

/// What a scope demands of the sizes of primitives that have one operator and one rank.
class SizeRules {
 public:
  /// `primitive` must be within the scope's lists. Throws InputError with the column of a mistake.
  SizeRules(const Scope& scope, Primitive primitive, Int dimensions);
  /// For a valid `primitive`.
  SizeRules(const Scope& scope, const Primitive& primitive);
  SizeRules(const SizeRules&) = delete;
  SizeRules& operator=(const SizeRules&) = delete;

  /// Throws InputError with the column of what no sizes satisfy.
  void require_satisfiable() const { constraints_.require_satisfiable(); }

  /// The sizes that the primitive has, each free to change.
  std::vector<Wish> sizes() const;
  bool hold() const;
  /// Those that `where` may use.
  std::vector<std::string> declared_names() const;
  /// Their values, where the rules `hold`.
  NamedSizes declared_sizes() const;
  /// `sizes` as a report shows them: each after its declared name, or else the pattern's.
  std::vector<std::pair<std::string, Wish>> shown_sizes() const;
  /// The primitive with the sizes nearest to `wishes`, unless there are none or it is then invalid.
  std::optional<Primitive> nearest(const std::vector<Wish>& wishes) const;

 private:
  using Expression = notation::Expression;

  void bind_usual_names();
  void bind_names_of_inputs();
  Expression in_own_sizes(const Expression& declared) const;
  NamedSizes as_declared(const NamedSizes& solved) const;
  std::optional<NamedSizes> solve(std::vector<Wish> wishes) const;
  std::vector<Wish> fixed_sizes() const;
  std::vector<Expression> conditions() const;
  void add_equations(Int operand, std::vector<Expression>& conditions) const;
  Shape shape_of(Int operand, const NamedSizes& before, const NamedSizes& sizes) const;

  const Scope& scope_;
  Primitive primitive_;
  Int dimensions_;
  SizePattern pattern_;
  DeclaredInputs inputs_;
  std::vector<std::string> own_names_;  ///< Of the pattern's sizes.
  /// The declared names that stand for an expression in those.
  std::map<std::string, std::string> meanings_;
  Constraints constraints_;
};

/// For a valid `primitive` within the scope's lists.
bool sizes_hold(const Scope& scope, const Primitive& primitive);

}  // namespace tensorcheck
