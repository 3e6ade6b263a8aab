#pragma once

#include <spawn.h>

#include "optimized/worker/launch.h"

namespace tensorcheck {

/// From now on, no new worker writes to our standard output, because a result goes there.
void reserve_standard_output();

/// Adds the steps that give a worker its standard output and error.
void route_output(WorkerOutput output, posix_spawn_file_actions_t& files);

}  // namespace tensorcheck
