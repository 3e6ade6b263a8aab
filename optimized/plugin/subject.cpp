#include <fmt/core.h>

#include <fstream>

#include "optimized/registry.h"

namespace tensorcheck {
namespace {

namespace fs = std::filesystem;

/// Only a worker opens the file, since loading it runs its code.
std::optional<Launch> plugin_launch(const std::string& backend) {
  std::error_code error;
  const fs::file_status status = fs::status(backend, error);
  const bool bare = backend.find('/') == std::string::npos;
  if (bare && backend.find(".so") == std::string::npos && !fs::is_regular_file(status))
    return std::nullopt;
  if (error)
    throw InputError(fmt::format("{}: cannot open the plugin: {}", backend, error.message()));
  std::vector<std::string> arguments{fs::absolute(backend)};
  std::string hints;
  for (const SubjectRecord& other : subject_records()) {
    arguments.insert(arguments.end(), {other.name, other.library_symbol});
    if (!other.library_symbol.empty())
      hints += fmt::format("; if it holds {0}, name it as {0}:{1}", other.name, backend);
  }
  if (fs::is_directory(status)) throw InputError(backend + ": a directory is no plugin" + hints);
  if (!fs::is_regular_file(status)) throw InputError(backend + ": no plugin, nor a regular file");
  std::string magic(4, '\0');
  std::ifstream file(backend, std::ios::binary);
  if (file.is_open() && (!file.read(magic.data(), 4) || magic != "\177ELF"))
    throw InputError(backend + ": no plugin, since it is not a shared library");
  return Launch{.backend = backend,
                .program = worker_program("tensorcheck-worker-plugin"),
                .arguments = arguments,
                .output = WorkerOutput::limited,
                .start_timeout = std::chrono::seconds(20)};
}

}  // namespace

SubjectRecord plugin_record() { return {.usage = "a plugin's file", .launch = plugin_launch}; }

}  // namespace tensorcheck
