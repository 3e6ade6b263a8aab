#pragma once

#include <filesystem>
#include <string>

namespace tensorcheck {

/// A library under test, which stays loaded until the worker ends.
class SharedLibrary {
 public:
  /// `name` is a path, or what the dynamic loader finds. Throws InputError with the cause.
  explicit SharedLibrary(const std::string& name);

  /// The function of that name in it, or in a library that it needs, or null.
  template <class Function>
  Function* find(const std::string& symbol) const {
    return reinterpret_cast<Function*>(address_of(symbol));
  }
  bool has(const std::string& symbol) const { return address_of(symbol) != nullptr; }
  /// With links resolved.
  std::filesystem::path file() const;

 private:
  void* address_of(const std::string& symbol) const;

  void* handle_;
};

}  // namespace tensorcheck
