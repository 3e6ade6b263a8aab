#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace tensorcheck {

/// How to start the workers of a backend.
struct Launch {
  std::string backend;  ///< As `--backend` names it.
  std::filesystem::path program;
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;  ///< On top of ours.
  std::string isa_variable;                        ///< The variable that caps the instruction set.
};

/// "reference", "eigen", "onednn" or "onednn:PREFIX". Throws InputError with the cause.
Launch find_backend(const std::string& backend);

}  // namespace tensorcheck
