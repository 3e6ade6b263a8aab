#include "properties/workers/guarded_memory.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

namespace tensorcheck {
namespace {

constexpr std::size_t alignment = 64;
/// Address space only, so it can be wide enough for a stray row or plane.
constexpr std::size_t guard_bytes = std::size_t{1} << 22;
constexpr std::size_t margin_bytes = 4096;
constexpr std::size_t least_usable_bytes = 1 << 16;  // A whole number of pages everywhere.
/// Larger buffers up to this size take turns in the same regions.
constexpr std::size_t shared_capacity_bytes = std::size_t{1} << 24;
constexpr std::size_t most_spare_bytes = std::size_t{1} << 26;

std::span<std::byte> margin_before(std::span<std::byte> buffer) {
  return {buffer.data() - margin_bytes, margin_bytes};
}

}  // namespace

void GuardedMemory::Unmap::operator()(std::byte* start) const { munmap(start, bytes); }

std::size_t GuardedMemory::Region::capacity() const {
  return mapping.get_deleter().bytes - 2 * guard_bytes;
}

void GuardedMemory::Region::make_usable(std::size_t bytes) {
  if (bytes == usable.size()) return;
  const bool grows = bytes > usable.size();
  const std::span room(mapping.get() + guard_bytes, capacity());
  const std::span changed = room.last(std::max(bytes, usable.size()));
  if (mprotect(changed.data(), changed.size() - std::min(bytes, usable.size()),
               grows ? PROT_READ | PROT_WRITE : PROT_NONE) != 0)
    throw std::bad_alloc();
  usable = room.last(bytes);
}

GuardedMemory::Region GuardedMemory::region_for(std::size_t bytes) {
  const std::size_t capacity = bytes <= least_usable_bytes
                                   ? least_usable_bytes
                                   : std::max(std::bit_ceil(bytes), shared_capacity_bytes);
  // The one that has touched just enough, or else the most.
  auto best = spare_.end();
  for (auto spare = spare_.begin(); spare != spare_.end(); ++spare) {
    if (spare->second.capacity() != capacity) continue;
    best = spare;
    if (spare->first >= bytes) break;
  }
  if (best != spare_.end()) {
    spare_bytes_ -= best->first;
    return std::move(spare_.extract(best).mapped());
  }
  const std::size_t mapped = capacity + 2 * guard_bytes;
  void* const start = mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  // Only a hint, which spares most page faults.
  if (capacity > least_usable_bytes) madvise(start, mapped, MADV_HUGEPAGE);
  return {{static_cast<std::byte*>(start), Unmap{mapped}}};
}

std::span<std::byte> GuardedMemory::allocate(const std::string& name, std::size_t bytes,
                                             std::byte pattern) {
  const std::size_t aligned = (bytes + alignment - 1) / alignment * alignment;
  const std::size_t needed = std::max(aligned + margin_bytes, least_usable_bytes);
  Region region = region_for(needed);
  region.make_usable(std::bit_ceil(needed));
  region.touched = std::max(region.touched, needed);
  const std::span usable = region.usable;
  const std::span buffer = usable.last(aligned).first(bytes);
  std::ranges::fill(margin_before(buffer), pattern);
  std::ranges::fill(usable.last(aligned - bytes), pattern);
  live_.push_back({std::move(region), buffer, pattern, name,
                   "read or wrote before the start of " + name,
                   "read or wrote past the end of " + name});
  return buffer;
}

std::byte* GuardedMemory::allocate(const std::string& name, std::size_t bytes) {
  const std::span buffer = allocate(name, bytes, canary);
  std::ranges::fill(buffer, poison);
  return buffer.data();
}

const InputWatch& GuardedMemory::watch_last() {
  Allocation& input = live_.back();
  const bool protects = protects_inputs_ && input.buffer.size() > least_usable_bytes;
  input.watch = std::make_unique<InputWatch>(
      input.buffer, protects ? input.region.usable : std::span<std::byte>());
  return *input.watch;
}

bool GuardedMemory::admits(const void* address) const {
  return std::ranges::any_of(live_, [&](const Allocation& allocation) {
    return allocation.watch && allocation.watch->admits(address);
  });
}

std::string GuardedMemory::damage() const {
  for (const Allocation& allocation : live_) {
    const auto changed = [&](std::byte value) { return value != allocation.pattern; };
    const std::span before = margin_before(allocation.buffer);
    if (before[0] != allocation.pattern ||
        std::memcmp(before.data(), &before[1], before.size() - 1) != 0) {
      return fmt::format("wrote {} bytes before the start of {}",
                         before.end() - std::ranges::find_if(before, changed), allocation.name);
    }
    const std::span after(std::to_address(allocation.buffer.end()),
                          std::to_address(allocation.region.usable.end()));
    if (std::ranges::any_of(after, changed)) return "wrote past the end of " + allocation.name;
  }
  return "";
}

const std::string* GuardedMemory::describe_fault(const void* address) const {
  for (const Allocation& allocation : live_) {
    const Region& region = allocation.region;
    const std::size_t offset = std::bit_cast<std::uintptr_t>(address) -
                               std::bit_cast<std::uintptr_t>(region.mapping.get());
    if (offset < guard_bytes + region.capacity()) return &allocation.fault_before;
    if (offset < region.mapping.get_deleter().bytes) return &allocation.fault_after;
  }
  return nullptr;
}

void GuardedMemory::release() {
  for (Allocation& allocation : live_) {
    allocation.watch.reset();
    const std::size_t touched = allocation.region.touched;
    if (spare_bytes_ + touched > most_spare_bytes) continue;
    spare_bytes_ += touched;
    spare_.emplace(touched, std::move(allocation.region));
  }
  live_.clear();
}

}  // namespace tensorcheck
