#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "properties/engine/known_faults.h"
#include "properties/kernels/checker.h"

namespace tensorcheck {

/// A case with one of its failures.
struct Witness {
  KernelCase test;
  Failure failure;
  Int reruns = 0;
  Int reproduced = 0;
  const KnownFault* fault = nullptr;  ///< The one that it has been shown to be.

  bool steady() const { return reproduced == reruns; }
};

/// Decides by experiment whether a failure is a known fault. It is, if it resembles the fault, the
/// fault's saved case still fails, and the same implementation passes a control: this very case
/// without the fault's trigger. One thread at a time may use it.
class KernelEvidence {
 public:
  KernelEvidence(const std::vector<std::filesystem::path>& sources, const BackendInfo& backend);

  const KnownFaults& known() const { return known_; }

  /// `witness` with its fault, if it has one. If a control fails as well, then that takes its
  /// place, since it shows the failure apart from the fault that it resembled.
  Witness attributed(const Witness& witness, Checker& checker);

  /// The saved case of a fault, run once for all.
  struct Replay {
    bool possible = false;
    std::optional<Witness> witness;  ///< If it still shows the fault.

    bool stale() const { return possible && !witness; }
  };
  const Replay& replay(const KnownFault& fault, Checker& checker);

 private:
  using Faults = std::vector<const KnownFault*>;

  /// No control may be covered by a fault that is `taken_out` already.
  Witness attributed(const Witness& witness, const Faults& taken_out, Checker& checker);
  /// `witness` with `fault` or with none, or a control that has failed.
  Witness tested(const Witness& witness, const KnownFault& fault, const Faults& taken_out,
                 Checker& checker);
  /// What the saved case of a fault needs in order to fail.
  std::vector<std::string> learnt_trigger(const KnownFault& fault, Checker& checker);

  KnownFaults known_;
  std::map<const KnownFault*, Replay> replays_;
  std::map<const KnownFault*, std::vector<std::string>> learnt_triggers_;
};

/// The known fault that would excuse `smallest`, the shrunk case of a finding.
FaultDraft draft_for(const Witness& smallest, Checker& checker);
/// Makes `draft` excuse a further failure of its finding.
void widen(FaultDraft& draft, const Witness& witness, Checker& checker);

}  // namespace tensorcheck
