#pragma once

// Whether a limit that the user has set, and not the kernel, is why this process is failing. Each
// function is called at the place of the failure, and gives the reason for a report, or null.

namespace tensorcheck {

/// Safe in a signal handler.
const char* memory_shortage();
const char* memory_or_thread_shortage();

}  // namespace tensorcheck
