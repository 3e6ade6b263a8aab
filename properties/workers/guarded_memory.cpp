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
/// Below this, clearing whole huge pages costs more than the faults that they spare.
constexpr std::size_t huge_page_bytes = std::size_t{1} << 25;
constexpr std::size_t most_spare_bytes = std::size_t{1} << 26;

std::span<std::byte> margin_before(std::span<std::byte> buffer) {
  return {buffer.data() - margin_bytes, margin_bytes};
}

}  // namespace

void GuardedMemory::Unmap::operator()(std::byte* start) const { munmap(start, bytes); }

GuardedMemory::Mapping GuardedMemory::map(std::size_t usable_bytes) {
  if (auto spare = spare_.extract(usable_bytes)) {
    spare_bytes_ -= usable_bytes;
    return std::move(spare.mapped());
  }
  const std::size_t bytes = usable_bytes + 2 * guard_bytes;
  void* const start = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  Mapping mapping(static_cast<std::byte*>(start), Unmap{bytes});
  if (mprotect(mapping.get() + guard_bytes, usable_bytes, PROT_READ | PROT_WRITE) != 0)
    throw std::bad_alloc();
  // Only a hint, which spares most page faults.
  if (usable_bytes >= huge_page_bytes)
    madvise(mapping.get() + guard_bytes, usable_bytes, MADV_HUGEPAGE);
  return mapping;
}

std::span<std::byte> GuardedMemory::allocate(const std::string& name, std::size_t bytes,
                                             std::byte pattern) {
  const std::size_t aligned = (bytes + alignment - 1) / alignment * alignment;
  const std::size_t usable_bytes =
      std::max(std::bit_ceil(aligned + margin_bytes), least_usable_bytes);
  Mapping mapping = map(usable_bytes);
  const std::span usable(mapping.get() + guard_bytes, usable_bytes);
  const std::span buffer = usable.last(aligned).first(bytes);
  std::ranges::fill(margin_before(buffer), pattern);
  std::ranges::fill(usable.last(aligned - bytes), pattern);
  live_.push_back({std::move(mapping), usable, buffer, pattern, name,
                   "read or wrote before the start of " + name,
                   "read or wrote past the end of " + name});
  return buffer;
}

std::byte* GuardedMemory::allocate(const std::string& name, std::size_t bytes) {
  const std::span buffer = allocate(name, bytes, canary);
  std::ranges::fill(buffer, poison);
  return buffer.data();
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
                          std::to_address(allocation.usable.end()));
    if (std::ranges::any_of(after, changed)) return "wrote past the end of " + allocation.name;
  }
  return "";
}

const std::string* GuardedMemory::describe_fault(const void* address) const {
  for (const Allocation& allocation : live_) {
    const std::size_t offset = std::bit_cast<std::uintptr_t>(address) -
                               std::bit_cast<std::uintptr_t>(allocation.mapping.get());
    if (offset < guard_bytes) return &allocation.fault_before;
    if (offset < allocation.mapping.get_deleter().bytes) return &allocation.fault_after;
  }
  return nullptr;
}

void GuardedMemory::release() {
  for (Allocation& allocation : live_) {
    if (spare_bytes_ + allocation.usable.size() > most_spare_bytes) continue;
    spare_bytes_ += allocation.usable.size();
    spare_.emplace(allocation.usable.size(), std::move(allocation.mapping));
  }
  live_.clear();
}

}  // namespace tensorcheck
