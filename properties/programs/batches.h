#pragma once

// A campaign's programs go to the optimizer many at a time.

#include <atomic>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "properties/engine/campaign.h"
#include "properties/programs/generator.h"
#include "properties/programs/trials.h"

namespace tensorcheck::programs {

/// The inputs on which a drawn program is compared: two of each family.
inline constexpr Effort campaign_effort{.inputs = 6};

/// More inputs than in the campaign, so that a smaller program seldom passes by luck.
inline constexpr Effort shrinking_effort{.inputs = 24};

/// A program of independent sites.
struct CompositeCase {
  ProgramCase whole;
  std::vector<Program> sites;
};

// The generator must outlive these.
CaseSource<CompositeCase> composite_programs(const ProgramGenerator& generator, std::uint64_t seed);
CaseSource<ProgramCase> programs_of_one_site(const ProgramGenerator& generator, std::uint64_t seed);

/// Where the batch ends that has this position, if batches double in size. The small ones bring the
/// first findings early, and the large ones spread the start-up of a process, about 50 ms for
/// mlir-opt.
Int end_of_doubling_batch(Int position, Int first, Int largest);

/// Makes the last case that was tried take along `record`, which enters the failures of the batch
/// as a whole. Cut elsewhere, the batch would not fail in the same way, so it becomes indivisible.
void add_joint_commit(Commits& commits, std::function<void()> record);

struct TriedBatch {
  /// One for each program. Nothing for those that the time did not reach.
  std::vector<std::optional<Trial>> trials;
  std::vector<JointFailure> joint_failures;
};

/// Sends the programs that are likely to stop the optimizer apart. That changes no outcome, but
/// saves the calls that would split the batch. Any number of threads may use it at once.
class BatchRunner {
 public:
  /// It stops once the time of the `ledger` is up.
  BatchRunner(const TrialRunner& runner, std::function<bool(const Program&)> may_stop_optimizer,
              const Ledger& ledger);

  bool suspects(const Program& program) const { return may_stop_optimizer_(program); }
  /// The cases at the positions in `cleared` are not suspected, whatever they look like.
  TriedBatch run(const std::vector<ProgramCase>& cases, const Effort& effort = campaign_effort,
                 const std::set<Int>& cleared = {});

 private:
  /// Runs the cases at these positions together. Returns how many of them stopped the optimizer.
  Int run_together(const std::vector<ProgramCase>& cases, std::span<const Int> positions,
                   const Effort& effort, TriedBatch& batch) const;

  const TrialRunner* runner_;
  std::function<bool(const Program&)> may_stop_optimizer_;
  const Ledger* ledger_;
  std::atomic<Int> suspected_ = 1;
  std::atomic<Int> convicted_ = 1;
};

/// Places in a batch mean nothing to the reader, and would keep equal reasons apart.
std::string without_place(const std::string& reason);

}  // namespace tensorcheck::programs
