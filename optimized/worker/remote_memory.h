#pragma once

// Large tensors would take hundreds of turns at the socket. So the parent copies them straight from
// and into its worker's buffers, at a fifth of the cost. The worker never gets at the parent's
// memory, and nothing that it does to its own can raise a signal there.

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace tensorcheck {

/// More than this takes several turns at the socket.
inline constexpr std::int64_t large_bytes = 1 << 16;

/// Where some bytes start, as one process tells another. Both know how many there are.
struct RemoteBytes {
  std::int64_t process = 0;
  const std::byte* start = nullptr;

  /// For those of this process.
  static RemoteBytes of(std::span<const std::byte> own);
};

/// The memory of a child. Each call returns false if the bytes are not that child's, or if the
/// system lets no process into another, as some sandboxes do.
class RemoteMemory {
 public:
  explicit RemoteMemory(pid_t child) : child_(child) {}

  bool read(RemoteBytes from, std::span<std::byte> to) const;
  bool write(std::span<const std::byte> from, RemoteBytes to) const;
  /// Whether they equal `expected`. It needs no room for a copy.
  bool holds(RemoteBytes bytes, std::span<const std::byte> expected) const;

 private:
  pid_t child_;
};

}  // namespace tensorcheck
