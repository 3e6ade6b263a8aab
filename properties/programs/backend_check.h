#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "properties/verify/compare.h"
#include "reference/graph/executor.h"

namespace tensorcheck::programs {

/// Runs programs on a backend, whose results must lie within their bounds. Any number of threads
/// may use it at once.
class BackendCheck {
 public:
  explicit BackendCheck(std::string backend) : backend_(std::move(backend)) {}

  /// The failure of the backend on either function, with its name as the implementation.
  std::optional<FunctionOutcome> failure_on(const Function& before, const Function& after,
                                            std::uint64_t seed);

 private:
  Executor& own_executor();

  std::string backend_;
  std::mutex mutex_;
  std::map<std::thread::id, std::unique_ptr<Executor>> executors_;
};

}  // namespace tensorcheck::programs
