#pragma once

// Which finding a failure belongs to. Campaigns and merging both decide it here.

#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "reports/finding.h"

namespace tensorcheck {

/// A failure belongs to a finding of its `kind` whose `needs` are all among its `traits`.
struct Cause {
  std::string kind;
  std::vector<std::string> traits;  ///< Sorted, as is the next.
  std::vector<std::string> needs;
  /// Shrinking may end at different depths. So, unless this is empty, a shrunk failure also belongs
  /// to a finding of the same kind and kin that needs all of its traits.
  std::string kin;
};

using CauseRule = Cause (*)(const Finding&);

/// What `rule` says, but never across known faults or the changes of a `diff`. All failures that
/// one known fault excuses are alike.
Cause cause_of(const Finding& failure, CauseRule rule);

/// The same verdict, operators and implementation.
Cause cause_by_operators(const Finding& failure);
/// The same verdict and the features of the shrunk program, among which are its operators.
Cause cause_by_features(const Finding& failure);
/// For any finding about a program. Each function of a given one is a finding of its own.
Cause program_cause(const Finding& failure);

/// The causes of findings, which it knows by their positions. A look-up does not visit them all.
class CauseIndex {
 public:
  /// A finding may have several. `run` tells where it comes from.
  void add(const Cause& cause, Int finding, Int run = 0);
  /// The first finding that `failure` belongs to, among those of other runs than `apart_from`.
  std::optional<Int> find(const Cause& failure, std::optional<Int> apart_from = {}) const;

 private:
  /// The causes form a tree. From the root, a kind leads to a node, and each need to the next.
  struct Node {
    std::map<std::string, std::size_t> children;
    std::map<Int, Int> first_by_run;  ///< Of the findings that need just what has led here.
    std::vector<std::string> needs;   ///< That, if they have kin.
  };

  std::size_t child(std::size_t node, const std::string& word);
  /// Adds `node` and those below it to which some of `traits` lead.
  void collect_met(std::size_t node, std::span<const std::string> traits,
                   std::vector<std::size_t>& met) const;
  std::vector<std::size_t> kindred(const Cause& failure) const;
  std::optional<Int> first_of(const std::vector<std::size_t>& nodes,
                              std::optional<Int> apart_from) const;

  std::vector<Node> nodes_{Node()};
  /// By kind and kin, and by each of their needs.
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> kin_;
};

}  // namespace tensorcheck
