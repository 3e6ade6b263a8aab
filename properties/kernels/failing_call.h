#pragma once

#include <string>

#include "optimized/registry.h"
#include "properties/kernels/checker.h"

namespace tensorcheck {

/// `test` on the checker's subject, as its record needs it for a standalone program.
FailingCall failing_call(const KernelCase& test, const std::string& implementation,
                         Checker& checker);

}  // namespace tensorcheck
