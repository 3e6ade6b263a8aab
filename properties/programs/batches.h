#pragma once

// A campaign's programs go to the optimizer many at a time.

#include <atomic>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "properties/engine/batched_run.h"
#include "properties/programs/generator.h"
#include "properties/programs/trials.h"

namespace tensorcheck::programs {

/// The inputs on which a drawn program is compared: two of each family.
inline constexpr Effort campaign_effort{.inputs = 6};

/// More inputs than in the campaign, so that a smaller program seldom passes by luck.
inline constexpr Effort shrinking_effort{.inputs = 24};

/// As `run_in_order`, but `work` is given a batch of drawn programs, of one site each.
void run_in_batches(const ProgramGenerator& generator, const CampaignOptions& options,
                    Result& result, const std::function<Commit(std::vector<ProgramCase>)>& work);

/// A program of independent sites.
struct CompositeCase {
  ProgramCase whole;
  std::vector<Program> sites;
};

/// The same for programs of several sites, and with a commit for each, which lets `journal` take
/// checkpoints between them.
void run_in_batches(const ProgramGenerator& generator, const CampaignOptions& options,
                    Result& result, Journal* journal,
                    const std::function<Commits(std::vector<CompositeCase>)>& work);

struct TriedBatch {
  /// One for each program. Nothing for those that the time did not reach.
  std::vector<std::optional<Trial>> trials;
  std::vector<JointFailure> joint_failures;
};

/// Sends the programs that are likely to stop the optimizer apart. That changes no outcome, but
/// saves the calls that would split the batch. Any number of threads may use it at once.
class BatchRunner {
 public:
  /// `time` counts from now.
  BatchRunner(const TrialRunner& runner, std::function<bool(const Program&)> may_stop_optimizer,
              std::optional<Seconds> time);

  bool suspects(const Program& program) const { return may_stop_optimizer_(program); }
  /// The cases at the positions in `cleared` are not suspected, whatever they look like.
  TriedBatch run(const std::vector<ProgramCase>& cases, const Effort& effort = campaign_effort,
                 const std::set<Int>& cleared = {});

 private:
  bool time_is_up() const { return time_ && Clock::now() - start_ > *time_; }
  /// Runs the cases at these positions together. Returns how many of them stopped the optimizer.
  Int run_together(const std::vector<ProgramCase>& cases, std::span<const Int> positions,
                   const Effort& effort, TriedBatch& batch) const;

  const TrialRunner* runner_;
  std::function<bool(const Program&)> may_stop_optimizer_;
  std::optional<Seconds> time_;
  Clock::time_point start_ = Clock::now();
  std::atomic<Int> suspected_ = 1;
  std::atomic<Int> convicted_ = 1;
};

/// Places in a batch mean nothing to the reader, and would keep equal reasons apart.
std::string without_place(const std::string& reason);

}  // namespace tensorcheck::programs
