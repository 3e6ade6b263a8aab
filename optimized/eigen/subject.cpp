#include "optimized/registry.h"

namespace tensorcheck {

SubjectRecord eigen_record() {
  const auto launch = [](const std::string& backend) -> std::optional<Launch> {
    if (backend != "eigen") return std::nullopt;
    return Launch{backend, worker_program("tensorcheck-worker-eigen")};
  };
  return {.name = "eigen", .usage = "eigen", .launch = launch};
}

}  // namespace tensorcheck
