#pragma once

// `run_in_order` for campaigns that keep checkpoints, or work on many cases at a time.

#include <functional>
#include <vector>

#include "properties/engine/ordered_run.h"

namespace tensorcheck {

class Journal;

/// The outcomes of a batch.
struct Commits {
  /// One for each case. That of a case which the time did not allow is empty.
  std::vector<Commit> of_cases;
  bool indivisible = false;  ///< No checkpoint may fall between them.
};

/// Where the batch ends that has this position among the cases of a shard.
using BatchEnd = std::function<Int(Int position)>;
using BatchWork = std::function<Commits(const std::vector<Int>& numbers, Int job)>;

/// As `run_in_order`. With a journal, it starts where that has come to, and a checkpoint holds just
/// what an unbroken run would have by then. So no commit starts after an interrupt, and one that an
/// interrupt has cut short is in the result but in no checkpoint. The same goes for one that adds
/// an input error, which says that a file could not be written, and ends the run.
void run_batched(const Schedule& schedule, Result& result, Journal* journal,
                 const BatchEnd& batch_end, const BatchWork& work);

/// The same for one case at a time.
void run_in_order(const Schedule& schedule, Result& result, Journal* journal,
                  const std::function<Commit(Int index, Int job)>& work);

}  // namespace tensorcheck
