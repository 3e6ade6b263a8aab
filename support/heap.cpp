#include "support/heap.h"

#include <malloc.h>

namespace tensorcheck {

void keep_freed_memory() {
#ifdef __GLIBC__
  constexpr int largest_threshold = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, largest_threshold);
  mallopt(M_TRIM_THRESHOLD, 2 * largest_threshold);
#endif
}

}  // namespace tensorcheck
