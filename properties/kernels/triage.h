#pragma once

#include <functional>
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

/// Of the ways in which one case was run, that with the lowest number decides its status.
constexpr int precedence(Status status) {
  return status == Status::failed ? 0 : status == Status::passed ? 1 : 2;
}

void count_implementations(const Outcome& outcome, Coverage& coverage);

/// `test`, narrowed from all implementations to those that are like this one.
KernelCase only_on(KernelCase test, const std::string& implementation);

/// Whether the same known fault covers both, or else none does and `has_same_cause` holds.
bool belongs_to(const Finding& facts, const Finding& group);

/// For a finding that shows the saved case of a known fault: saves a case that it has excused.
void keep_excused_case(Finding& finding, const KernelCase& excused);

/// Turns outcomes into a result: it counts them, groups failures by cause, and shrinks, reruns and
/// saves one case for each group. A failure joins the first group that it `belongs_to`.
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

  // The steps of `record`, for a caller that keeps groups of its own.

  /// A case with one of its failures.
  struct Witness {
    KernelCase test;
    Failure failure;
    Int reruns = 0;
    Int reproduced = 0;

    bool steady() const { return reproduced == reruns; }
  };

  /// A further condition on a simpler case, given the share of the time limit that it may take.
  using Constraint = std::function<bool(const KernelCase&, double patience)>;

  /// With the known fault that covers it, if one does.
  Finding facts_of(const KernelCase& test, const Failure& failure) const;
  /// The failure in `outcome` that has the same verdict, kind of implementation and known fault.
  const Failure* like(const Finding& facts, const KernelCase& test, const Outcome& outcome) const;
  /// The saved case of a known fault, if it can run here and still shows that fault.
  std::optional<Witness> replay(const std::string& fault_id, Checker& checker) const;
  Witness shrunk(const Witness& witness, Checker& checker, Seconds limit,
                 const Constraint& keeps = {}) const;
  /// A group without cases yet, shown by `smallest`, whose files this writes.
  Finding new_group(const Witness& smallest, const Witness& first, Checker& checker) const;

 private:
  Finding* group_of(const Finding& facts);
  Witness rerun(const Witness& witness, Int times, Checker& checker) const;
  bool can_replay(const KnownFault& fault, const KernelCase& test,
                  const std::optional<std::string>& isa) const;
  std::optional<Witness> replay(const KnownFault& fault, const KernelCase& test,
                                Checker& checker) const;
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
