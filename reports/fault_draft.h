#pragma once

#include <string>
#include <vector>

namespace tensorcheck {

/// The narrowest known fault that covers every failure of a finding, which `accept` writes down.
/// Its members are those of `KnownFault`, and so are patterns.
struct FaultDraft {
  std::string subject;
  std::string versions;
  std::string implementation;
  std::vector<std::string> ops;
  std::vector<std::string> features;
  std::vector<std::string> trigger;
  std::vector<std::string> symptoms;  ///< One for each kind, in the same order in all drafts.
  std::string outcome;

  /// Makes it cover the failures of `other` too, which have the same subject and verdict.
  void widen(const FaultDraft& other);
};

}  // namespace tensorcheck
