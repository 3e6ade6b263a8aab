#pragma once

#include <tensorcheck/plugin.h>

#include <memory>
#include <string>
#include <vector>

#include "optimized/backend.h"

namespace tensorcheck::plugin {

/// Runs the kernels that `plugin` declares. Throws InputError when the declaration is malformed.
std::unique_ptr<Backend> make_backend(const TensorcheckPlugin& plugin);

/// A subject that a plugin must not be taken for.
struct BuiltIn {
  std::string name;
  std::string symbol;  ///< See `SubjectRecord::library_symbol`.
};

/// As `make_backend` for a shared library, which stays loaded. Its code runs, so this is for
/// workers alone.
std::unique_ptr<Backend> load_backend(const std::string& file,
                                      const std::vector<BuiltIn>& built_in);

}  // namespace tensorcheck::plugin
