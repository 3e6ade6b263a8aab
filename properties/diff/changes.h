#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "properties/diff/isolation.h"
#include "properties/diff/reruns.h"
#include "properties/diff/sides.h"
#include "properties/kernels/triage.h"

namespace tensorcheck::diff {

using Checkers = Pair<Checker>;

/// One way of running a case, on both sides.
struct PairedTrial {
  KernelCase test;
  Pair<Outcome> outcomes;
  /// Where both sides fail: the implementations of the head that do so much worse.
  std::set<std::string> much_worse;
};

/// Sorts the failures of kernel cases into regressed, fixed and both. It groups them as `Triage`
/// does, but never across those three, and shrinks one of each group within its class.
class ChangeTriage {
 public:
  /// Fills in what `result` says about the head. All arguments must outlive this.
  ChangeTriage(const CampaignOptions& options, const Pair<Launch>& launches,
               const Pair<BackendInfo>& backends, Result& result);

  /// Takes in one case, which was run in these ways. Returns whether it has regressed or is fixed.
  bool record(const std::vector<PairedTrial>& trials, Checkers& checkers);
  /// Notes the failures that could not be put down to one side.
  void finish();

 private:
  /// A position among the findings.
  using Group = Int;

  /// The failures of one side with one operator, verdict and kind of implementation.
  struct Tally {
    Int failures = 0;
    Int unconfirmed = 0;
    std::optional<Witness> first_unconfirmed;
    std::optional<Group> group;
  };

  struct Reruns {
    Evidence evidence = Evidence::too_rare;
    Status other_status = Status::passed;
    std::optional<Failure> other_failure;
  };

  Witness with_known_fault(Party party, Witness witness, Checkers& checkers);
  Reruns rerun(Party party, const Witness& witness, Int needed, Checkers& checkers) const;
  /// Runs `test` on both sides: how each is much worse than the other, in a failure like `facts`.
  Pair<std::optional<std::string>> weigh(const Finding& facts, const KernelCase& test,
                                         Checkers& checkers) const;
  std::optional<Group> group_of(Change change, Party party, const Witness& witness) const;
  Seconds shrink_limit(Change change) const;
  Group report(Change change, Party party, const Witness& smallest, const Witness& first,
               Checkers& checkers);

  /// For a failure that `party` alone has shown, where the other side had `other_status`.
  std::optional<Group> place_change(Party party, const Witness& witness, Status other_status,
                                    Checkers& checkers);
  std::optional<Group> place_unconfirmed(Party party, const Witness& witness, Checkers& checkers);
  /// For a failure of the head that is much worse than the base's. Nothing if that was chance.
  std::optional<Group> place_worse(const Witness& witness, Checkers& checkers);
  /// For a failure of the head, beside that of the base.
  Group place_shared(const Witness& failed, const Failure& of_base, Checkers& checkers);

  const CampaignOptions& options_;
  Result& result_;
  Pair<Triage> triages_;
  Pair<std::map<std::string, Tally>> tallies_;
  Seconds time_on_failures_{0};
};

}  // namespace tensorcheck::diff
