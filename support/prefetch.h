#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace tensorcheck {

/// Far enough ahead of a loop to hide the latency of memory. The CPU's own prefetcher stops at the
/// end of each page, and does not follow the rows of a wide matrix.
inline constexpr std::size_t prefetch_bytes = 4096;

/// Starts to load `count` elements from `first` on, as far as `elements` has them.
template <class Element>
void prefetch(std::span<const Element> elements, std::size_t first, std::size_t count) {
  constexpr std::size_t per_line = 64 / sizeof(Element);
  for (const std::size_t end = std::min(first + count, elements.size()); first < end;
       first += per_line)
    __builtin_prefetch(&elements[first]);
}

}  // namespace tensorcheck
