#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "properties/programs/causes.h"
#include "properties/programs/trials.h"

namespace tensorcheck::programs {

struct FailedProgram {
  ProgramCase test;
  Trial trial;
  std::string fault;  ///< The id of the known fault that it has been shown to be.
};

/// Those of the program, and "on:BACKEND" if it is a backend that has failed.
Features failure_features(const Program& program, const Trial& trial);

/// Tries simpler variants of a failed program: to shrink it, and to tell it from a known fault.
class Reducer {
 public:
  using Condition = std::function<bool(const ProgramCase&, const Effort&)>;
  using Simpler = std::vector<Program> (*)(const Program&);

  /// `keeps`, if there is one, is asked of each variant that fails. The others must outlive it.
  Reducer(const TrialRunner& runner, const Causes& causes, Condition keeps);

  /// The known faults that it resembles.
  std::vector<KnownFault> suspects(const Program& program, const Trial& trial) const;
  /// `witness` with its known fault, if it has one. If a control fails as well, then that takes its
  /// place, since it shows the failure apart from the fault that it resembled.
  FailedProgram attributed(FailedProgram witness) const;
  FailedProgram shrunk(FailedProgram witness, Simpler simpler, Clock::time_point deadline) const;

 private:
  /// Whether `variant` may stop the optimizer, though the program of `witness` does not.
  bool spoils_batch(const FailedProgram& witness, const Program& variant) const;
  bool is_alike(const FailedProgram& witness, const ProgramCase& variant, const Trial& trial) const;
  std::vector<ProgramCase> variants_of(const FailedProgram& witness, Simpler simpler,
                                       const std::set<std::string>& seen) const;
  /// The first variant that fails as `witness` does. Adds those that it tries to `seen`.
  std::optional<FailedProgram> first_alike(const FailedProgram& witness,
                                           std::span<const ProgramCase> variants,
                                           Clock::time_point deadline,
                                           std::set<std::string>& seen) const;

  const TrialRunner* runner_;
  const Causes* causes_;
  Condition keeps_;
};

}  // namespace tensorcheck::programs
