#include "optimized/worker/input_watch.h"

#include <sched.h>
#include <sys/mman.h>

#include <bit>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tensorcheck {
namespace {

/// Each thread has at most one fault that the protection explains. An access that keeps failing is
/// no write, but such as a jump into the input.
constexpr int most_faults = 1 << 14;

/// A change is missed as rarely as two random 64-bit numbers are equal.
std::uint64_t checksum(std::span<const std::byte> bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

bool protect(std::span<std::byte> pages, int access) {
  return !pages.empty() && mprotect(pages.data(), pages.size(), access) == 0;
}

}  // namespace

InputWatch::InputWatch(std::span<const std::byte> bytes, std::span<std::byte> pages)
    : bytes_(bytes), pages_(pages) {
  if (protect(pages, PROT_READ)) return;
  protect(std::exchange(pages_, {}), PROT_READ | PROT_WRITE);  // It may have failed halfway.
  checksum_ = checksum(bytes);
  has_checksum_ = true;
}

InputWatch::~InputWatch() { protect(pages_, PROT_READ | PROT_WRITE); }

bool InputWatch::changed() const { return has_checksum_ && checksum(bytes_) != checksum_; }

bool InputWatch::admits(const void* address) {
  if (std::bit_cast<std::uintptr_t>(address) - std::bit_cast<std::uintptr_t>(pages_.data()) >=
      pages_.size())
    return false;
  const int earlier = faults_++;
  if (earlier == 0) {
    checksum_ = checksum(bytes_);
    protect(pages_, PROT_READ | PROT_WRITE);
    has_checksum_ = true;
  }
  while (!has_checksum_) sched_yield();
  return earlier < most_faults;
}

}  // namespace tensorcheck
