#include "optimized/worker/launch.h"

#include <cstdlib>

#include "support/files.h"

namespace tensorcheck {

void Launch::prepend(const std::string& variable, const std::filesystem::path& entry) {
  const char* const rest = std::getenv(variable.c_str());
  environment[variable] =
      rest == nullptr || *rest == '\0' ? entry.string() : entry.string() + ":" + rest;
}

void Launch::suggest(const std::string& variable, const std::string& value) {
  if (std::getenv(variable.c_str()) == nullptr) environment[variable] = value;
}

std::filesystem::path worker_program(const std::string& name) {
  // A build keeps its workers beside the program, and an installation keeps them off the path.
  const std::filesystem::path beside = program_directory() / name;
  return exists(beside) ? beside : program_directory().parent_path() / "libexec/tensorcheck" / name;
}

}  // namespace tensorcheck
