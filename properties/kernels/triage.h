#pragma once

#include <map>
#include <string>
#include <vector>

#include "properties/campaign/known_faults.h"
#include "properties/kernels/checker.h"

namespace tensorcheck {

struct Trial {
  KernelCase test;
  Outcome outcome;
};

/// Turns outcomes into a result: it counts them, groups failures by cause, and shrinks, reruns and
/// saves one case for each group.
///
/// A failure joins the group of the known fault that covers it, or else the first one for which
/// `has_same_cause` holds.
class Triage {
 public:
  /// Fills in what `result` says about the backend. All arguments must outlive this.
  Triage(const CampaignOptions& options, const Launch& launch, const BackendInfo& backend,
         Result& result);

  /// Runs the saved case of each known fault of these families, and flags those that now pass.
  /// Unless the run is strict, the others then stand for their faults, which spares the shrinking.
  void replay_known_faults(const std::vector<Family>& families,
                           const std::optional<std::string>& isa, Checker& checker);

  /// Counts one case, which was run in these ways. It has failed if any of them has, and else has
  /// passed if any has.
  void record(const std::vector<Trial>& trials, Checker& checker);

 private:
  /// A case with one of its failures.
  struct Witness {
    KernelCase test;
    Failure failure;
    Int reruns = 0;
    Int reproduced = 0;

    bool steady() const { return reproduced == reruns; }
  };

  /// With the known fault that covers it, if one does.
  Finding facts_of(const KernelCase& test, const Failure& failure) const;
  Finding* group_of(const Finding& facts);
  /// The failure in `outcome` that has the same verdict, kind of implementation and known fault.
  const Failure* like(const Finding& facts, const KernelCase& test, const Outcome& outcome) const;
  Witness rerun(const Witness& witness, Int times, Checker& checker) const;
  Witness shrunk(const Witness& witness, Checker& checker) const;
  /// Its group, which is made if there is none.
  Finding& group_for(const Witness& witness, Checker& checker);
  Finding reported(const Witness& witness, Checker& checker) const;

  const CampaignOptions& options_;
  const Launch& launch_;
  const BackendInfo& backend_;
  Result& result_;
  KnownFaults known_;
  std::map<std::string, Witness> saved_witnesses_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace tensorcheck
