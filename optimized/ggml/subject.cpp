#include <algorithm>

#include "optimized/registry.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

/// libggml-cpu.so, or else its builds for each family of CPUs, such as libggml-cpu-haswell.so.
std::vector<std::string> ggml_backends_in(const std::filesystem::path& directory) {
  for (const char* pattern : {"libggml-cpu.so", "libggml-cpu.so.*", "libggml-cpu-*.so"}) {
    std::vector<std::string> files;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(directory, unreadable)) {
      if (matches(pattern, entry.path().filename())) files.push_back(entry.path());
    }
    std::ranges::sort(files);
    if (!files.empty()) return files;
  }
  return {};
}

std::vector<std::string> ggml_backends_at(const std::string& place) {
  const std::filesystem::path path = std::filesystem::absolute(place);
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) throw InputError(place + ": " + error.message());
  if (is_regular_file(status)) return {path};
  // llama.cpp builds its libraries in "bin", and ggml alone in "src".
  for (const char* directory : {".", "lib", "lib64", "bin", "src", "build/bin", "build/src"}) {
    if (std::vector files = ggml_backends_in(path / directory); !files.empty()) return files;
  }
  throw InputError(place +
                   ": no libggml-cpu.so is there, or in its lib, bin or src directory; ggml must "
                   "be built with BUILD_SHARED_LIBS=ON");
}

std::optional<Launch> ggml_launch(const std::string& backend) {
  if (backend != "ggml" && !backend.starts_with("ggml:")) return std::nullopt;
  const std::string place = backend == "ggml" ? "" : backend.substr(backend.find(':') + 1);
  if (place.empty())
    throw InputError("ggml needs its installation or build directory, as in --backend ggml:PREFIX");
  Launch launch{.backend = backend,
                .program = worker_program("tensorcheck-worker-ggml"),
                .arguments = ggml_backends_at(place),
                .output = WorkerOutput::limited};
  // Its own libggml-base must come before any other, and so must a newer C++ runtime that it needs.
  launch.prepend("LD_LIBRARY_PATH", std::filesystem::path(launch.arguments[0]).parent_path());
  launch.let_idle_threads_sleep();
  // Otherwise a failed assertion starts a debugger.
  launch.suggest("GGML_NO_BACKTRACE", "1");
  return launch;
}

}  // namespace

SubjectRecord ggml_record() { return {.usage = "ggml:PREFIX", .launch = ggml_launch}; }

}  // namespace tensorcheck
