#include "optimized/worker/shared_library.h"

#include <dlfcn.h>
#include <link.h>

#include "reference/tensor/error.h"
#include "support/unicode.h"

namespace tensorcheck {

// Binding every symbol now names a missing one, which would otherwise pass for a crash.
SharedLibrary::SharedLibrary(const std::string& name)
    : handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw InputError("it cannot be loaded: " + valid_utf8(dlerror()));
}

void* SharedLibrary::address_of(const std::string& symbol) const {
  return dlsym(handle_, symbol.c_str());
}

std::filesystem::path SharedLibrary::file() const {
  const link_map* map = nullptr;
  dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  return std::filesystem::canonical(map->l_name);
}

}  // namespace tensorcheck
