#pragma once

// A campaign's programs go to the optimizer many at a time.

#include <atomic>
#include <functional>
#include <optional>
#include <vector>

#include "properties/campaign/batched_run.h"
#include "properties/programs/generator.h"
#include "properties/programs/trials.h"

namespace tensorcheck::programs {

/// The inputs on which a drawn program is compared: two of each family.
inline constexpr Effort campaign_effort{.inputs = 6};

/// As `run_in_order`, but `work` is given a batch of drawn programs.
void run_in_batches(const ProgramGenerator& generator, const CampaignOptions& options,
                    Result& result, const std::function<Commit(std::vector<ProgramCase>)>& work);

/// The same with a commit for each program, which lets `journal` take checkpoints between them.
void run_in_batches(const ProgramGenerator& generator, const CampaignOptions& options,
                    Result& result, Journal* journal,
                    const std::function<Commits(std::vector<ProgramCase>)>& work);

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

  TriedBatch run(const std::vector<ProgramCase>& cases);

 private:
  bool time_is_up() const { return time_ && Clock::now() - start_ > *time_; }
  /// Runs the cases at these positions together. Returns how many of them stopped the optimizer.
  Int run_together(const std::vector<ProgramCase>& cases, std::span<const Int> positions,
                   TriedBatch& batch) const;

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
