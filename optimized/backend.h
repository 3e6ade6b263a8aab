#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "optimized/problem.h"
#include "optimized/subject.h"

namespace tensorcheck {

/// The memory of one argument of a problem.
struct Buffer {
  std::byte* data = nullptr;
  TensorType type;
  Placement placement;  ///< In elements, also where two share a byte.

  /// Whether it has the very bytes of a `Tensor`.
  bool is_plain() const;
  /// Copies between the buffer and dense row-major order. Gaps and padding are left alone.
  Tensor gather() const;
  void gather(std::span<std::byte> dense) const;
  void scatter(const Tensor& tensor) const;
  /// The same in parts that stay in the cache: `produce` sets `part` to the elements from `first`
  /// on.
  void scatter(const std::function<void(Int first, Tensor& part)>& produce) const;
  /// Gives every element the bits that it would have if each byte were `pattern`.
  void fill(std::byte pattern) const;
};

inline constexpr Int cache_line_bytes = 64;

/// Hands a kernel the further memory that it needs, guarded like its arguments.
class Workspace {
 public:
  virtual ~Workspace() = default;
  /// Poisoned, and valid until the kernel returns.
  virtual std::byte* allocate(const std::string& name, std::size_t bytes, Int alignment) = 0;
};

/// The step of a kernel that takes in its weights once, before any number of runs.
struct Preparation {
  std::vector<bool> weights;  ///< For each of `Problem::arguments()`, whether it is among them.
  /// The buffers last until it returns, and memory from the workspace until `release`.
  std::function<void(std::span<const Buffer> arguments, Workspace& workspace)> prepare;
  std::function<void()> release;
};

/// One implementation, ready to run one problem.
struct Kernel {
  std::string implementation;
  /// One for each of `Problem::arguments()`, with every `any` layout decided.
  std::vector<Placement> placements;
  std::function<void(std::span<const Buffer> arguments, Workspace& workspace)> run;
  /// Optional, for timing: does what is needed once, such as compiling, and returns the rest as a
  /// call that can be repeated. It need not bring the outputs into their buffers.
  std::function<std::function<void()>(std::span<const Buffer> arguments, Workspace& workspace)>
      prepare;
  BufferNeeds needs;
  std::optional<Numerics> numerics;  ///< Where it has a contract of its own.
  std::optional<Preparation> preparation;
};

/// Code under test. It lives in a worker process, where it may crash or hang.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual BackendInfo info() const = 0;
  /// Offers each implementation that accepts a valid `problem` within the scopes, the preferred one
  /// first, until `visit` returns false. Throws Unsupported, with the reason, when there is none.
  virtual void for_each_kernel(const Problem& problem, Int threads,
                               const std::function<bool(const Kernel&)>& visit) = 0;
  /// Why none of the implementations whose names are `chosen` takes a valid `problem`, where they
  /// have reasons of their own. Otherwise "".
  virtual std::string objection_of(const std::function<bool(const std::string&)>& /*chosen*/,
                                   const Problem& /*problem*/, Int /*threads*/) {
    return "";
  }
};

/// Each argument's own layout, and row-major for `any`.
std::vector<Placement> plain_placements(const Problem& problem);

}  // namespace tensorcheck
