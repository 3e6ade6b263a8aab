#include "support/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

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

  // Grows the heap without touching it, so that the hint is in place before the first use. The
  // user's limits count such memory too.
  const auto is_limited = [](auto resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
  };
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  constexpr int usual_pad = 128 << 10;
  mallopt(M_TOP_PAD,
          (is_limited(RLIMIT_DATA) || is_limited(RLIMIT_AS) ? 1 : 3) * largest_threshold);
  void* start = sbrk(0);
  const std::unique_ptr<void, void (*)(void*)> block(std::malloc(huge_page / 4), std::free);
  mallopt(M_TOP_PAD, usual_pad);
  std::size_t room = static_cast<char*>(sbrk(0)) - static_cast<char*>(start);
  if (block != nullptr && std::align(huge_page, huge_page, start, room) != nullptr)
    madvise(start, room / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

}  // namespace tensorcheck
