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

/// Sorts the failures of kernel cases into regressed, fixed and both. It shrinks one of each
/// group within its class.
class ChangeTriage {
 public:
  /// All arguments must outlive this.
  ChangeTriage(const Pair<Launch>& launches, const Pair<BackendInfo>& backends, Ledger& ledger);

  /// Takes in one case, which was run in these ways. Returns whether it has regressed or is fixed.
  bool record(const std::vector<PairedTrial>& trials, Checkers& checkers);
  /// Notes the failures that could not be put down to one side.
  void finish();

  /// The failures of one side with one operator, verdict and kind of implementation.
  struct Tally {
    Int failures = 0;
    Int unconfirmed = 0;
    std::string first_unconfirmed;  ///< That case, in its stored form.
    Int group = -1;                 ///< The finding that they all belong to, if there is one.
  };
  /// What it has learnt beyond the findings.
  struct Memory {
    Pair<std::map<std::string, Tally>> tallies;
    double seconds_on_failures = 0;
  };
  const Memory& memory() const { return memory_; }
  /// Throws InputError if it does not fit the findings.
  void recall(Memory memory);

 private:
  /// A position among the findings.
  using Group = Int;

  struct Reruns {
    Evidence evidence = Evidence::too_rare;
    Status other_status = Status::passed;
    std::optional<Failure> other_failure;
  };

  Witness with_known_fault(Side side, Witness witness, Checkers& checkers);
  Reruns rerun(Side side, const Witness& witness, Int needed, Checkers& checkers) const;
  /// Runs `test` on both sides: how each is much worse than the other, in a failure like `facts`.
  Pair<std::optional<std::string>> weigh(const Finding& facts, const KernelCase& test,
                                         Checkers& checkers) const;
  std::optional<Group> group_of(Change change, Side side, const Witness& witness) const;
  Seconds shrink_limit(Change change) const;
  Group report(Change change, Side side, const Witness& smallest, const Witness& first,
               Checkers& checkers);

  /// For a failure that `side` alone has shown, where the other side had `other_status`.
  std::optional<Group> place_change(Side side, const Witness& witness, Status other_status,
                                    Checkers& checkers);
  std::optional<Group> place_unconfirmed(Side side, const Witness& witness, Checkers& checkers);
  /// For a failure of the head that is much worse than the base's. Nothing if that was chance.
  std::optional<Group> place_worse(const Witness& witness, Checkers& checkers);
  /// For a failure of the head, beside that of the base.
  Group place_shared(const Witness& failed, const Failure& of_base, Checkers& checkers);

  const CampaignOptions& options_;
  Ledger& ledger_;
  Pair<Triage> triages_;
  Memory memory_;
};

template <class Io>
void fields(Io& io, ChangeTriage::Tally& tally) {
  io("failures", tally.failures);
  io("unconfirmed", tally.unconfirmed);
  io("first_unconfirmed", tally.first_unconfirmed);
  io("finding", tally.group);
}

template <class Io>
void fields(Io& io, ChangeTriage::Memory& memory) {
  io("tallies", memory.tallies);
  io("seconds", memory.seconds_on_failures);
}

}  // namespace tensorcheck::diff
