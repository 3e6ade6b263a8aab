#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "optimized/scope.h"

namespace tensorcheck {

/// The problems that a kernel takes which is stated as a formula.
struct FormulaScope {
  /// Throws InputError with the column of a mistake in `where`.
  static FormulaScope of(Formula formula, std::string where);

  Formula formula;
  std::string where;
  Constraints constraints;  ///< Those of `where`, and what the inputs imply.
  /// The operator that `--op` and reports know it as, if there is one.
  std::optional<Family> family;
  std::string function;              ///< Of that family, if `--op` is to select it by that too.
  std::string implementation;        ///< Where just one takes it, so that `--impl` draws no other.
  std::vector<Arrangement> layouts;  ///< Beyond row-major ones.
  std::vector<Feature> features;     ///< Only `in_place` and `threads` say anything.
  Contract contract;                 ///< Where it promises less than its subject.

  bool has(Feature feature) const { return std::ranges::count(features, feature) > 0; }
  bool has(Arrangement layout) const { return std::ranges::count(layouts, layout) > 0; }
  /// As `Problem::name` of its problems.
  std::string name() const;
  /// That of its first input, which `--dtype` selects it by.
  DType dtype() const;
  /// At these sizes, with dense buffers.
  FormulaCall at(NamedSizes sizes) const;

  /// Throws InputError with the column of a mistake that shows at some sizes, or of a constraint
  /// that none satisfy.
  void check() const;
  /// What puts `call` outside it, or "".
  std::string objection(const FormulaCall& call) const;
};

/// Those that `--op` and `--dtype` select.
std::vector<FormulaScope> formulas_within(std::vector<FormulaScope> scopes,
                                          const std::vector<std::string>& ops,
                                          const std::vector<DType>& dtypes);

}  // namespace tensorcheck
