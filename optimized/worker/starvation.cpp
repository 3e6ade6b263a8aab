#include "optimized/worker/starvation.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cerrno>

namespace tensorcheck {
namespace {

bool is_limited(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

const char* memory_limit() {
  if (is_limited(RLIMIT_AS)) return "ulimit -v leaves too little memory";
  return is_limited(RLIMIT_DATA) ? "ulimit -d leaves too little memory" : nullptr;
}

/// With less than the stack of a thread left, an allocation may have failed on any of them.
constexpr std::size_t least_room = std::size_t{1} << 23;
/// With this much left, a request that is refused is absurd, as one of a negative size is.
constexpr std::size_t ample_room = std::size_t{1} << 31;

bool has_room(std::size_t bytes) {
  void* const start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start != MAP_FAILED && munmap(start, bytes) == 0;
}

bool can_start_thread() {
  pthread_t thread{};
  return pthread_create(
             &thread, nullptr, [](void*) -> void* { return nullptr; }, nullptr) == 0 &&
         pthread_join(thread, nullptr) == 0;
}

}  // namespace

const char* memory_shortage() {
  const bool was_refused = errno == ENOMEM;
  const char* const limit = memory_limit();
  return limit != nullptr && !has_room(was_refused ? ample_room : least_room) ? limit : nullptr;
}

const char* memory_or_thread_shortage() {
  if (const char* const shortage = memory_shortage()) return shortage;
  if (can_start_thread()) return nullptr;
  return memory_limit() != nullptr ? memory_limit() : "the limit on threads leaves too few";
}

}  // namespace tensorcheck
