#pragma once

#include <gtest/gtest.h>

#include <utility>

#include "support/vector_targets.h"

namespace tensorcheck {

/// While this lives, all vector code of the process runs on one of `vector_targets()`.
class OnVectorTarget {
 public:
  explicit OnVectorTarget(std::int64_t target)
      : before_(std::exchange(current, target)),
        trace_(__FILE__, __LINE__, hwy::TargetName(target)) {
    chosen_vector_target().Update(target);
  }
  ~OnVectorTarget() { chosen_vector_target().Update(current = before_); }

 private:
  static inline std::int64_t current = vector_targets().front();
  std::int64_t before_;
  testing::ScopedTrace trace_;
};

}  // namespace tensorcheck
