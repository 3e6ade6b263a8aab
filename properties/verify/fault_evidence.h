#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "properties/engine/known_faults.h"
#include "properties/verify/compare.h"
#include "properties/verify/optimizer.h"

namespace tensorcheck {

/// Of one function of a program, with all that it calls. It is "none" if the text lacks that
/// function, or does not parse.
std::string function_digest(const std::string& program, const std::string& function);

/// A function that has failed, with the programs that hold it before and after the rewrite.
struct FailedFunction {
  std::string name;
  std::string before;
  std::string after;
};

/// Decides by experiment whether the failure of a function, of any dialect, is a known fault. It is
/// if it resembles the fault, and
/// - either it is the fault's saved case, rewritten in the same way,
/// - or that case still fails, and the function passes once the fault's operators are cut out.
///
/// One thread at a time may use it.
class FunctionEvidence {
 public:
  using Compare = std::function<FunctionOutcome(const Function& before, const Function* after)>;

  /// Without an `optimizer`, which must outlive this, no experiment can be made.
  FunctionEvidence(const std::vector<std::filesystem::path>& sources, std::string subject,
                   const Optimizer* optimizer);

  /// Whether `finding` resembles any fault.
  bool suspects(const Finding& finding) const { return !known_.suspects(finding).empty(); }
  /// The id of its fault, or "". `compare` is what it has failed.
  std::string fault_behind(const FailedFunction& failed, const Finding& finding,
                           const Compare& compare);

  /// For the failures that have the operators of this one.
  FaultDraft draft_for(const FailedFunction& failed, const Finding& finding) const;
  /// Sets the known fault of a given function's finding, or else a draft for this function alone.
  void attribute_given(const FailedFunction& failed, Finding& finding, const Compare& compare);

 private:
  /// A function that has gone through the optimizer.
  struct Rewrite {
    FunctionOutcome outcome;
    std::string after;
    std::vector<std::string> lost;    ///< The operators of which it has fewer afterwards.
    std::vector<std::string> gained;  ///< Those of which it has more.
  };

  Rewrite rewrite(const std::string& program, const std::string& function,
                  const Compare& compare) const;
  /// The saved case of a fault, if it still shows that.
  const std::optional<Rewrite>& replay(const KnownFault& fault, const Compare& compare);

  std::string subject_;
  const Optimizer* optimizer_;
  KnownFaults known_;
  std::map<const KnownFault*, std::optional<Rewrite>> replays_;
};

}  // namespace tensorcheck
