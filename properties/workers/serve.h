#pragma once

#include "optimized/backend.h"

namespace tensorcheck {

/// The main function of a worker: answers requests with `backend` until its parent hangs up.
int serve(Backend& backend) noexcept;

}  // namespace tensorcheck
