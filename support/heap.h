#pragma once

namespace tensorcheck {

/// Makes the allocator keep freed memory for the next case. By default it hands each large tensor
/// back to the system, and the page faults of the next one cost more than filling it.
void keep_freed_memory();

}  // namespace tensorcheck
