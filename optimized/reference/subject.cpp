#include "optimized/registry.h"

namespace tensorcheck {

SubjectRecord reference_record() {
  const auto launch = [](const std::string& backend) -> std::optional<Launch> {
    if (backend != "reference") return std::nullopt;
    return Launch{backend, worker_program("tensorcheck-worker-reference")};
  };
  return {.name = "reference", .usage = "reference", .launch = launch};
}

}  // namespace tensorcheck
