#pragma once

#include <string_view>
#include <vector>

#include "folding/optimize.h"

namespace tensorcheck {
class Site;
}

namespace tensorcheck::mutants {

/// A rewrite of TOSA, in a sound form and with one mistake.
struct Fold {
  std::string_view name;
  /// The `--op` names that its author would test. It starts from the last one.
  std::string_view operators;
  std::string_view mistake;
  /// Returns whether it fired.
  bool (*apply)(Site& site, bool faulty);
  bool starts_from_each = false;  ///< Of its operators, rather than from the last one.
};

std::vector<Fold> algebraic_folds();
std::vector<Fold> layout_folds();
std::vector<Fold> constant_folds();
std::vector<Fold> refinement_folds();

inline std::vector<Fold> all_folds() {
  std::vector<Fold> all;
  for (const auto& folds :
       {algebraic_folds(), layout_folds(), constant_folds(), refinement_folds()})
    all.insert(all.end(), folds.begin(), folds.end());
  return all;
}

/// A pass of another dialect that overlooks one of its preconditions.
struct Oversight {
  std::string_view dialect;
  PassKind pass;
  std::string_view precondition;
  std::string_view operators;  ///< That it starts from, with '|' between them.
  /// Makes the mistake. The sound pass runs afterwards.
  void (*apply)(Site& site);
};

std::vector<Oversight> all_oversights();

}  // namespace tensorcheck::mutants
