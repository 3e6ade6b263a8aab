#pragma once

#include "reference/tensor/names.h"
#include "reference/tensor/shape.h"

namespace tensorcheck {

enum class Status { passed, failed, unsupported, undetermined };
constexpr const char* spellings(Status) { return "passed failed unsupported undetermined"; }

struct Counts {
  Int passed = 0;
  Int failed = 0;
  Int unsupported = 0;
  Int undetermined = 0;
  Int proved =
      0;  ///< Those of `passed` that hold for every input, and not only for the drawn ones.

  void add(Status status, bool is_proved = false);
  Counts& operator+=(const Counts& other);
  Int total() const { return passed + failed + unsupported + undetermined; }
};

}  // namespace tensorcheck
