#pragma once

// What tensorcheck refuses to take on. The limits are the same for the whole process, and are set
// before any work starts.

#include <string>

#include "reference/tensor/names.h"
#include "reference/tensor/shape.h"

namespace tensorcheck {

/// The option of each is --max- and its name, with hyphens.
enum class Limit {
  file_size,
  nesting,
  rank,
  elements,
  memory,
  call_depth,
  operations,
  loop_trips,
  work
};
constexpr const char* spellings(Limit) {
  return "file_size nesting rank elements memory call_depth operations loop_trips work";
}

struct LimitRule {
  const char* meaning;
  const char* unit;  ///< Follows the number in a message.
  Int usual;
  Int ceiling;  ///< Beyond it, a stack or an index would overflow.
};

const LimitRule& rule_of(Limit which);
std::string option_of(Limit which);

Int limit(Limit which);
/// `value` must be from 1 to the ceiling.
void set_limit(Limit which, Int value);

/// The limit on elements for a tensor of a program, whose bounds take 40 bytes each. Unless it has
/// been set, it is an eighth of that for a kernel.
Int program_element_limit();

/// "past the limit of 12 dimensions, which --max-rank raises".
std::string past_limit(Limit which);
std::string past_limit(Limit which, Int value);

/// Throws LimitError if `bytes` more would take the process past the limit on memory.
void require_memory(double bytes);

}  // namespace tensorcheck
