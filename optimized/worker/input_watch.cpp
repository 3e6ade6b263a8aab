#include "optimized/worker/input_watch.h"

#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "support/prefetch.h"
#include "support/vector_code.h"

namespace tensorcheck {
namespace {

/// Each thread has at most one fault that the protection explains. An access that keeps failing is
/// no write, but such as a jump into the input.
constexpr int most_faults = 1 << 14;

/// Each step is one-to-one, so a change within one word always shows; others are missed as rarely
/// as two random 64-bit numbers are equal.
TENSORCHECK_VECTOR_CODE
std::uint64_t checksum(std::span<const std::byte> bytes) {
  const auto step = [](std::uint64_t state, std::uint64_t word) {
    state = (state ^ word) * 0x9E3779B97F4A7C15;
    return state ^ state >> 29;
  };
  std::array<std::uint64_t, 32> lanes{};
  const auto absorb = [&](const std::byte* words) {
    for (std::size_t i = 0; i < lanes.size(); ++i) {
      std::uint64_t word = 0;
      std::memcpy(&word, words + i * sizeof word, sizeof word);
      lanes[i] = step(lanes[i], word);
    }
  };
  for (; bytes.size() >= sizeof lanes; bytes = bytes.subspan(sizeof lanes)) {
    prefetch(bytes, prefetch_bytes, sizeof lanes);
    absorb(bytes.data());
  }
  std::array<std::byte, sizeof lanes> rest{};
  std::ranges::copy(bytes, rest.begin());
  absorb(rest.data());
  return std::accumulate(lanes.begin(), lanes.end(), std::uint64_t{0}, step);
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
