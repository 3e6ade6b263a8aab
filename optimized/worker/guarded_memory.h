#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "optimized/backend.h"
#include "optimized/worker/input_watch.h"
#include "optimized/worker/request.h"

namespace tensorcheck {

/// Buffers that notice a stray access. Each lies between two inaccessible regions, and the bytes
/// next to it, if there are any, hold a pattern that is checked.
class GuardedMemory : public Workspace {
 public:
  /// Around an input: NaN, so that a stray read which matters spoils the result.
  static constexpr std::byte poison{0xFF};
  /// Around an output: a tiny number, since adding to NaN would leave no trace.
  static constexpr std::byte canary{0x2B};

  GuardedMemory() = default;
  ~GuardedMemory() override = default;

  /// Says where the next buffers lie.
  void arrange(const Addresses& addresses) { addresses_ = addresses; }
  const Addresses& addresses() const { return addresses_; }

  std::byte* allocate(const std::string& name, std::size_t bytes, Int alignment) override;
  /// Its surroundings start as `pattern`, and the caller must fill the buffer itself.
  std::span<std::byte> allocate(const std::string& name, std::size_t bytes, std::byte pattern,
                                const BufferNeeds& needs);

  /// Takes `buffer` for an input, which must keep what it holds now. The watch ends with the
  /// buffer, or with `stop_watching`.
  const InputWatch& watch(std::span<std::byte> buffer);
  void stop_watching(std::span<std::byte> buffer);
  /// From now on large inputs are read-only at first. Each fault must be shown to `admits`.
  void protect_inputs() { protects_inputs_ = true; }
  /// Whether to try again an access that has failed at `address`. Safe in a signal handler.
  bool admits(const void* address) const;

  /// Which pattern has changed, or "".
  std::string damage() const;
  /// Which buffer's inaccessible region holds `address`, or null. Safe in a signal handler.
  const std::string* describe_fault(const void* address) const;
  /// Ends all buffers but the first `kept`, keeping their pages for the next ones.
  void release(std::size_t kept = 0);
  /// After a kernel's `prepare`: makes the first buffers, which it was lent, inaccessible. All stay
  /// guarded, and `release` spares them.
  void set_aside(std::size_t lent);
  void release_aside();

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::byte* start) const;
  };
  /// Inaccessible but for `usable`, which always ends at the same place. A buffer of any size that
  /// fits can thus have the pages that an earlier one has touched.
  struct Region {
    std::unique_ptr<std::byte, Unmap> mapping;
    std::span<std::byte> usable;
    std::size_t touched = 0;  ///< The most bytes that a buffer has had in it.

    std::size_t capacity() const;
    void make_usable(std::size_t bytes);
  };

  struct Allocation {
    Region region;
    std::span<std::byte> buffer;
    std::span<std::byte> before;
    std::span<std::byte> after;
    std::byte pattern;
    std::string name;
    std::string fault_before;
    std::string fault_after;
    std::unique_ptr<InputWatch> watch;
  };

  Region region_for(std::size_t bytes);
  std::span<std::byte> place(std::span<std::byte> usable, std::size_t bytes,
                             const BufferNeeds& needs) const;
  Allocation& allocation_of(std::span<std::byte> buffer);
  void recycle(std::vector<Allocation>& allocations, std::size_t kept);

  Addresses addresses_;
  std::vector<Allocation> live_;
  std::vector<Allocation> aside_;
  std::deque<Region> spare_;  ///< The longest unused first.
  std::size_t spare_bytes_ = 0;
  bool protects_inputs_ = false;
};

bool all_are(std::span<const std::byte> bytes, std::byte value);

}  // namespace tensorcheck
