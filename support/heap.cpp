#include "support/heap.h"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdlib>
#include <memory>

namespace tensorcheck {

void keep_freed_memory() {
#ifdef __GLIBC__
  constexpr int largest_threshold = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, largest_threshold);
  // From 2.35 on, glibc takes more.
  mallopt(M_MMAP_THRESHOLD, 2 * largest_threshold);
  mallopt(M_TRIM_THRESHOLD, 4 * largest_threshold);

  // Grows the heap without touching it, so that the hint is in place before the first use.
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  std::size_t room = largest_threshold - huge_page;
  const std::unique_ptr<void, void (*)(void*)> block(std::malloc(room), std::free);
  if (void* start = block.get();
      start != nullptr && std::align(huge_page, huge_page, start, room) != nullptr)
    madvise(start, room / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

}  // namespace tensorcheck
