#pragma once

#include <functional>

#include "properties/engine/options.h"

namespace tensorcheck {

/// Records the outcome of one case. `job` is the thread that runs it, for its workers.
using Commit = std::function<void(Int job)>;

/// Calls `work(case number, job)` on `schedule.jobs` threads, and runs what it returns in the order
/// of the case numbers, one at a time. So whatever the commits build, groups of failures included,
/// does not depend on the jobs or on timing.
///
/// On a terminal, a progress line shows the counts of `result`, which only commits may change. An
/// interrupt ends the run early, and a second one ends the process. The first exception is
/// rethrown. Sets `result.seconds`.
void run_in_order(const Schedule& schedule, Result& result,
                  const std::function<Commit(Int index, Int job)>& work);

/// Runs `task`, during which an interrupt only makes `interrupted` true.
void run_interruptibly(const std::function<void()>& task);

/// Whether the user has interrupted a run.
bool interrupted();

}  // namespace tensorcheck
