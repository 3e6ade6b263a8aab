#pragma once

#include <cfenv>

namespace tensorcheck {

/// While it lives, arithmetic rounds to nearest and keeps subnormals, as the bounds assume. A
/// program that is linked with -ffast-math, for one, starts otherwise.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

}  // namespace tensorcheck
