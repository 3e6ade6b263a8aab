#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

#include "optimized/problem.h"
#include "optimized/subject.h"
#include "properties/values/fill.h"

namespace tensorcheck {

inline constexpr Int max_threads = 1024;

using Fills = std::map<std::string, Fill>;  ///< By the name of an argument.

/// Which end of each buffer touches an inaccessible page.
enum class Flush { none, start, end };
constexpr const char* spellings(Flush) { return "none start end"; }

/// Where the buffers of a call lie, as far as the kernel's `BufferNeeds` allow.
struct Addresses {
  Flush flush = Flush::none;
  /// Unless they are flush, buffer i starts this many bytes into a cache line. The list repeats as
  /// often as needed.
  std::vector<Int> offsets;

  /// Whether each buffer starts at a cache line, away from the inaccessible pages.
  bool are_aligned() const {
    return flush == Flush::none && std::ranges::count(offsets, 0) == std::ssize(offsets);
  }
  bool operator==(const Addresses&) const = default;
};

/// One call of a kernel. After a call with equal `addresses`, it gets the very same buffers.
struct PlannedCall {
  Addresses addresses;
  /// For these inputs, in place of the case's own. The result of such a call is not judged.
  Fills other_values;

  bool judged() const { return other_values.empty(); }
  bool operator==(const PlannedCall&) const = default;
};

/// How a problem is run.
struct Execution {
  Int threads = 1;
  std::string isa;  ///< The cap; empty for none.
  /// Those to run, as a comma list of "all", "first", stems and parts of names. A part after '!'
  /// rules its implementations out.
  std::string implementation = "all";
  /// What each implementation is asked to do. None stands for one call on aligned buffers.
  std::vector<PlannedCall> calls;

  /// `calls`, and never empty.
  std::vector<PlannedCall> planned_calls() const;
  bool selects(const std::string& name, bool none_before) const;
  bool operator==(const Execution&) const = default;
};

/// An implementation's name with '*' for each instruction set: what its variants have in common.
std::string implementation_stem(const std::string& name);

struct Request {
  Problem problem;
  Execution execution;
  Int skip = 0;         ///< Implementations that an earlier worker has dealt with.
  Int timed_calls = 0;  ///< Further calls of the first implementation, which is then the only one.
  Fills fills;          ///< Of the inputs that do not follow the request.
};

Int byte_count(const TensorType& type);
/// Of all outputs together.
Int written_bytes(const Problem& problem);

std::string to_text(const Request& request);
std::string to_text(const BackendInfo& info);
std::string to_text(const Numerics& numerics);
Request parse_request(const std::string& text);
BackendInfo parse_backend_info(const std::string& text);
Numerics parse_numerics(const std::string& text);

}  // namespace tensorcheck
