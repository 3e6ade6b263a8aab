#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "optimized/worker/guarded_memory.h"
#include "properties/values/fill.h"

namespace tensorcheck {

/// The elements, or their recipe.
using Input = std::variant<Tensor, Fill>;

/// Tries to get the row-major elements of an argument from whoever has drawn them already.
using FetchInput = std::function<bool(const std::string& argument, std::span<std::byte> room)>;

/// Calls one kernel on guarded buffers with poisoned outputs. All arguments must outlive this.
class GuardedCalls {
 public:
  /// `inputs` follows `problem.arguments()`.
  GuardedCalls(const Kernel& kernel, const Problem& problem, const std::vector<Input>& inputs,
               GuardedMemory& memory, FetchInput fetch = {});

  /// Throws when the kernel does, and when it leaves the floating-point environment changed.
  void call(const PlannedCall& planned);
  /// For a kernel that has a `Preparation`: runs it on buffers that are inaccessible afterwards.
  /// Throws as `call` does, and returns what `damage` would.
  std::string prepare_weights(const PlannedCall& planned);
  void release_weights();
  /// In place of `call`: times so many calls, after one that warms up. The outputs mean nothing.
  std::vector<std::chrono::duration<double>> time(Int calls);
  /// Those of the last call in row-major order. They last until the next call of any method.
  std::vector<std::span<const std::byte>> outputs();
  /// What the last call has changed that it should not have, or "". This overwrites the outputs.
  std::string damage() const;

 private:
  struct Placed {
    std::span<std::byte> bytes;
    bool written = false;
    const InputWatch* watch = nullptr;  ///< Unless it is written.
    bool holds_own_values = false;
  };

  void prepare(const PlannedCall& planned);
  void allocate();
  std::size_t distinct_buffers() const { return arguments_.size() - (shared_output_ < 0 ? 0 : 1); }
  bool fetch(Int i) const;
  void fill(Int i, const Fill* other_values);
  std::string damage_to(Int i) const;

  const Kernel& kernel_;
  const std::vector<Input>& inputs_;
  GuardedMemory& memory_;
  FetchInput fetch_;
  std::vector<Argument> arguments_;
  Int shared_input_ = -1;
  Int shared_output_ = -1;
  std::vector<Buffer> buffers_;
  std::vector<Placed> placed_;
  std::vector<Tensor> gathered_;  ///< The outputs that have another layout.
};

}  // namespace tensorcheck
