#include "optimized/worker/remote_memory.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>
#include <utility>

#include "support/spare_cores.h"

namespace tensorcheck {
namespace {

/// Whether `work(offset, size)` succeeds for each piece of `bytes`.
bool all_pieces(std::size_t bytes, const auto& work) {
  constexpr std::size_t piece_bytes = std::size_t{1} << 22;
  std::atomic<bool> succeeded = true;
  share_work(static_cast<Int>((bytes + piece_bytes - 1) / piece_bytes), [&](Int piece) {
    const std::size_t offset = piece * piece_bytes;
    if (succeeded && !work(offset, std::min(piece_bytes, bytes - offset))) succeeded = false;
  });
  return succeeded;
}

bool copy_with(decltype(process_vm_readv)* call, pid_t child, const std::byte* own,
               const std::byte* remote, std::size_t bytes) {
  const iovec here{const_cast<std::byte*>(own), bytes};
  const iovec there{const_cast<std::byte*>(remote), bytes};
  return std::cmp_equal(call(child, &here, 1, &there, 1, 0), bytes);
}

}  // namespace

RemoteBytes RemoteBytes::of(std::span<const std::byte> own) { return {getpid(), own.data()}; }

bool RemoteMemory::read(RemoteBytes from, std::span<std::byte> to) const {
  return from.process == child_ && all_pieces(to.size(), [&](std::size_t offset, std::size_t size) {
           return copy_with(process_vm_readv, child_, &to[offset], from.start + offset, size);
         });
}

bool RemoteMemory::write(std::span<const std::byte> from, RemoteBytes to) const {
  return to.process == child_ && all_pieces(from.size(), [&](std::size_t offset, std::size_t size) {
           return copy_with(process_vm_writev, child_, &from[offset], to.start + offset, size);
         });
}

bool RemoteMemory::holds(RemoteBytes bytes, std::span<const std::byte> expected) const {
  constexpr std::size_t cached_bytes = std::size_t{1} << 17;
  const auto piece_is_equal = [&](std::size_t offset, std::size_t size) {
    const auto copy = std::make_unique_for_overwrite<std::byte[]>(cached_bytes);
    for (const std::size_t end = offset + size; offset < end; offset += cached_bytes) {
      const std::size_t count = std::min(cached_bytes, end - offset);
      if (!copy_with(process_vm_readv, child_, copy.get(), bytes.start + offset, count) ||
          std::memcmp(copy.get(), &expected[offset], count) != 0)
        return false;
    }
    return true;
  };
  return bytes.process == child_ && all_pieces(expected.size(), piece_is_equal);
}

}  // namespace tensorcheck
