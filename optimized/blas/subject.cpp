#include "optimized/registry.h"

namespace tensorcheck {
namespace {

/// Only a worker opens the library, since loading it runs its code.
std::optional<Launch> blas_launch(const std::string& backend) {
  if (backend != "blas" && !backend.starts_with("blas:")) return std::nullopt;
  const std::string library = backend == "blas" ? "" : backend.substr(backend.find(':') + 1);
  if (library.empty())
    throw InputError("blas needs a library, as in --backend blas:libopenblas.so.0");
  // The dynamic loader does not look for a bare name in the working directory.
  std::error_code unreadable;
  const bool is_file = std::filesystem::is_regular_file(library, unreadable);
  Launch launch{.backend = backend,
                .program = worker_program("tensorcheck-worker-blas"),
                .arguments = {is_file ? std::filesystem::absolute(library).string() : library},
                .output = WorkerOutput::limited};
  launch.let_idle_threads_sleep();
  // The same for OpenBLAS's own threads, which spin for 2 to this power cycles.
  launch.suggest("OPENBLAS_THREAD_TIMEOUT", "12");
  return launch;
}

}  // namespace

SubjectRecord blas_record() { return {.usage = "blas:LIBRARY", .launch = blas_launch}; }

}  // namespace tensorcheck
