#pragma once

#include <string>
#include <vector>

#include "optimized/contract.h"
#include "properties/kernels/kernel_case.h"

namespace tensorcheck {

/// The neighbours of a case: each differs from it in one respect. One that lacks what a fault needs
/// is a control for that fault.
class Controls {
 public:
  Controls(const KernelCase& test, const BackendInfo& backend);

  struct Control {
    KernelCase test;
    std::vector<std::string> features;
  };

  /// Those for which `pattern` no longer holds, the nearest first.
  std::vector<const Control*> without(const std::string& pattern) const;

 private:
  std::vector<Control> neighbours_;
};

}  // namespace tensorcheck
