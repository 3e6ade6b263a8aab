#pragma once

#include <functional>
#include <string>
#include <vector>

#include "properties/engine/ledger.h"
#include "properties/kernels/evidence.h"

namespace tensorcheck {

struct Trial {
  KernelCase test;
  Outcome outcome;
};

/// Of a case of the operator `op` that was run in several ways. It has failed if any of them has,
/// and else has passed if any has.
Standing standing_of(const std::string& op, const std::vector<const Outcome*>& outcomes);
std::vector<std::string> judged_implementations(const std::vector<const Outcome*>& outcomes);

/// A result that names the backend, and has no case yet.
Result result_for(std::string command, const BackendInfo& backend);

/// `test`, narrowed from all implementations to those that are like this one.
KernelCase only_on(KernelCase test, const std::string& implementation);

/// For a finding that shows the saved case of a known fault: saves a case that it has excused.
void keep_excused_case(Finding& finding, const KernelCase& excused, Ledger& ledger);

/// Turns the failures of one backend into findings: it finds their known faults, and shrinks,
/// reruns and saves one case for each cause.
class Triage {
 public:
  /// All arguments must outlive this.
  Triage(const Launch& launch, const BackendInfo& backend, Ledger& ledger);

  /// Runs the saved case of each known fault of these families, and flags those that now pass.
  /// Unless the run is strict, the others then stand for their faults, which spares the shrinking.
  void replay_known_faults(const std::vector<Family>& families,
                           const std::optional<std::string>& isa, Checker& checker);

  /// Enters one case, which was run in these ways. Returns the implementations that were judged.
  std::vector<std::string> record(const std::vector<Trial>& trials, Checker& checker);

  // The steps of `record`, for a caller that weighs two backends.

  /// A further condition on a simpler case, given the share of the time limit that it may take.
  using Constraint = std::function<bool(const KernelCase&, double patience)>;

  /// See `KernelEvidence::attributed`.
  Witness attributed(const Witness& witness, Checker& checker);
  /// With its known fault.
  Finding facts_of(const Witness& witness) const;
  /// The same in the words of the kernel's author, as findings have them and are grouped by. Known
  /// faults have the stored ones.
  Finding worded_facts_of(const Witness& witness) const;
  /// The failure in `outcome` that has the same verdict and kind of implementation. It resembles
  /// the known fault of `facts`, or if there is none, no fault that `facts` does not.
  const Failure* like(const Finding& facts, const KernelCase& test, const Outcome& outcome) const;
  /// The saved case of a known fault, if it can run here and still shows that fault.
  std::optional<Witness> replay(const KnownFault& fault, Checker& checker);
  /// Rerun, and with the cases before it in its process if it fails only after those.
  Witness self_contained(const Witness& witness, Checker& checker) const;
  Witness shrunk(const Witness& found, Checker& checker, Seconds limit,
                 const Constraint& keeps = {}) const;
  /// A finding that is shown by `smallest`, whose files this writes. Trying other sizes may take up
  /// to `limit`.
  Finding new_group(const Witness& smallest, const Witness& first, Checker& checker,
                    Seconds limit) const;
  Vocabulary vocabulary_of(const Witness& witness) const;

 private:
  /// Each time in a fresh process, as its replay will be.
  Witness rerun(const Witness& witness, Int times, Checker& checker) const;
  /// Where some finding or known fault needs earlier cases, `witness` says whether it does too.
  Witness with_sign_of_history(Witness witness, Checker& checker) const;
  /// Where the candidates run.
  enum class Process { shared, fresh };
  Witness shrunk_in(Process process, const Witness& witness, Checker& checker, Seconds limit,
                    const Constraint& keeps) const;
  /// Its group, which is made if there is none.
  Int group_for(const Witness& witness, Checker& checker);
  Finding reported(const Witness& witness, Checker& checker) const;

  const CampaignOptions& options_;
  const Launch& launch_;
  const BackendInfo& backend_;
  Ledger& ledger_;
  KernelEvidence evidence_;
  bool shows_saved_cases_ = false;
};

}  // namespace tensorcheck
