#include "optimized/worker/launch.h"

#include "support/files.h"

namespace tensorcheck {

std::filesystem::path worker_program(const std::string& name) {
  // A build keeps its workers beside the program, and an installation keeps them off the path.
  const std::filesystem::path beside = program_directory() / name;
  return exists(beside) ? beside : program_directory().parent_path() / "libexec/tensorcheck" / name;
}

}  // namespace tensorcheck
