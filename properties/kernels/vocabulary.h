#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "optimized/problem.h"
#include "optimized/subject.h"
#include "reports/finding.h"

namespace tensorcheck {

/// The words in which the author of a kernel thinks of one problem. The default is those of stored
/// cases, which suit the library that they come from.
struct Vocabulary {
  /// `implementation` may be empty, for the first that takes the problem.
  static Vocabulary of(const Problem& problem, const BackendInfo& backend,
                       const std::string& implementation = "");

  bool plain = false;                          ///< It has none of a library's notation.
  std::map<std::string, std::string> tensors;  ///< By their stored names.
  std::vector<std::pair<std::string, Int>> sizes;

  std::string tensor(const std::string& stored) const;
  Mismatch translated(Mismatch mismatch) const;
  /// For a sentence of ours, whose words are not also the names of tensors.
  std::string translated(const std::string& sentence) const;
  /// Gives a `finding` on `problem` its title and sizes, and the `inputs` behind its mismatch.
  void complete(Finding& finding, const Problem& problem, const std::vector<Tensor>& inputs) const;
};

}  // namespace tensorcheck
