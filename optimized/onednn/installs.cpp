#include "optimized/onednn/installs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "reference/tensor/error.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck::onednn {
namespace {

namespace fs = std::filesystem;

struct Library {
  fs::path file;  ///< With links resolved, so that its name ends in its version.
  int major;
};

std::string soname(int major) { return fmt::format("libdnnl.so.{}", major); }

fs::path worker_for(int major) {
  return worker_program(fmt::format("tensorcheck-worker-onednn{}", major));
}

std::optional<Library> library_under(const fs::path& prefix) {
  for (const int major : {3, 2}) {
    const char* const multiarch = "lib/" TENSORCHECK_LIBRARY_ARCHITECTURE;
    // "src" is where a build tree keeps it.
    for (const char* directory : {"lib", "lib64", multiarch, "src", "."}) {
      std::error_code missing;
      const fs::path file = fs::canonical(prefix / directory / soname(major), missing);
      if (!missing) return Library{file, major};
    }
  }
  return std::nullopt;
}

Library library_at(const fs::path& place) {
  if (!fs::is_regular_file(place)) {
    if (const auto library = library_under(place)) return *library;
    throw InputError(fmt::format(
        "{}: {}", place.string(),
        fs::exists(place) ? "no libdnnl.so.3 or libdnnl.so.2 is there or in its lib directory"
                          : "no such file or directory"));
  }
  const std::string bytes = read_bytes(place);
  for (const int major : {3, 2}) {
    if (bytes.starts_with("\177ELF") && bytes.find(soname(major)) != std::string::npos)
      return {fs::canonical(place), major};
  }
  throw InputError(place.string() + ": not a shared library of oneDNN 2 or 3");
}

std::vector<std::string> likely_prefixes() {
  const fs::path own = program_directory().parent_path();
  const fs::path recorded = own / "share/tensorcheck/onednn-prefixes";
  std::vector<std::string> prefixes;
  if (fs::exists(recorded)) prefixes = split(read_text(recorded), '\n');
  for (const char* variable : {"DNNLROOT", "CONDA_PREFIX", "LD_LIBRARY_PATH"}) {
    const char* const value = std::getenv(variable);
    for (const std::string& entry : split(value == nullptr ? "" : value, ':'))
      prefixes.push_back(entry);
  }
  prefixes.insert(prefixes.end(), {own, "/usr/local", "/usr"});
  std::erase(prefixes, "");
  return prefixes;
}

/// One that this build has no worker for comes last, and is then refused with the cause.
Library newest_library() {
  std::vector<Library> found;
  for (const std::string& prefix : likely_prefixes()) {
    if (const auto library = library_under(prefix)) found.push_back(*library);
  }
  if (found.empty()) {
    throw InputError(
        "oneDNN was not found; install it (Debian: libdnnl-dev, conda-forge: onednn), or name it "
        "as --backend onednn:PREFIX");
  }
  return std::ranges::max(found, [](const Library& a, const Library& b) {
    const bool runs = fs::exists(worker_for(b.major));
    if (fs::exists(worker_for(a.major)) != runs) return runs;
    return strverscmp(a.file.filename().c_str(), b.file.filename().c_str()) < 0;
  });
}

Launch launch_with(const std::string& backend, const Library& library) {
  Launch launch{.backend = backend,
                .program = worker_for(library.major),
                .isa_variable = "ONEDNN_MAX_CPU_ISA"};
  if (!fs::exists(launch.program)) {
    throw InputError(
        fmt::format("{} is oneDNN {}, whose headers this build lacked; configure with "
                    "-DTENSORCHECK_ONEDNN_PREFIXES=PREFIX and build again",
                    library.file.string(), library.major));
  }
  // The library's directory may hold a newer C++ runtime that it needs, so that goes first too.
  const fs::path directory = library.file.parent_path();
  launch.prepend("LD_LIBRARY_PATH", directory);
  std::error_code missing;
  if (!fs::equivalent(directory / soname(library.major), library.file, missing))
    launch.prepend("LD_PRELOAD", library.file);
  launch.let_idle_threads_sleep();
  // Huge pages for the 4 MB that the library allocates as it loads, before a worker can ask for
  // them.
  launch.suggest("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608");
  return launch;
}

}  // namespace

std::optional<Launch> launch_for(const std::string& backend) {
  if (backend == "onednn") return launch_with(backend, newest_library());
  if (!backend.starts_with("onednn:")) return std::nullopt;
  if (backend == "onednn:") throw InputError("onednn: needs a prefix after its colon");
  return launch_with(backend, library_at(backend.substr(std::strlen("onednn:"))));
}

}  // namespace tensorcheck::onednn
