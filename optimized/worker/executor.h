#pragma once

#include <memory>
#include <string>

#include "reference/graph/executor.h"

namespace tensorcheck {

/// Runs floating-point kernel operators on the backend that `--backend` names, in a worker, and
/// declines all else. Throws InputError for an unknown backend, and BackendFailure from `execute`.
std::unique_ptr<Executor> make_backend_executor(const std::string& backend);

/// The backend crashed, hung or misused memory. The command exits 1.
class BackendFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tensorcheck
