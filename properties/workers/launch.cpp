#include "properties/workers/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "reference/vocabulary/error.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

namespace fs = std::filesystem;

struct Library {
  fs::path file;  ///< With links resolved, so that its name ends in its version.
  int major;
};

std::string soname(int major) { return fmt::format("libdnnl.so.{}", major); }

fs::path onednn_worker(int major) {
  return program_folder() / fmt::format("tensorcheck-worker-onednn{}", major);
}

std::optional<Library> library_under(const fs::path& prefix) {
  for (const int major : {3, 2}) {
    const char* const multiarch = "lib/" TENSORCHECK_LIBRARY_ARCHITECTURE;
    // "src" is where a build tree keeps it.
    for (const char* folder : {"lib", "lib64", multiarch, "src", "."}) {
      std::error_code missing;
      const fs::path file = fs::canonical(prefix / folder / soname(major), missing);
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
        fs::exists(place) ? "no libdnnl.so.3 or libdnnl.so.2 is there or in its lib folder"
                          : "no such file or folder"));
  }
  const std::string bytes = read_bytes(place);
  for (const int major : {3, 2}) {
    if (bytes.starts_with("\177ELF") && bytes.find(soname(major)) != std::string::npos)
      return {fs::canonical(place), major};
  }
  throw InputError(place.string() + ": not a shared library of oneDNN 2 or 3");
}

Library newest_library() {
  std::vector<Library> found;
  for (const std::string& prefix : split(TENSORCHECK_ONEDNN_INSTALLS, ':')) {
    const auto library = prefix.empty() ? std::nullopt : library_under(prefix);
    if (library && fs::exists(onednn_worker(library->major))) found.push_back(*library);
  }
  if (found.empty())
    throw InputError("oneDNN was not found; run ci/setup, or name it as --backend onednn:PREFIX");
  return std::ranges::max(found, [](const Library& a, const Library& b) {
    return strverscmp(a.file.filename().c_str(), b.file.filename().c_str()) < 0;
  });
}

void prepend(Launch& launch, const std::string& variable, const fs::path& entry) {
  const char* const rest = std::getenv(variable.c_str());
  launch.environment[variable] =
      rest == nullptr || *rest == '\0' ? entry.string() : entry.string() + ":" + rest;
}

Launch onednn_launch(const std::string& backend, const Library& library) {
  Launch launch{.backend = backend,
                .program = onednn_worker(library.major),
                .isa_variable = "ONEDNN_MAX_CPU_ISA"};
  if (!fs::exists(launch.program)) {
    throw InputError(
        fmt::format("{} is oneDNN {}, whose headers this build lacked; configure with "
                    "-DTENSORCHECK_ONEDNN_PREFIXES=PREFIX and build again",
                    library.file.string(), library.major));
  }
  // The library's folder may hold a newer C++ runtime that it needs, so that goes first too.
  const fs::path folder = library.file.parent_path();
  prepend(launch, "LD_LIBRARY_PATH", folder);
  std::error_code missing;
  if (!fs::equivalent(folder / soname(library.major), library.file, missing))
    prepend(launch, "LD_PRELOAD", library.file);
  // With more threads than cores, idle ones that spin would starve those with work.
  if (std::getenv("OMP_WAIT_POLICY") == nullptr) launch.environment["OMP_WAIT_POLICY"] = "passive";
  return launch;
}

}  // namespace

Launch find_backend(const std::string& backend) {
  if (backend == "reference" || backend == "eigen")
    return {backend, program_folder() / "tensorcheck-worker", {backend}};
  if (backend == "onednn") return onednn_launch(backend, newest_library());
  if (backend.starts_with("onednn:"))
    return onednn_launch(backend, library_at(backend.substr(std::strlen("onednn:"))));
  throw InputError("unknown backend '" + backend +
                   "'; use reference, eigen, onednn or onednn:PREFIX");
}

}  // namespace tensorcheck
