#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace tensorcheck {

/// Notices whether a kernel has left an input changed, by its checksums before and after.
class InputWatch {
 public:
  /// `pages` may give the writable pages around `bytes`. They are then read-only until the first
  /// write, and an input that gets none needs no checksum at all.
  InputWatch(std::span<const std::byte> bytes, std::span<std::byte> pages);
  InputWatch(const InputWatch&) = delete;
  InputWatch& operator=(const InputWatch&) = delete;
  ~InputWatch();

  bool changed() const;
  /// For the handler of a fault at `address`, on any thread: whether to try the access again.
  bool admits(const void* address);

 private:
  std::span<const std::byte> bytes_;
  std::span<std::byte> pages_;
  std::uint64_t checksum_ = 0;
  std::atomic<bool> has_checksum_ = false;
  std::atomic<int> faults_ = 0;
};

}  // namespace tensorcheck
