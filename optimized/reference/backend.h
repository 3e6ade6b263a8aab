#pragma once

#include "optimized/backend.h"

namespace tensorcheck {

/// The naive kernels as a backend: their f64 values, rounded once.
class ReferenceBackend : public Backend {
 public:
  BackendInfo info() const override;
  void for_each_kernel(const Problem& problem, Int threads,
                       const std::function<bool(const Kernel&)>& visit) override;
};

}  // namespace tensorcheck
