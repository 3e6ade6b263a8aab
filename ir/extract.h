#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "ir/program.h"

namespace tensorcheck {

/// Prints the functions of a module one at a time, each without visiting the others.
class FunctionExtractor {
 public:
  explicit FunctionExtractor(Module module);
  FunctionExtractor(const FunctionExtractor&) = delete;
  FunctionExtractor& operator=(const FunctionExtractor&) = delete;
  ~FunctionExtractor();

  /// The module with the function at this position of `functions_of`, and those that it may call.
  std::string text_with_only(std::size_t position) const;

 private:
  /// A function that has been taken out of the module.
  struct Taken {
    mlir::Operation* function;
    mlir::Operation* module;
    mlir::Operation* follower;  ///< The next operation there that has stayed, or null.
    std::vector<std::size_t> callees;

    void put_back() const;
  };

  Module module_;
  std::vector<Taken> taken_;            ///< In the order of the module.
  std::vector<std::size_t> functions_;  ///< Where among those each of `functions_of` is.
};

}  // namespace tensorcheck
