#include "optimized/worker/guarded_memory.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <new>
#include <ranges>
#include <tuple>
#include <utility>

namespace tensorcheck {
namespace {

/// Address space only, so it can be wide enough for a stray row or plane.
constexpr std::size_t guard_bytes = std::size_t{1} << 22;
constexpr std::size_t margin_bytes = 4096;
constexpr std::size_t least_usable_bytes = 1 << 16;  // A whole number of pages everywhere.
/// Larger buffers up to this size take turns in the same regions.
constexpr std::size_t shared_capacity_bytes = std::size_t{1} << 24;
constexpr std::size_t most_spare_bytes = std::size_t{1} << 27;

/// Few sizes, so that a region seldom changes, and none far above `needed`, so that a buffer has
/// the same pages at either end of it.
std::size_t usable_bytes_for(std::size_t needed) {
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  return std::min(std::bit_ceil(needed), (needed + huge_page - 1) / huge_page * huge_page);
}

}  // namespace

bool all_are(std::span<const std::byte> bytes, std::byte value) {
  return bytes.empty() ||
         (bytes[0] == value && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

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
  const auto best = std::ranges::min_element(spare_, {}, [&](const Region& spare) {
    const bool is_enough = spare.touched >= bytes;
    return std::tuple(spare.capacity() != capacity, !is_enough,
                      is_enough ? spare.touched : bytes - spare.touched);
  });
  if (best != spare_.end() && best->capacity() == capacity) {
    Region region = std::move(*best);
    spare_.erase(best);
    spare_bytes_ -= region.touched;
    return region;
  }
  const std::size_t mapped = capacity + 2 * guard_bytes;
  void* const start = mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  // Only a hint, which spares most page faults.
  if (capacity > least_usable_bytes) madvise(start, mapped, MADV_HUGEPAGE);
  return {{static_cast<std::byte*>(start), Unmap{mapped}}};
}

/// `usable` starts and ends with a page.
std::span<std::byte> GuardedMemory::place(std::span<std::byte> usable, std::size_t bytes,
                                          const BufferNeeds& needs) const {
  if (addresses_.flush == Flush::start) return usable.first(bytes);
  const auto aligned = [](Int position, Int alignment) { return position / alignment * alignment; };
  const Int latest = std::ssize(usable) - static_cast<Int>(bytes) - needs.over_read;
  if (addresses_.flush == Flush::end)
    return usable.subspan(aligned(latest, needs.alignment), bytes);
  const std::vector<Int>& offsets = addresses_.offsets;
  const Int line = std::max(needs.alignment, cache_line_bytes);
  if (offsets.empty()) return usable.subspan(aligned(latest, line), bytes);
  // Each buffer ends at another distance from the page, which shows the tail of a loop that has
  // peeled for one of them. Only the gentle placement, all aligned, has a cache line to spare.
  const Int spare = addresses_.are_aligned() ? cache_line_bytes : 0;
  const Int offset = aligned(offsets[live_.size() % offsets.size()], needs.alignment);
  return usable.subspan(aligned(latest - spare - offset, line) + offset, bytes);
}

std::span<std::byte> GuardedMemory::allocate(const std::string& name, std::size_t bytes,
                                             std::byte pattern, const BufferNeeds& needs) {
  const std::size_t slack = needs.over_read + needs.alignment + 3 * cache_line_bytes;
  const std::size_t needed = std::max(bytes + slack + margin_bytes, least_usable_bytes);
  Region region = region_for(needed);
  region.make_usable(usable_bytes_for(needed));
  const std::span usable = region.usable;
  region.touched =
      std::max(region.touched, addresses_.flush == Flush::start ? usable.size() : needed);
  const std::span buffer = place(usable, bytes, needs);
  const std::span head(usable.begin(), buffer.begin());
  const std::span tail(buffer.end(), usable.end());
  const std::span before = head.last(std::min(head.size(), margin_bytes));
  const std::span after = tail.first(std::min(tail.size(), slack + margin_bytes));
  std::ranges::fill(before, pattern);
  std::ranges::fill(after, pattern);
  live_.push_back({std::move(region), buffer, before, after, pattern, name,
                   "read or wrote before the start of " + name,
                   "read or wrote past the end of " + name});
  return buffer;
}

std::byte* GuardedMemory::allocate(const std::string& name, std::size_t bytes, Int alignment) {
  const std::span buffer = allocate(name, bytes, canary, {.alignment = alignment});
  std::ranges::fill(buffer, poison);
  return buffer.data();
}

GuardedMemory::Allocation& GuardedMemory::allocation_of(std::span<std::byte> buffer) {
  return *std::ranges::find(live_, buffer.data(),
                            [](const Allocation& allocation) { return allocation.buffer.data(); });
}

const InputWatch& GuardedMemory::watch(std::span<std::byte> buffer) {
  Allocation& input = allocation_of(buffer);
  const bool protects = protects_inputs_ && input.buffer.size() > least_usable_bytes;
  input.watch = std::make_unique<InputWatch>(
      input.buffer, protects ? input.region.usable : std::span<std::byte>());
  return *input.watch;
}

void GuardedMemory::stop_watching(std::span<std::byte> buffer) {
  allocation_of(buffer).watch.reset();
}

bool GuardedMemory::admits(const void* address) const {
  return std::ranges::any_of(live_, [&](const Allocation& allocation) {
    return allocation.watch && allocation.watch->admits(address);
  });
}

std::string GuardedMemory::damage() const {
  const std::array<std::span<const Allocation>, 2> lists{live_, aside_};
  for (const Allocation& allocation : lists | std::views::join) {
    const auto changed = [&](std::byte value) { return value != allocation.pattern; };
    const std::span before = allocation.before;
    if (!all_are(before, allocation.pattern)) {
      return fmt::format("wrote {} bytes before the start of {}",
                         before.end() - std::ranges::find_if(before, changed), allocation.name);
    }
    if (!all_are(allocation.after, allocation.pattern))
      return "wrote past the end of " + allocation.name;
  }
  return "";
}

const std::string* GuardedMemory::describe_fault(const void* address) const {
  const std::array<std::span<const Allocation>, 2> lists{live_, aside_};
  for (const Allocation& allocation : lists | std::views::join) {
    const Region& region = allocation.region;
    const std::size_t offset = std::bit_cast<std::uintptr_t>(address) -
                               std::bit_cast<std::uintptr_t>(region.mapping.get());
    if (offset < guard_bytes + region.capacity()) return &allocation.fault_before;
    if (offset < region.mapping.get_deleter().bytes) return &allocation.fault_after;
  }
  return nullptr;
}

void GuardedMemory::release(std::size_t kept) { recycle(live_, kept); }

void GuardedMemory::set_aside(std::size_t lent) {
  for (Allocation& allocation : live_ | std::views::take(lent)) {
    allocation.watch.reset();
    allocation.region.make_usable(0);
    allocation.before = allocation.after = {};
    allocation.fault_before = allocation.fault_after =
        "used a pointer that prepare has kept to its input " + allocation.name;
  }
  aside_ = std::exchange(live_, {});
}

void GuardedMemory::release_aside() { recycle(aside_, 0); }

void GuardedMemory::recycle(std::vector<Allocation>& allocations, std::size_t kept) {
  for (Allocation& allocation : allocations | std::views::drop(kept)) {
    allocation.watch.reset();
    const std::size_t touched = allocation.region.touched;
    if (touched > most_spare_bytes) continue;
    spare_bytes_ += touched;
    spare_.push_back(std::move(allocation.region));
  }
  for (; spare_bytes_ > most_spare_bytes; spare_.pop_front())
    spare_bytes_ -= spare_.front().touched;
  allocations.resize(kept);
}

}  // namespace tensorcheck
